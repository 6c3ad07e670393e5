package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// maxGroupingArgs is how many bits the result of GROUPING has.
const maxGroupingArgs = 31

// groupingCall is a call of GROUPING, whose arguments are matched once GROUP BY is bound.
type groupingCall struct {
	col  *plan.Column
	args []operand
}

// aggregateCall adds a call to the query that it aggregates over, and returns its column.
func (b *binder) aggregateCall(f *pg.FuncCall, call *plan.Call, filter plan.Expr, mark int) (plan.Expr, error) {
	added := plan.AggregateCall{
		Col: &plan.Column{Name: call.Func.Name, Type: call.Type}, Func: call.Func, Args: call.Args,
		Distinct: f.AggDistinct, Filter: filter, WithinGroup: f.AggWithinGroup,
	}
	bindOrder := b.aggregateOrder
	if f.AggWithinGroup {
		bindOrder = b.withinGroup
	}
	if err := bindOrder(f, &added); err != nil {
		return nil, err
	}
	var directUses []use
	if f.AggWithinGroup {
		directUses = slices.Clone(b.uses[mark:])
	}
	owner, err := b.useAggregate(mark, f.Location, "aggregate functions")
	if err != nil {
		return nil, err
	}
	owner.directUses = append(owner.directUses, directUses...)
	if i := slices.IndexFunc(owner.aggregates, added.ComputesSameAs); i >= 0 && !plan.IsVolatile(call) {
		return owner.aggregates[i].Col, nil
	}
	owner.aggregates = append(owner.aggregates, added)
	return added.Col, nil
}

// aggregateOrder binds the ORDER BY of an ordinary aggregate, and checks its DISTINCT.
func (b *binder) aggregateOrder(f *pg.FuncCall, call *plan.AggregateCall) (err error) {
	if call.OrderBy, err = each(f.AggOrder, b.sortKey); err != nil || !call.Distinct {
		return err
	}
	for i, key := range call.OrderBy {
		arg := slices.IndexFunc(call.Args, func(arg plan.Expr) bool { return plan.Equal(asWritten(arg), key.Expr) })
		if arg < 0 {
			return b.errorAt(start(f.AggOrder[i]), pgerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		call.OrderBy[i].Expr = copyOf(call.Args[arg])
	}
	for i, n := range f.Args {
		if call.Args[i], err = b.settle(operand{call.Args[i], n}); err != nil {
			return err
		}
		if err := b.requireEquality(call.Args[i].ResultType(), n); err != nil {
			return err
		}
	}
	return nil
}

// asWritten returns an argument without the cast that its function asked for.
func asWritten(e plan.Expr) plan.Expr {
	if cast, ok := e.(*plan.Cast); ok && !cast.Explicit {
		return cast.Arg
	}
	return e
}

// withinGroup moves the aggregated arguments of an ordered-set aggregate to its sort keys.
func (b *binder) withinGroup(f *pg.FuncCall, call *plan.AggregateCall) error {
	direct, aggregated := call.Args[:len(f.Args)], call.Args[len(f.Args):]
	for i, n := range f.AggOrder {
		by := n.GetSortBy()
		if call.Func.Hypothetical {
			both, _, err := b.unify("WITHIN GROUP", []operand{{aggregated[i], by.Node}, {direct[i], f.Args[i]}})
			if err != nil {
				return err
			}
			aggregated[i], direct[i] = both[0], both[1]
		}
		key, err := b.direction(by, aggregated[i].ResultType())
		if err != nil {
			return err
		}
		key.Expr = aggregated[i]
		call.OrderBy = append(call.OrderBy, key)
	}
	call.Args = slices.Clip(direct)
	if call.Func.Hypothetical {
		call.Func = call.Func.WithOrder(plan.Map(call.OrderBy, func(k plan.SortKey) functions.Order {
			return functions.Order{Descending: k.Desc, NullsFirst: k.NullsFirst}
		}))
	}
	return nil
}

// useAggregate returns the query that a call belongs to, which is the innermost
// one whose columns its arguments read, and checks that the call may stand there.
func (b *binder) useAggregate(mark int, at int32, what string) (*level, error) {
	var owner *level
	for _, u := range b.uses[mark:] {
		if (u.kind == usesColumn || u.kind == usesAggregate) && (owner == nil || u.level.depth > owner.depth) {
			owner = u.level
		}
	}
	if owner == nil {
		owner = b.level
	}
	if u, ok := b.usedSince(mark, usesSet); ok {
		return nil, b.errorAt(u.at, pgerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").WithHint(lateralHint)
	}
	if u, ok := b.usedSince(mark, usesWindow); ok {
		return nil, b.errorAt(u.at, pgerr.GroupingError, "aggregate function calls cannot contain window function calls")
	}
	if u, ok := owner.firstUse(b.uses[mark:], usesAggregate); ok {
		return nil, b.errorAt(u.at, pgerr.GroupingError, "aggregate function calls cannot be nested")
	}
	if !owner.clause.aggregates {
		return nil, b.errorAt(at, pgerr.GroupingError, "%s are not allowed in %s", what, owner.clause.name)
	}
	b.dropUses(mark, owner)
	b.uses = append(b.uses, use{kind: usesAggregate, level: owner, at: at})
	return owner, nil
}

func (b *binder) groupingFunc(f *pg.GroupingFunc) (plan.Expr, error) {
	if len(f.Args) > maxGroupingArgs {
		return nil, b.errorAt(f.Location, pgerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1)
	}
	mark := len(b.uses)
	args, err := each(f.Args, b.expr)
	if err != nil {
		return nil, err
	}
	owner, err := b.useAggregate(mark, f.Location, "grouping operations")
	if err != nil {
		return nil, err
	}
	for _, earlier := range owner.groupings {
		if slices.EqualFunc(exprsOf(earlier.args), exprsOf(args), plan.Equal) {
			return earlier.col, nil
		}
	}
	col := &plan.Column{Name: "grouping", Type: types.Int4.Type()}
	owner.groupings = append(owner.groupings, groupingCall{col, args})
	return col, nil
}
