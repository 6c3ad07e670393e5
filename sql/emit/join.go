package emit

import (
	"slices"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

var joinKeywords = [...]string{
	plan.InnerJoin: "JOIN", plan.LeftJoin: "LEFT JOIN", plan.FullJoin: "FULL JOIN",
	plan.SemiJoin: "SEMI JOIN", plan.AntiJoin: "ANTI JOIN",
}

func (g *generator) join(n *plan.Join) *block {
	if (n.Kind == plan.SemiJoin || n.Kind == plan.AntiJoin) && (!g.local || n.Lateral || plan.HasSubquery(n.On)) {
		return g.existsJoin(n)
	}
	if (n.Kind == plan.FullJoin || n.Lateral) && !g.advanced {
		g.lacks("a full or lateral join")
	}
	left := g.joinable(g.node(n.Left), n.Kind == plan.FullJoin, n.Kind != plan.FullJoin)
	right := g.rightSide(n)
	var on []term
	if n.Kind == plan.InnerJoin {
		left.where = append(left.where, right.where...)
	} else {
		on = right.where
	}
	if right.joined {
		right.from = "(" + right.from + ")"
	}
	left.from += " " + joinKeywords[n.Kind] + " " + right.from + " ON " + g.joinCondition(g.conjuncts(on, n.On))
	left.with, left.recursive = append(left.with, right.with...), left.recursive || right.recursive
	left.joined, left.hidesFilter = true, false
	return left
}

// joinCondition keeps equalities clear of guards, so that they can be hashed.
func (g *generator) joinCondition(conds []term) string {
	hashed, others := plan.Partition(conds, func(t term) bool { return t.equality })
	if len(hashed) == 0 || len(others) > 0 {
		hashed = append(hashed, g.dialect.conjunction(others))
	}
	return and(hashed...).sql
}

func (g *generator) rightSide(n *plan.Join) *block {
	if !n.Lateral {
		b := g.node(n.Right)
		// Sources plan a subquery in an ON clause badly.
		filterMoves := n.Kind == plan.InnerJoin ||
			n.Kind == plan.LeftJoin && !slices.ContainsFunc(b.where, func(t term) bool { return t.subquery })
		return g.joinable(b, n.Kind == plan.LeftJoin || n.Kind == plan.FullJoin, filterMoves)
	}
	var sql string
	cols := plan.EachOnce(n.Right.Columns())
	g.nested(func() {
		b := g.node(n.Right)
		sql = g.render(b, plan.Map(cols, g.export), named)
	})
	alias := g.alias("t")
	g.rebind(cols, alias)
	return &block{from: "LATERAL (" + sql + ") " + alias}
}

// joinable returns a block that can be merged with the other side of a join.
// A nullable side's columns must turn NULL for rows without a partner, and
// filterMoves says whether its WHERE means the same within the join.
func (g *generator) joinable(b *block, nullable, filterMoves bool) *block {
	pinned := len(b.where) > 0 &&
		(!filterMoves || g.local || slices.ContainsFunc(b.where, func(t term) bool { return t.volatile }))
	cols := b.columns()
	if !b.plain() || b.from == "" || pinned || g.anyBinding(cols, binding.once) ||
		nullable && g.anyBinding(cols, binding.isComputed) {
		return g.wrapUnordered(b)
	}
	b.order = nil
	return b
}

// existsJoin writes a semi or anti join as a filter.
func (g *generator) existsJoin(n *plan.Join) *block {
	cond := exists(plan.Where(n.Right, plan.Conjuncts(n.On)...))
	if n.Kind == plan.AntiJoin {
		cond = &plan.Not{Arg: cond}
	}
	return g.restrict(g.filterable(g.node(n.Left), cond), cond)
}

func exists(n plan.Node) plan.Expr {
	return &plan.Subquery{Kind: plan.SubqueryExists, Relation: plan.Relation{Node: n}, Type: types.Bool.Type()}
}
