package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// PostgreSQL's limits on grouping sets.
const (
	maxGroupingSets = 4096
	maxCubeElements = 12
)

// grouping is a query's GROUP BY and HAVING.
type grouping struct {
	// isWritten is set if the query has either clause.
	isWritten bool
	keys      []plan.Expr
	// sets holds indexes into keys. A plain GROUP BY has one set.
	sets       [][]int
	having     plan.Expr
	havingUses []use
}

// indexOf returns the place of the key that e stands for, or -1. A constant
// stands only for itself: in ROLLUP(1) the key turns NULL, and other 1s do not.
func (g *grouping) indexOf(e plan.Expr) int {
	if i := slices.Index(g.keys, e); i >= 0 || plan.Is[*plan.Const](e) {
		return i
	}
	return plan.IndexOf(g.keys, e)
}

func (b *binder) having(g *grouping, n *pg.Node) (err error) {
	mark := len(b.uses)
	g.having, err = b.condition(inHaving, n)
	g.isWritten, g.havingUses = n != nil, slices.Clip(b.uses[mark:])
	return err
}

func (b *binder) groupBy(s *selection, g *grouping, stmt *pg.SelectStmt) error {
	g.sets = [][]int{nil}
	for _, n := range stmt.GroupClause {
		sets, err := b.groupingSets(s, g, n)
		if err != nil {
			return err
		}
		if len(g.sets)*len(sets) > maxGroupingSets {
			return tooManySets()
		}
		g.isWritten, g.sets = true, product(g.sets, sets)
	}
	if stmt.GroupDistinct {
		slices.SortFunc(g.sets, slices.Compare)
		g.sets = slices.CompactFunc(g.sets, slices.Equal)
	}
	return nil
}

func tooManySets() error {
	return pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
}

// product unites each of the first sets with each of the second.
func product(first, second [][]int) [][]int {
	all := make([][]int, 0, len(first)*len(second))
	for _, a := range first {
		for _, b := range second {
			united := slices.Concat(a, b)
			slices.Sort(united)
			all = append(all, slices.Compact(united))
		}
	}
	return all
}

// groupingSets returns the sets that one element of GROUP BY stands for.
func (b *binder) groupingSets(s *selection, g *grouping, n *pg.Node) ([][]int, error) {
	set := n.GetGroupingSet()
	if set == nil {
		keys, err := b.groupKeys(s, g, n)
		return [][]int{keys}, err
	}
	if set.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(set.Content) > maxCubeElements {
		return nil, b.errorAt(set.Location, pgerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
	}
	var sets [][]int
	for _, element := range set.Content {
		inner, err := b.groupingSets(s, g, element)
		if err != nil {
			return nil, err
		}
		if sets = append(sets, inner...); len(sets) > maxGroupingSets {
			return nil, tooManySets()
		}
	}
	switch set.Kind {
	case pg.GroupingSetKind_GROUPING_SET_SETS:
		return sets, nil
	case pg.GroupingSetKind_GROUPING_SET_CUBE:
		return cube(sets), nil
	default:
		return rollup(sets), nil
	}
}

func rollup(elements [][]int) [][]int {
	sets := make([][]int, len(elements)+1)
	for i := range sets {
		sets[i] = slices.Concat(elements[:len(elements)-i]...)
	}
	return sets
}

func cube(elements [][]int) [][]int {
	sets := [][]int{nil}
	for _, element := range elements {
		sets = product(sets, [][]int{element, nil})
	}
	return sets
}

// groupKeys binds an expression, or a list of them in parentheses.
func (b *binder) groupKeys(s *selection, g *grouping, n *pg.Node) ([]int, error) {
	if row := n.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		lists, err := each(row.Args, func(n *pg.Node) ([]int, error) { return b.groupKeys(s, g, n) })
		return slices.Concat(lists...), err
	}
	t, err := b.findTarget(s, inGroupBy, n)
	if err != nil {
		return nil, err
	}
	i := g.indexOf(t.expr)
	if i < 0 || g.keys[i] != t.expr && plan.IsVolatile(t.expr) {
		i, g.keys = len(g.keys), append(g.keys, t.expr)
	}
	return []int{i}, b.requireEquality(t.typ(), n)
}
