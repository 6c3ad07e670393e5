package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
)

// unmatchedToAntiJoin turns a left join that keeps only the rows without a partner into an anti join, which
// holds just the keys. The right column that is tested for NULL must be one that no partner has NULL.
func unmatchedToAntiJoin(n plan.Node) plan.Node {
	filter, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	join, ok := filter.Input.(*plan.Join)
	if !ok || join.Kind != plan.LeftJoin || join.Lateral {
		return n
	}
	right := plan.EachOnce(join.Right.Columns())
	tests, rest := plan.Partition(plan.Conjuncts(filter.Cond), func(cond plan.Expr) bool {
		test, ok := cond.(*plan.IsNull)
		if !ok {
			return false
		}
		col, ok := test.Arg.(*plan.Column)
		return ok && slices.Contains(right, col) && (plan.NeverNull(col, join.Right) || plan.Rejects(join.On, plan.SetOf([]*plan.Column{col})))
	})
	if len(tests) == 0 {
		return n
	}
	nulls := plan.Map(right, func(col *plan.Column) plan.Assignment {
		return plan.Assignment{Col: col, Expr: &plan.Const{Type: col.Type}}
	})
	// The join gets new columns, since the right side's now stand for the NULLs.
	anti := plan.Clone(plan.Relation{Node: &plan.Join{Kind: plan.AntiJoin, Left: join.Left, Right: join.Right, On: join.On}, Cols: plan.EachOnce(join.Left.Columns())})
	return plan.Where(plan.Extend(plan.Renamed(anti, plan.EachOnce(join.Left.Columns())), nulls...), rest...)
}
