package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// spellOutEmptyTotals gives a correlated ROLLUP a branch of its own for when it has no
// input. It must still give its grand total then, which the engine leaves out.
func spellOutEmptyTotals(n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(aggregate.Sets, func(set []int) bool { return len(set) == 0 }) || len(plan.FreeColumns(n)) == 0 {
		return n
	}
	hasInput := func() plan.Expr {
		return &plan.Subquery{Kind: plan.SubqueryExists, Relation: plan.Clone(plan.Relation{Node: aggregate.Input}), Type: types.Bool.Type()}
	}
	// No row reaches these expressions, and constants in their place keep the branch from being correlated.
	unreached := aggregate.MapExprs(func(e plan.Expr) plan.Expr {
		return plan.Transform(e, func(e plan.Expr) plan.Expr {
			if col, ok := e.(*plan.Column); ok && !slices.Contains(aggregate.Input.Columns(), col) {
				return &plan.Const{Type: col.Type}
			}
			return e
		})
	})
	cols := n.Columns()
	some := plan.Clone(plan.Relation{Node: n, Cols: cols})
	none := plan.Clone(plan.Relation{Node: unreached.WithInputs([]plan.Node{plan.Empty(aggregate.Input.Columns())}), Cols: cols})
	return &plan.SetOp{Kind: plan.UnionAll, Cols: cols, Branches: []plan.Relation{
		some.Over(plan.Where(some.Node, hasInput())), none.Over(plan.Where(none.Node, &plan.Not{Arg: hasInput()})),
	}}
}
