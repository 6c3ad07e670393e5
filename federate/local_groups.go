package federate

import (
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// withPlainGroups has the input compute the groups' values, which must be evaluated only once.
func withPlainGroups(n *plan.Aggregate) *plan.Aggregate {
	items := plan.Map(n.Groups, func(g plan.Assignment) plan.Assignment { return plan.Assign("group", g.Expr) })
	plain := *n
	plain.Input, plain.Groups = plan.Extend(n.Input, items...), slices.Clone(n.Groups)
	for i, item := range items {
		plain.Groups[i].Expr = item.Col
	}
	return &plain
}

// withPlainArguments has the input compute the arguments and the filters that are evaluated for every row.
func withPlainArguments(n *plan.Aggregate) *plan.Aggregate {
	plain, items := *n, []plan.Assignment(nil)
	plain.Calls = plan.Map(n.Calls, func(c plan.AggregateCall) plan.AggregateCall {
		if c.Filter == nil {
			args := plan.Map(c.Args, func(arg plan.Expr) plan.Assignment { return plan.Assign("argument", arg) })
			c.Args, items = plan.AsExprs(plan.Assigned(args)), append(items, args...)
		} else {
			filter := plan.Assign("filter", c.Filter)
			c.Filter, items = filter.Col, append(items, filter)
		}
		return c
	})
	plain.Input = plan.Extend(n.Input, items...)
	return &plain
}

// eachGroupingSet spools n's input. The producer runs an aggregate for each of n's sets in turn.
func (l *localRun) eachGroupingSet(n *plan.Aggregate, cols []*plan.Column) (producer, error) {
	input, err := l.spoolPlan(plan.Relation{Node: n.Input, Cols: plan.SetOf(plan.Reads(n)).Keep(plan.EachOnce(n.Input.Columns()))})
	return func(l *localRun, out sink) error {
		for _, set := range n.Sets {
			set = slices.Compact(slices.Sorted(slices.Values(set)))
			one := plan.Node(plan.OneRow())
			if len(set)+len(n.Calls) > 0 {
				r := plan.Whole(&plan.Aggregate{Input: input, Groups: plan.Pick(n.Groups, set), Calls: n.Calls})
				one = l.deferred(r, func(l *localRun, out sink) error { return l.solve(r, 1, out) })
			}
			if err := l.runInto(plan.Relation{Node: plan.Extend(one, constantsOfSet(n, set)...), Cols: cols}, out); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// constantsOfSet gives NULL to the groups outside a set, and to each GROUPING its value.
func constantsOfSet(n *plan.Aggregate, set []int) (items []plan.Assignment) {
	for i, g := range n.Groups {
		if !slices.Contains(set, i) {
			items = append(items, plan.Assignment{Col: g.Col, Expr: &plan.Const{Type: g.Col.Type}})
		}
	}
	for _, g := range n.Groupings {
		var bits int64
		for _, i := range g.Groups {
			if bits <<= 1; !slices.Contains(set, i) {
				bits++
			}
		}
		items = append(items, plan.Assignment{Col: g.Col, Expr: &plan.Const{Value: types.NewInt(bits), Type: g.Col.Type}})
	}
	return items
}

// oneGroup computes an aggregate whose rows all lie in one group, a call at a time.
func (l *localRun) oneGroup(n *plan.Aggregate, cols []*plan.Column, out sink) (err error) {
	values := map[*plan.Column]types.Value{}
	for _, g := range n.Groups {
		first := &plan.Aggregate{Input: plan.NewLimit(n.Input, 1), Groups: []plan.Assignment{g}}
		if values[g.Col], err = l.valueOf(first); err != nil {
			return err
		}
	}
	for _, c := range n.Calls {
		if values[c.Col], err = l.oneCall(n.Input, c); err != nil {
			return err
		}
	}
	row := plan.Map(cols, func(col *plan.Column) types.Value { return values[col] })
	return batch.Each(batch.FromValues(plan.Map(cols, (*plan.Column).ResultType), [][]types.Value{row}), out)
}

// oneCall computes a call over all rows of its input. One whose result is short gets a state that is short too.
func (l *localRun) oneCall(input plan.Node, c plan.AggregateCall) (types.Value, error) {
	over := func(input plan.Node, c plan.AggregateCall) *plan.Aggregate {
		return &plan.Aggregate{Input: input, Calls: []plan.AggregateCall{c}}
	}
	switch {
	case !plan.All(plan.Exprs(over(input, c)), plan.IsCopyable):
	case c.Func.OverCount(0) != nil:
		return l.orderedSet(input, c)
	case c.Distinct && !c.Func.Collects:
		args := plan.Map(c.Args, func(arg plan.Expr) plan.Assignment {
			return plan.Assignment{Col: &plan.Column{Type: arg.ResultType()}, Expr: arg}
		})
		var err error
		if input, err = l.spoolPlan(plan.Whole(&plan.Aggregate{Input: filtered(input, c), Groups: args})); err != nil {
			return types.Null, err
		}
		c = plan.AggregateCall{Col: c.Col, Func: c.Func, Args: plan.AsExprs(plan.Assigned(args))}
	}
	return l.valueOf(over(input, c))
}

// valueOf runs a plan of one row and one column.
func (l *localRun) valueOf(n plan.Node) (v types.Value, err error) {
	err = l.tryWhole(plan.Whole(n), func(b *batch.Batch) error {
		v = b.Columns[0].Value(0)
		return nil
	})
	return v, err
}

// orderedSet counts the values of a percentile or a mode, and then picks from them as they come in order.
func (l *localRun) orderedSet(input plan.Node, c plan.AggregateCall) (types.Value, error) {
	key := c.OrderBy[0]
	args := plan.Map(append(slices.Clip(c.Args), key.Expr), func(arg plan.Expr) plan.Assignment { return plan.Assign("argument", arg) })
	key.Expr = args[len(args)-1].Col
	present := plan.Where(plan.Extend(filtered(input, c), args...), &plan.Not{Arg: &plan.IsNull{Arg: key.Expr}})
	r := plan.Relation{Node: present, Cols: plan.Assigned(args)}
	sorted, err := l.sortInRuns(&plan.Sort{Input: present, Keys: []plan.SortKey{key}}, r.Cols)
	if err != nil {
		return types.Null, err
	}
	count := int(sorted.Stats.Rows)
	state := c.Func.OverCount(count).Aggregate(&functions.Call{Env: l.options.Env, Args: r.Types(), Result: c.Col.Type})
	row := make([]types.Value, len(args))
	err = l.runInto(r.Over(sorted), func(b *batch.Batch) (err error) {
		for i := 0; i < b.Rows && err == nil; i++ {
			b.ReadRow(i, row)
			err = state.Add(row)
		}
		return err
	})
	if err != nil {
		return types.Null, err
	}
	return state.Result()
}

func filtered(input plan.Node, c plan.AggregateCall) plan.Node {
	if c.Filter == nil {
		return input
	}
	return plan.Where(input, c.Filter)
}
