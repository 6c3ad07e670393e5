package lake

import (
	"slices"
	"sync"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// zoneTest reports whether a row group may hold a row for which a condition is true.
type zoneTest func(zoneOf func(*plan.Column) zone) bool

// pruner turns conditions on a scan's columns into zoneTests.
type pruner struct{ scan *plan.Scan }

// column returns the scan's column whose values e has unchanged, or nil.
func (p pruner) column(e plan.Expr) *plan.Column {
	if cast, ok := e.(*plan.Cast); ok && widens(cast.Arg.ResultType(), cast.Type) {
		e = cast.Arg
	}
	if c, ok := e.(*plan.Column); ok && slices.Contains(p.scan.Cols, c) {
		return c
	}
	return nil
}

func widens(from, to types.Type) bool {
	return isInteger(from) && isInteger(to) && from.Layout().Width() <= to.Layout().Width() ||
		from.OID == types.Numeric && to.OID == types.Numeric && to.Mod == types.NoMod
}

// test returns nil for a condition of which statistics can tell nothing.
func (p pruner) test(e plan.Expr) zoneTest {
	switch e := e.(type) {
	case *plan.And:
		return p.all(e.Args)
	case *plan.Or:
		return p.either(e.Args)
	case *plan.IsNull:
		return p.about(e.Arg, func(z zone) bool { return !z.noNull })
	case *plan.Not:
		if isNull, ok := e.Arg.(*plan.IsNull); ok {
			return p.about(isNull.Arg, func(z zone) bool { return !z.onlyNull })
		}
	case *plan.In:
		return p.among(e.Arg, e.Values)
	case *plan.Compare:
		if value, ok := e.Right.(*plan.Const); ok {
			return p.compare(e.Left, e.Op, value.Value)
		}
		if value, ok := e.Left.(*plan.Const); ok {
			return p.compare(e.Right, e.Op.Flipped(), value.Value)
		}
	}
	return nil
}

func (p pruner) all(conds []plan.Expr) zoneTest {
	return allOf(plan.Map(conds, p.test))
}

func allOf(tests []zoneTest) zoneTest {
	if tests = slices.DeleteFunc(tests, isUnknown); len(tests) == 0 {
		return nil
	}
	return func(zoneOf func(*plan.Column) zone) bool {
		return !slices.ContainsFunc(tests, func(test zoneTest) bool { return !test(zoneOf) })
	}
}

func (p pruner) either(conds []plan.Expr) zoneTest {
	tests := plan.Map(conds, p.test)
	if slices.ContainsFunc(tests, isUnknown) {
		return nil
	}
	return func(zoneOf func(*plan.Column) zone) bool {
		return slices.ContainsFunc(tests, func(test zoneTest) bool { return test(zoneOf) })
	}
}

func isUnknown(test zoneTest) bool { return test == nil }

func (p pruner) about(e plan.Expr, test func(zone) bool) zoneTest {
	c := p.column(e)
	if c == nil {
		return nil
	}
	return func(zoneOf func(*plan.Column) zone) bool { return test(zoneOf(c)) }
}

// bounded is for a condition that no NULL passes. test sees only zones that have bounds.
func (p pruner) bounded(e plan.Expr, test func(zone) bool) zoneTest {
	if !hasBounds(e.ResultType()) {
		return nil
	}
	return p.about(e, func(z zone) bool { return !z.onlyNull && (z.low.IsNull() || test(z)) })
}

func (p pruner) compare(e plan.Expr, op plan.CompareOp, v types.Value) zoneTest {
	if v.IsNull() || !op.IsStrict() {
		return nil
	}
	return p.bounded(e, func(z zone) bool {
		low, high := types.Compare(e.ResultType(), z.low, v), types.Compare(e.ResultType(), z.high, v)
		return op.Holds(low) || op.Holds(high) || op == plan.Eq && low < 0 && high > 0
	})
}

func (p pruner) among(e plan.Expr, values []types.Value) zoneTest {
	order := func(a, b types.Value) int { return types.Compare(e.ResultType(), a, b) }
	sorted := sync.OnceValue(func() []types.Value { return slices.SortedFunc(slices.Values(values), order) })
	return p.bounded(e, func(z zone) bool {
		i, _ := slices.BinarySearchFunc(sorted(), z.low, order)
		return i < len(values) && order(sorted()[i], z.high) <= 0
	})
}
