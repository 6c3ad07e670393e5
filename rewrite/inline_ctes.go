package rewrite

import "fedproxy/sql/plan"

// maxInlinedNodes stops a chain of CTEs that each read the last one twice from growing exponentially.
const maxInlinedNodes = 2000

// inlineCTE puts a CTE's definition where it is read, so that filters reach its tables.
//
// Several readers must see the same rows, so a definition that could give
// other rows a second time stays: with `d AS (SELECT id FROM t LIMIT 2)`,
// `TABLE d EXCEPT TABLE d` is empty.
func (o Options) inlineCTE(n plan.Node) plan.Node {
	with, ok := n.(*plan.With)
	if !ok {
		return n
	}
	readers := len(plan.Readers(with.CTE, with.Body))
	switch {
	case readers == 0:
		return with.Body
	case with.CTE.Materialized || plan.HasVolatile(with.Def.Node):
		return n
	case readers > 1 && (o.Reuse && !with.CTE.NotMaterialized || !isRepeatable(with.Def.Node) ||
		readers*len(plan.Find[plan.Node](with.Def.Node)) > maxInlinedNodes):
		return n
	}
	return plan.ReplaceReaders(with.CTE, with.Body, func(ref *plan.CTERef) plan.Node {
		return plan.Renamed(plan.Clone(with.Def), ref.Cols)
	})
}

// isRepeatable reports whether n has nothing that picks among tied rows.
func isRepeatable(n plan.Node) bool {
	return !plan.Contains(n, func(n plan.Node) bool {
		return plan.IsNode[*plan.Limit](n) || plan.IsNode[*plan.Window](n)
	})
}
