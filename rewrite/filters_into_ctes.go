package rewrite

import "fedproxy/sql/plan"

// filterCTE narrows a shared CTE to the rows that at least one of its readers
// keeps. Each reader still applies its own filter.
func filterCTE(n plan.Node) plan.Node {
	with, ok := n.(*plan.With)
	if !ok || with.CTE.Materialized || plan.HasVolatile(with.Def.Node) {
		return n
	}
	var arms []plan.Expr
	for _, filter := range plan.Find[*plan.Filter](with.Body) {
		if ref, ok := filter.Input.(*plan.CTERef); ok && ref.CTE == with.CTE {
			own := plan.SetOf(ref.Cols)
			conds := plan.Keep(plan.Conjuncts(filter.Cond), func(e plan.Expr) bool { return isMovable(e) && own.HasAll(plan.References(e)) })
			arms = append(arms, plan.Renaming(ref.Cols, with.Def.Cols).Apply(plan.AllOf(conds...)))
		}
	}
	if len(arms) < len(plan.Readers(with.CTE, with.Body)) {
		return n
	}
	either := factorDisjunction(disjunction(withoutRepeats(arms)))
	conds := plan.Conjuncts(either)
	// Alone, the part on each column can pass joins and aggregates that the whole cannot.
	for _, col := range with.Def.Cols {
		if part := impliedFor(either, plan.ColumnSet{col: true}); part != nil {
			conds = append(conds, plan.Conjuncts(part)...)
		}
	}
	return with.WithInputs([]plan.Node{push(with.Def.Node, conds), with.Body})
}
