package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
)

// propagateEmpty removes work that can give no rows, so that its sources are never asked.
func propagateEmpty(n plan.Node) plan.Node {
	if givesNoRows(n) {
		return plan.Empty(n.Columns())
	}
	switch n := n.(type) {
	case *plan.Join:
		if n.Kind == plan.FullJoin || !neverMatches(n) {
			break
		}
		if n.Kind == plan.AntiJoin {
			return n.Left
		}
		return plan.Extend(n.Left, plan.Map(n.Right.Columns(), func(col *plan.Column) plan.Assignment {
			return plan.Assignment{Col: col, Expr: &plan.Const{Type: col.Type}}
		})...)
	case *plan.SetOp:
		branches := plan.Keep(n.Branches, func(b plan.Relation) bool { return !plan.IsEmpty(b.Node) })
		if n.Kind != plan.UnionAll || len(branches) == len(n.Branches) {
			break
		}
		if len(branches) == 1 {
			return plan.Renamed(branches[0], n.Cols)
		}
		return &plan.SetOp{Kind: plan.UnionAll, Cols: n.Cols, Branches: branches}
	}
	return n
}

func givesNoRows(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return plan.IsEmpty(n.Input) || neverHolds(n.Cond)
	case *plan.Project, *plan.Sort, *plan.Window, *plan.Expand:
		return plan.IsEmpty(n.Inputs()[0])
	case *plan.Limit:
		count, _, valid := n.Bounds()
		return valid && (count == 0 || plan.IsEmpty(n.Input))
	case *plan.Aggregate:
		return plan.IsEmpty(n.Input) && len(n.Groups) > 0 && n.Sets == nil
	case *plan.With:
		return plan.IsEmpty(n.Body)
	case *plan.SetOp:
		return plan.All(n.Inputs(), plan.IsEmpty)
	case *plan.Join:
		if n.Kind == plan.FullJoin {
			return plan.All(n.Inputs(), plan.IsEmpty)
		}
		return plan.IsEmpty(n.Left) || (n.Kind == plan.InnerJoin || n.Kind == plan.SemiJoin) && neverMatches(n)
	}
	return false
}

func neverMatches(n *plan.Join) bool { return plan.IsEmpty(n.Right) || neverHolds(n.On) }

func neverHolds(cond plan.Expr) bool { return slices.ContainsFunc(plan.Conjuncts(cond), isNeverTrue) }
