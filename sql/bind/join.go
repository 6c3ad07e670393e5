package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// maxJoinColumns is PostgreSQL's limit.
const maxJoinColumns = 32767

// newJoin returns a cross join, whose condition the caller may still set.
func newJoin(kind plan.JoinKind, left, right source) *plan.Join {
	join := &plan.Join{Kind: kind, Left: left.node, Right: right.node, On: plan.True}
	join.Lateral = right.lateral && plan.SetOf(left.node.Columns()).HasAny(plan.FreeColumns(right.node))
	left.standsAt(&join.Left)
	right.standsAt(&join.Right)
	return join
}

func (s source) standsAt(slot *plan.Node) {
	if len(s.entries) == 1 && !s.whole().isJoin {
		s.whole().slot = slot
	}
}

func (s source) markNullable() {
	for _, e := range s.entries {
		e.nullable = true
	}
}

func (b *binder) join(j *pg.JoinExpr) (source, error) {
	left, right, err := b.joinSides(j)
	if err != nil {
		return source{}, err
	}
	var node *plan.Join
	switch j.Jointype {
	case pg.JoinType_JOIN_LEFT:
		node = newJoin(plan.LeftJoin, left, right)
	case pg.JoinType_JOIN_RIGHT:
		node = newJoin(plan.LeftJoin, right, left)
	case pg.JoinType_JOIN_FULL:
		node = newJoin(plan.FullJoin, left, right)
	default:
		node = newJoin(plan.InnerJoin, left, right)
	}
	entries := slices.Concat(left.entries, right.entries)
	merged, err := b.mergeColumns(j, left.whole(), right.whole())
	if err != nil {
		return source{}, err
	}
	node.On = plan.AllOf(merged.conditions...)
	if j.Quals != nil {
		if node.On, err = b.joinCondition(j.Quals, entries); err != nil {
			return source{}, err
		}
	}
	if padsLeft(j) {
		left.markNullable()
	}
	if padsRight(j) {
		right.markNullable()
	}
	return b.joinSource(j, node, entries, merged)
}

func padsLeft(j *pg.JoinExpr) bool {
	return j.Jointype == pg.JoinType_JOIN_RIGHT || j.Jointype == pg.JoinType_JOIN_FULL
}

func padsRight(j *pg.JoinExpr) bool {
	return j.Jointype == pg.JoinType_JOIN_LEFT || j.Jointype == pg.JoinType_JOIN_FULL
}

func (b *binder) joinSides(j *pg.JoinExpr) (left, right source, err error) {
	if left, err = b.joinSide(j.Larg, padsLeft(j)); err != nil {
		return left, right, err
	}
	l, before := b.level, len(b.level.visible)
	l.showToLateral(left.entries, padsLeft(j))
	right, err = b.joinSide(j.Rarg, padsRight(j))
	l.visible = l.visible[:before]
	if err != nil {
		return left, right, err
	}
	return left, right, checkNamesDiffer(left.entries, right.entries)
}

func (b *binder) joinSide(n *pg.Node, padded bool) (source, error) {
	if padded {
		defer b.barRecursion("an outer join")()
	}
	return b.source(n)
}

// joinCondition binds ON, which sees only the two sides and outer queries.
func (b *binder) joinCondition(n *pg.Node, sides []entry) (plan.Expr, error) {
	l, visible := b.level, b.level.visible
	l.visible = sides
	defer func() { l.visible = visible }()
	on, err := b.exprIn(inJoin, n)
	if err != nil {
		return nil, err
	}
	return b.toBoolean(on, "JOIN/ON")
}

// joinSource gives a join its scope: bare names go through the join's own
// columns, and an alias hides the items within.
func (b *binder) joinSource(j *pg.JoinExpr, node plan.Node, within []entry, m merging) (source, error) {
	if len(m.shared)+len(m.rest) > maxJoinColumns {
		return source{}, pgerr.New(pgerr.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	whole, err := b.addItem(&item{columns: slices.Concat(m.shared, m.rest), isJoin: true}, j.Alias)
	if err != nil || j.Alias != nil {
		return source{node: node, entries: whole}, err
	}
	within = plan.Keep(within, func(e entry) bool { return e.byName })
	for i := range within {
		within[i].byColumn = false
	}
	if j.JoinUsingAlias != nil {
		using := []entry{{item: &item{name: j.JoinUsingAlias.Aliasname, columns: m.shared, isJoin: true}, byName: true}}
		if err := checkNamesDiffer(within, using); err != nil {
			return source{}, err
		}
		within = append(within, using...)
	}
	return source{node: node, entries: append(within, whole...)}, nil
}

// merging is the outcome of USING or NATURAL: the columns that both sides
// share, the conditions that match them, and all other columns.
type merging struct {
	shared, rest []column
	conditions   []plan.Expr
}

func (b *binder) mergeColumns(j *pg.JoinExpr, left, right *item) (merging, error) {
	names := words(j.UsingClause)
	if j.IsNatural {
		for _, c := range left.columns {
			if slices.ContainsFunc(right.columns, func(r column) bool { return r.name == c.name }) {
				names = append(names, c.name)
			}
		}
	}
	var m merging
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return m, pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		l, err := b.usingColumn(left, name, "left")
		if err != nil {
			return m, err
		}
		r, err := b.usingColumn(right, name, "right")
		if err != nil {
			return m, err
		}
		if err := b.merge(&m, j.Jointype, l, r); err != nil {
			return m, err
		}
	}
	m.rest = slices.DeleteFunc(slices.Concat(left.columns, right.columns), func(c column) bool { return slices.Contains(names, c.name) })
	return m, nil
}

func (b *binder) usingColumn(it *item, name, side string) (column, error) {
	c, err := b.columnOf(it, name, nowhere)
	if err != nil {
		return column{}, pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	if c == nil {
		return column{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	return *c, nil
}

func (b *binder) merge(m *merging, kind pg.JoinType, left, right column) error {
	sides := []operand{{expr: left.expr}, {expr: right.expr}}
	both, typ, err := b.unify("JOIN/USING", sides)
	if err != nil {
		return err
	}
	equal, err := b.operator("=", sides[0], sides[1], nowhere)
	if err != nil {
		return err
	}
	m.conditions = append(m.conditions, equal)

	// An inner join's column is whichever side's needs no cast.
	chosen, e := left, both[0]
	if kind == pg.JoinType_JOIN_RIGHT || kind == pg.JoinType_JOIN_INNER && !hasType(left.expr, typ) && hasType(right.expr, typ) {
		chosen, e = right, both[1]
	}
	switch {
	case kind == pg.JoinType_JOIN_FULL:
		chosen = column{name: left.name, expr: &plan.Coalesce{Args: both, Type: typ}}
	case !hasType(chosen.expr, typ):
		chosen = column{name: left.name, expr: b.withoutModifier(e)}
	}
	m.shared = append(m.shared, chosen)
	return nil
}
