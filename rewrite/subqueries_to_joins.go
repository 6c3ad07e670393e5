package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
)

// subqueriesToJoins turns the conjuncts EXISTS and IN into semi joins, their
// negations into anti joins, and a lateral join that only filters into a plain
// one. Join keys can then travel both ways.
func subqueriesToJoins(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		subqueries, plain := plan.Partition(plan.Conjuncts(n.Cond), plan.HasSubquery)
		if len(subqueries) == 0 {
			return n
		}
		joined := plan.Where(n.Input, plain...)
		var rest []plan.Expr
		for _, cond := range subqueries {
			if join := asSemiJoin(joined, cond); join != nil {
				joined = join
			} else {
				rest = append(rest, cond)
			}
		}
		return plan.Where(joined, rest...)
	case *plan.Join:
		if !n.Lateral {
			return n
		}
		if right, ties, ok := uncorrelate(n.Right, plan.SetOf(n.Left.Columns())); ok {
			return &plan.Join{Kind: n.Kind, Left: n.Left, Right: right, On: conjunction(append(ties, n.On))}
		}
	}
	return n
}

// asSemiJoin returns input filtered by cond as a join, or nil.
//
// NOT IN is an anti join only where neither side can be NULL: 1 NOT IN (2, NULL) is not true.
func asSemiJoin(input plan.Node, cond plan.Expr) plan.Node {
	kind := plan.SemiJoin
	if not, ok := cond.(*plan.Not); ok {
		kind, cond = plan.AntiJoin, not.Arg
	}
	sub, ok := cond.(*plan.Subquery)
	if !ok || sub.Kind == plan.SubqueryScalar || !plan.All(sub.Args, plan.IsCopyable) {
		return nil
	}
	rows := sub.Relation.Node
	if sub.Kind == plan.SubqueryExists {
		rows = withoutHarmlessLimit(rows)
	}
	outer := plan.SetOf(input.Columns())
	right, on, ok := uncorrelate(rows, outer)
	if !ok {
		return nil
	}
	for i, arg := range sub.Args {
		col := sub.Relation.Cols[i]
		if kind == plan.AntiJoin && (!plan.NeverNull(arg, input) || !plan.NeverNull(col, rows)) {
			return nil
		}
		on = append(on, &plan.Compare{Op: sub.Op, Left: arg, Right: col})
	}
	// Without a key to join on, the subquery as written is the cheaper form.
	pairs, _ := plan.EqualPairs(on, plan.SetOf(right.Columns()))
	if !slices.ContainsFunc(pairs, func(p plan.EqualPair) bool { return outer.HasAny(plan.References(p.Outer)) }) {
		return nil
	}
	return &plan.Join{Kind: kind, Left: input, Right: right, On: plan.AllOf(on...)}
}

func withoutHarmlessLimit(n plan.Node) plan.Node {
	if limit, ok := n.(*plan.Limit); ok {
		if count, offset, known := limit.Bounds(); known && count != 0 && offset == 0 {
			return limit.Input
		}
	}
	return n
}
