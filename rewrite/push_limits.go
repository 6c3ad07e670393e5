package rewrite

import (
	"math"

	"fedproxy/sql/plan"
)

// limitBelowProjection computes a projection after the LIMIT, so that a source
// can do the top-N even when it cannot compute the select list.
func limitBelowProjection(n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok {
		return n
	}
	input, keys := splitSort(limit.Input)
	project, ok := input.(*plan.Project)
	// A subquery in the projection runs as a join, which would lose the order.
	if !ok || len(keys) > 0 && len(plan.Subqueries(project)) > 0 || !canInline(project.Items, plan.KeyExprs(keys)...) {
		return n
	}
	below := plan.Sorted(project.Input, plan.MapKeys(keys, plan.Definitions(project.Items).Apply))
	return &plan.Project{Input: limitBelowProjection(limit.WithInputs([]plan.Node{below})), Items: project.Items}
}

func splitSort(n plan.Node) (plan.Node, []plan.SortKey) {
	if sort, ok := n.(*plan.Sort); ok {
		return sort.Input, sort.Keys
	}
	return n, nil
}

// copyLimit copies a top-N into the branches of a UNION ALL and the left side
// of a left join, so that no source sends rows the client cannot receive. The
// outer LIMIT stays.
//
// An inner join is left alone: the first row of its input may find no partner.
func copyLimit(n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok {
		return n
	}
	count, offset, known := limit.Bounds()
	input, keys := splitSort(limit.Input)
	if !known || count < 0 || count > math.MaxInt64-offset || !plan.All(plan.KeyExprs(keys), plan.IsCopyable) {
		return n
	}
	return limit.WithInputs([]plan.Node{plan.Sorted(topN{keys, count + offset}.within(input), keys)})
}

type topN struct {
	keys []plan.SortKey
	rows int64
}

// of returns n cut to the top rows, as far down as that is possible.
func (t topN) of(n plan.Node) plan.Node {
	if cut := t.within(n); cut != n {
		return cut
	}
	return plan.NewLimit(plan.Sorted(n, t.keys), t.rows)
}

// within cuts the inputs of n, or returns n itself.
func (t topN) within(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		if canInline(n.Items, plan.KeyExprs(t.keys)...) {
			return &plan.Project{Input: t.over(plan.Definitions(n.Items)).of(n.Input), Items: n.Items}
		}
	case *plan.SetOp:
		if n.Kind == plan.UnionAll {
			return n.WithInputs(plan.Map(n.Branches, func(b plan.Relation) plan.Node {
				return t.over(plan.Renaming(n.Cols, b.Cols)).of(b.Node)
			}))
		}
	case *plan.Join:
		if n.Kind == plan.LeftJoin && !plan.SetOf(n.Right.Columns()).HasAny(plan.References(plan.KeyExprs(t.keys)...)) {
			return n.WithInputs([]plan.Node{t.of(n.Left), n.Right})
		}
	}
	return n
}

func (t topN) over(s plan.Substitution) topN {
	keys := plan.Keep(plan.MapKeys(t.keys, s.Apply), func(k plan.SortKey) bool { return !plan.Is[*plan.Const](k.Expr) })
	return topN{keys, t.rows}
}
