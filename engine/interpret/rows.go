package interpret

import (
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (p *program) fetched(n *plan.Fetched) operator {
	places := p.define(n.Cols...)
	var wanted []int
	for i, col := range n.Cols {
		if p.read[col] {
			wanted = append(wanted, i)
		}
	}
	return func(yield func() error) error {
		return batch.Each(p.open(n.Fragment), func(b *batch.Batch) error {
			for row := range b.Rows {
				for _, i := range wanted {
					p.row[places[i]] = b.Columns[i].Value(row)
				}
				if err := p.emit(yield); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func (p *program) values(n *plan.Values) operator {
	rows, places := plan.Map(n.Rows, p.tuple), p.define(n.Cols...)
	return func(yield func() error) error {
		for _, row := range rows {
			if err := row.compute(); err != nil {
				return err
			}
			p.restore(row.values, places)
			if err := p.emit(yield); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *program) filter(n *plan.Filter) operator {
	input, conds := p.compile(n.Input), plan.Conjuncts(n.Cond)
	// A filter that runs again for each outer row looks its rows up.
	isOuter := func(pair plan.EqualPair) bool { return len(plan.References(pair.Outer)) > 0 }
	if pairs, rest := hashable(conds, n.Input); slices.ContainsFunc(pairs, isOuter) && !mayVary(n.Input) {
		input, conds = p.newHashTable(input, p.kept(n.Input), pairs).matches, rest
	}
	cond := p.condition(conds)
	return func(yield func() error) error {
		return input(func() error {
			if holds, err := cond(); err != nil || !holds {
				return err
			}
			return yield()
		})
	}
}

// condition tests conjuncts in turn. Unlike an AND, it stops at a NULL too.
func (p *program) condition(conjuncts []plan.Expr) func() (bool, error) {
	tests := plan.Map(conjuncts, p.expr)
	return func() (bool, error) {
		for _, test := range tests {
			if v, err := test(p.row); err != nil || !v.Bool() {
				return false, err
			}
		}
		return true, nil
	}
}

func expressionsOf(items []plan.Assignment) []plan.Expr {
	return plan.Map(items, func(item plan.Assignment) plan.Expr { return item.Expr })
}

func (p *program) project(n *plan.Project) operator {
	input, items := p.compile(n.Input), plan.Keep(n.Items, plan.Assignment.Computes)
	if len(items) == 0 {
		return input
	}
	computed, places := p.tuple(expressionsOf(items)), p.assigned(items)
	return func(yield func() error) error {
		return input(func() error {
			if err := computed.compute(); err != nil {
				return err
			}
			p.restore(computed.values, places)
			return p.emit(yield)
		})
	}
}

// expand runs one set-returning call. Those that advance together are left to the engine.
func (p *program) expand(n *plan.Expand) operator {
	input, call := p.compile(n.Input), n.Calls[0]
	if len(n.Calls) > 1 || call.Func.Set == nil || len(call.Cols) == 0 {
		return p.decline()
	}
	args, places := p.tuple(call.Args), p.define(call.Cols...)
	site := &functions.Call{Env: p.env, Args: args.types, Result: call.Cols[0].Type}
	var numbered []int
	if n.Ordinality != nil {
		numbered = p.define(n.Ordinality)
	}
	return func(yield func() error) error {
		var count int64
		add := func(row ...types.Value) error {
			count++
			p.restore(row, places)
			p.restore([]types.Value{types.NewInt(count)}, numbered)
			return p.emit(yield)
		}
		return input(func() error {
			if err := args.compute(); err != nil || call.Func.Strict && hasNull(args.values) {
				return err
			}
			count = 0
			return call.Func.Set(site, args.values, add)
		})
	}
}

func (p *program) limit(n *plan.Limit) operator {
	input := p.compile(n.Input)
	count, offset, constant := n.Bounds()
	if !constant {
		return p.decline()
	}
	return func(yield func() error) error {
		if count == 0 {
			return nil
		}
		seen := int64(0)
		return until(input, func() (bool, error) {
			if seen++; seen <= offset {
				return false, nil
			}
			return seen-offset == count, yield()
		})
	}
}

func (p *program) unionAll(n *plan.SetOp) operator {
	if n.Kind != plan.UnionAll {
		return p.decline()
	}
	branches, places := plan.Map(n.Inputs(), p.compile), p.define(n.Cols...)
	sources := plan.Map(n.Branches, func(b plan.Relation) []int { return p.placesOf(b.Cols) })
	return func(yield func() error) error {
		for i, branch := range branches {
			err := branch(func() error {
				for j, from := range sources[i] {
					p.row[places[j]] = p.row[from]
				}
				return yield()
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// ordering compares rows by the values from some place on.
type ordering struct {
	keys  []plan.SortKey
	types []types.Type
	from  int
}

func newOrdering(keys []plan.SortKey, from int) ordering {
	return ordering{keys, plan.Map(plan.KeyExprs(keys), plan.Expr.ResultType), from}
}

func ascending(exprs []plan.Expr) []plan.SortKey {
	return plan.Map(exprs, func(e plan.Expr) plan.SortKey { return plan.SortKey{Expr: e} })
}

func (o ordering) compare(a, b []types.Value) int {
	for i, key := range o.keys {
		x, y := a[o.from+i], b[o.from+i]
		switch {
		case x.IsNull() && y.IsNull():
		case x.IsNull() && key.NullsFirst, y.IsNull() && !key.NullsFirst:
			return -1
		case x.IsNull() || y.IsNull():
			return 1
		default:
			if order := types.Compare(o.types[i], x, y); order != 0 && key.Desc {
				return -order
			} else if order != 0 {
				return order
			}
		}
	}
	return 0
}

// sortSteps is what sorting costs for each row.
const sortSteps = 4

// sorted returns a function that gives n's rows in order: the values for the places, then the keys, then more.
func (p *program) sorted(n plan.Node, keys []plan.SortKey, more ...plan.Expr) (_ func() ([][]types.Value, error), places []int) {
	input := p.compile(n)
	computed, places := p.tuple(slices.Concat(plan.KeyExprs(keys), more)), p.kept(n)
	order := newOrdering(keys, len(places))
	return func() (rows [][]types.Value, err error) {
		err = input(func() error {
			if err := computed.compute(); err != nil {
				return err
			}
			rows = append(rows, computed.appendTo(p.save(make([]types.Value, 0, len(places)+len(keys)+len(more)), places)))
			p.steps -= sortSteps
			return p.step()
		})
		if err == nil {
			slices.SortStableFunc(rows, order.compare)
		}
		return rows, err
	}, places
}

func (p *program) sort(n *plan.Sort) operator {
	sorted, places := p.sorted(n.Input, n.Keys)
	return func(yield func() error) error {
		rows, err := sorted()
		if err != nil {
			return err
		}
		return p.replay(rows, places, yield)
	}
}
