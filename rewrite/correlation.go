package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
)

// uncorrelate splits a subquery into a plan that reads none of the outer
// columns and the conjuncts that tie its rows to them.
func uncorrelate(n plan.Node, outer plan.ColumnSet) (body plan.Node, ties []plan.Expr, ok bool) {
	if plan.HasVolatile(n) {
		return nil, nil, false
	}
	body, ties = hoistTies(n, outer)
	return body, ties, !outer.HasAny(plan.FreeColumns(body)) && plan.All(ties, plan.IsCopyable)
}

// hoistTies takes out the correlated conjuncts that mean the same at the top of n.
func hoistTies(n plan.Node, outer plan.ColumnSet) (plan.Node, []plan.Expr) {
	isTie := func(e plan.Expr) bool { return outer.HasAny(plan.References(e)) }
	switch n := n.(type) {
	case *plan.Filter:
		input, ties := hoistTies(n.Input, outer)
		own, rest := plan.Partition(plan.Conjuncts(n.Cond), isTie)
		return plan.Where(input, rest...), append(ties, own...)
	case *plan.Project:
		input, ties := hoistTies(n.Input, outer)
		return &plan.Project{Input: input, Items: plan.Passing(n.Items, input, plan.References(ties...))}, ties
	case *plan.Aggregate:
		if n.Sets == nil && len(n.Groups) > 0 {
			if grouped, ties, ok := groupByTies(n, outer); ok {
				return grouped, ties
			}
		}
	case *plan.Join:
		if n.Kind == plan.FullJoin {
			break
		}
		join := *n
		var ties, right, on, rest []plan.Expr
		join.Left, ties = hoistTies(n.Left, outer)
		if n.Kind == plan.InnerJoin {
			join.Right, right = hoistTies(n.Right, outer)
			on, rest = plan.Partition(plan.Conjuncts(n.On), isTie)
			join.On = plan.AllOf(rest...)
		}
		return &join, slices.Concat(ties, right, on)
	}
	return n, nil
}

// groupByTies aggregates once for every value of the correlated equalities.
// Other ties would need one aggregation for each outer row.
func groupByTies(n *plan.Aggregate, outer plan.ColumnSet) (grouped *plan.Aggregate, ties []plan.Expr, ok bool) {
	input, below := hoistTies(n.Input, outer)
	inner := plan.SetOf(input.Columns())
	pairs, rest := plan.EqualPairs(below, inner)
	// Groups that no outer row asks for are now computed too, and must not fail.
	if inner.HasAny(plan.References(rest...)) || slices.ContainsFunc(plan.Exprs(n), plan.CanFail) {
		return nil, nil, false
	}
	grouped = &plan.Aggregate{Input: input, Groups: slices.Clone(n.Groups), Calls: n.Calls}
	for _, pair := range pairs {
		key := pair.Inner
		if col := plan.PlainColumn(key); col != nil {
			key = col
		}
		i := slices.IndexFunc(grouped.Groups, func(g plan.Assignment) bool { return plan.Equal(g.Expr, key) })
		if i < 0 {
			i = len(grouped.Groups)
			grouped.Groups = append(grouped.Groups, plan.Assign("key", key))
		}
		var left plan.Expr = grouped.Groups[i].Col
		if key != pair.Inner {
			left = &plan.Cast{Arg: left, Type: pair.Inner.ResultType()}
		}
		rest = append(rest, &plan.Compare{Op: plan.Eq, Left: left, Right: pair.Outer})
	}
	return grouped, rest, true
}
