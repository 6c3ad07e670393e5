package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// Bounds that keep the oracle quick.
const (
	maxLargeTables = 2
	maxSubqueries  = 5
)

// relation is something to read from. Its first column, where it has several, is a join key.
type relation struct {
	syntax  *Syntax
	columns []column
	// large relations are joined only on keys.
	large bool
}

func (t Table) relation() relation {
	return relation{text("%s.%s", t.Source, t.name), t.columns, t.large}
}

func (g *Generator) reset() { g.aliases, g.largeTables, g.subqueries, g.shared = 0, 0, 0, nil }

// Query draws a statement.
func (g *Generator) Query() *Syntax {
	g.reset()
	if g.oneIn(8) {
		first := g.block(nil, 1, false, nil).syntax
		second, third := first.nearly(g), first.nearly(g)
		return form("%s UNION ALL %s%s", first, second, optional(" UNION ALL %s", third)).or(first, second, third)
	}
	if !g.oneIn(6) {
		return g.query(nil, 2).syntax
	}
	def := g.query(nil, 1)
	g.shared = []relation{{text("w"), def.columns, def.large}}
	materialized := pick(g, []string{"", "", "MATERIALIZED ", "NOT MATERIALIZED "})
	return form("WITH w AS "+materialized+"(%s) %s", def.syntax, g.query(nil, 2).syntax).or(def.syntax)
}

// query draws a SELECT or a set operation, perhaps with a LIMIT.
func (g *Generator) query(outer scope, depth int) relation {
	limited, combined := g.oneIn(5), depth > 0 && g.oneIn(8)
	r := g.block(outer, depth, limited || combined, nil)
	if combined {
		other := g.block(outer, depth-1, true, r.columns)
		operator := pick(g, []string{"UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"})
		r.syntax, r.large = form("%s "+operator+" %s", r.syntax, other.syntax).or(r.syntax, other.syntax), r.large || other.large
	}
	if !limited {
		return r
	}
	var keys []string
	for _, i := range g.Perm(len(r.columns)) {
		keys = append(keys, fmt.Sprint(i+1, g.direction()))
	}
	limit := text(" ORDER BY %s LIMIT %d%s", strings.Join(keys, ", "), g.IntN(8), pick(g, []string{"", "", " OFFSET 2"}))
	return relation{form("%s%s", r.syntax, limit.or(text(""))), r.columns, false}
}

// output is a select list being drawn.
type output struct {
	items   []*Syntax
	columns []column
}

func (o *output) add(e *Syntax, k kind, canonical bool) {
	if canonical {
		e = alike(k, e)
	}
	name := fmt.Sprint("o", len(o.columns))
	o.items, o.columns = append(o.items, form("%s AS "+name, e.or(text("NULL::%s", sqlTypes[k][0])))), append(o.columns, column{name, k})
}

// block draws one SELECT, with the kinds of like if that is given.
func (g *Generator) block(outer scope, depth int, canonical bool, like []column) relation {
	from, own, large := g.from(outer, depth)
	where := g.where(own, outer, depth, large)
	var out output
	head, tail := "SELECT ", text("")
	switch {
	case like != nil:
		for _, c := range like {
			out.add(g.expr(c.kind, own, 1), c.kind, true)
		}
	case g.oneIn(16):
		return g.firstOfEach(form("%s%s", from, where), own, large)
	case g.oneIn(3):
		tail = g.grouping(&out, own, canonical)
		if g.oneIn(10) && g.maySubquery(depth) {
			out.add(form("sum((%s)::integer)", g.subqueryCondition(own, depth, large)), big, canonical)
		}
	default:
		if g.oneIn(8) {
			head, canonical = "SELECT DISTINCT ", true
		}
		out.add(g.key(own), small, canonical)
		for range 1 + g.IntN(3) {
			e, k := g.item(own, depth, large)
			out.add(e, k, canonical)
		}
	}
	return relation{form(head+"%s FROM %s%s%s", list(", ", out.items...), from, where, tail), out.columns, large}
}

// firstOfEach draws the first rows of each group. They show only what they are grouped and ordered by, since ties may go either way.
func (g *Generator) firstOfEach(from *Syntax, own scope, large bool) relation {
	k, key := g.kindIn(own), g.key(own)
	order, columns := alike(k, g.expr(k, own, 1)), []column{{"o0", small}, {"o1", k}}
	if g.oneIn(3) {
		return relation{form("SELECT * FROM (SELECT DISTINCT ON (1) %s AS o0, %s AS o1 FROM %s ORDER BY 1, 2"+g.direction()+") f", key, order, from), columns, large}
	}
	shown, call := "o0, o1", pick(g, []string{"row_number", "row_number", "rank"})
	if g.oneIn(2) {
		shown, columns = "o0, o1, o2", append(columns, column{"o2", big})
	}
	numbered := form("SELECT %[1]s AS o0, %[2]s AS o1, "+call+"() OVER (PARTITION BY %[1]s ORDER BY %[2]s"+g.direction()+") AS o2 FROM %[3]s", key, order, from)
	return relation{form("SELECT "+shown+" FROM (%s) f WHERE o2 "+pick(g, []string{"= 1", "<= 2", "< 4"}), numbered), columns, large}
}

func (g *Generator) item(own scope, depth int, large bool) (*Syntax, kind) {
	switch {
	case g.oneIn(12):
		return g.window(own)
	case g.oneIn(10) && g.maySubquery(depth):
		return g.scalarSubquery(own, depth, large)
	case g.oneIn(16) && g.maySubquery(depth):
		return form("(%s)", g.subqueryCondition(own, depth, large)), boolean
	}
	k := g.kindIn(own)
	return g.expr(k, own, 2), k
}

func (g *Generator) grouping(out *output, own scope, canonical bool) *Syntax {
	var places []string
	clause := pick(g, []string{" GROUP BY %s", " GROUP BY %s", " GROUP BY %s", " GROUP BY " + pick(g, []string{"ROLLUP", "ROLLUP", "CUBE", "GROUPING SETS"}) + " (%s)"})
	for i, place := range g.Perm(len(own))[:min(g.IntN(3), len(own))] {
		c := own[place]
		// PostgreSQL 15 forgets to sort by a constant that ROLLUP makes NULL.
		k, key := c.kind, text("%s", c.name)
		if !strings.Contains(clause, "(") {
			if key = g.expr(k, own, 1); i == 0 && !g.oneIn(3) {
				k, key = small, g.key(own)
			}
		}
		out.add(key, k, true)
		places = append(places, fmt.Sprint(i+1))
	}
	for range 1 + g.IntN(3) {
		call, k, wrap := g.aggregate(own, false)
		out.add(form(wrap, call), k, canonical)
	}
	groups, having := text(""), text("")
	if len(places) > 0 {
		groups = text(clause, strings.Join(places, ", "))
	}
	if g.oneIn(4) {
		call, k, wrap := g.aggregate(own, false)
		having = optional(" HAVING %s "+pick(g, comparisons)+" %s", form(wrap, call), g.literal(k))
	}
	return form("%s%s", groups, having)
}

// key draws a column that joins do not multiply much.
func (g *Generator) key(s scope) *Syntax {
	keys := slices.DeleteFunc(s.ofKind(small), func(c column) bool {
		_, name, _ := strings.Cut(c.name, ".")
		return name != "id" && name != "k" && name != "o0"
	})
	if len(keys) == 0 {
		return g.leaf(small, s)
	}
	return text("%s", pick(g, keys).name)
}

// source draws one entry of a FROM list, and its scope.
func (g *Generator) source(outer scope, depth int) (*Syntax, scope, bool) {
	var r relation
	switch {
	case len(g.shared) > 0 && g.oneIn(3) && g.largeTables < maxLargeTables:
		if r = pick(g, g.shared); g.oneIn(2) {
			r.syntax = r.syntax.nearly(g)
		}
	case g.oneIn(4) && g.maySubquery(depth):
		r = g.query(outer, depth-1)
		if r.syntax = form("(%s)", r.syntax); len(outer) == 0 {
			g.shared = append(g.shared, r)
		}
	default:
		t := pick(g, g.Tables)
		for t.large && g.largeTables >= maxLargeTables || t.name == g.Tables[0].name && !g.oneIn(4) {
			t = pick(g, g.Tables)
		}
		r = t.relation()
	}
	from, own := g.aliased(r)
	return from, own, r.large
}

func (g *Generator) aliased(r relation) (*Syntax, scope) {
	if r.large {
		g.largeTables++
	}
	g.aliases++
	alias := fmt.Sprint("a", g.aliases)
	var own scope
	for _, c := range r.columns {
		own = append(own, column{alias + "." + c.name, c.kind})
	}
	return form("%s "+alias, r.syntax), own
}

func (g *Generator) maySubquery(depth int) bool {
	g.subqueries++
	return depth > 0 && g.subqueries <= maxSubqueries
}

func (g *Generator) from(outer scope, depth int) (from *Syntax, own scope, large bool) {
	from, own, large = g.source(outer, depth)
	for range pick(g, []int{0, 0, 1, 1, 1, 2, 3}[:3+2*min(max(depth, 0), 2)]) {
		if g.oneIn(15) && !large && g.maySubquery(depth) {
			next, cols, nextLarge := g.source(own, depth)
			// LATERAL is a syntax error before a table's name.
			if strings.HasPrefix(next.String(), "(") {
				from = form("%s "+pick(g, []string{"JOIN", "LEFT JOIN"})+" LATERAL %s ON true", from, next).or(from)
				own, large = slices.Concat(own, cols), nextLarge
			}
			continue
		}
		if g.oneIn(20) {
			next, cols := g.listed(own)
			from, own = form("%s "+pick(g, []string{"JOIN", "LEFT JOIN"})+" LATERAL %s ON true", from, next).or(from), slices.Concat(own, cols)
			continue
		}
		next, cols, nextLarge := g.source(nil, depth)
		kind := pick(g, []string{"JOIN", "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"})
		on := g.link(own, cols, large && nextLarge || kind == "FULL JOIN")
		if g.oneIn(4) {
			on = form("%s%s", on, optional(" AND %s", g.expr(boolean, slices.Concat(own, cols), 1)))
		}
		if g.oneIn(20) && kind != "FULL JOIN" && g.maySubquery(depth) {
			on = form("%s%s", on, optional(" AND %s", g.subqueryCondition(slices.Concat(own, cols), depth, large || nextLarge)))
		}
		from = form("%s "+kind+" %s ON %s", from, next, on).or(from, next)
		own, large = slices.Concat(own, cols), large || nextLarge
	}
	return from, own, large
}

// listed draws a few rows that are made of the outer columns.
func (g *Generator) listed(outer scope) (*Syntax, scope) {
	k := g.kindIn(outer)
	a, b := g.expr(k, outer, 1), g.expr(k, outer, 1)
	rows := form(pick(g, []string{"(VALUES (%s), (%s))", "unnest(ARRAY[%s, %s])"}), a, b)
	if g.oneIn(3) {
		k, rows = small, form("generate_series(1, %s %% 3)", g.key(outer))
	}
	from, own := g.aliased(relation{rows, []column{{"v", k}}, false})
	return form("%s(v)", from), own
}

// link draws a condition between two scopes, which is an equality of keys if it must be.
func (g *Generator) link(left, right scope, onKeys bool) *Syntax {
	keys := form("%s = %s", g.key(left), g.key(right))
	k := g.kindIn(right)
	other := form("%s "+pick(g, []string{"=", "=", "=", "=", "IS NOT DISTINCT FROM"})+" %s", g.expr(k, left, g.IntN(2)), g.expr(k, right, g.IntN(2)))
	switch choice := g.IntN(8); {
	case choice == 0:
		return form("%s AND %s", keys, other).or(keys)
	case choice == 1:
		return form("%s AND %s "+pick(g, comparisons)+" %s", keys, g.leaf(k, left), g.leaf(k, right)).or(keys)
	case choice == 2 && !onKeys && len(left) < 12 && len(left.ofKind(k)) > 0:
		return other.or(keys)
	}
	return keys
}

func (g *Generator) where(own, outer scope, depth int, large bool) *Syntax {
	var conds []*Syntax
	if len(outer) > 0 && !g.oneIn(5) {
		conds = append(conds, g.link(outer, own, true).or(text("true")))
	}
	for range g.IntN(3) {
		cond := g.expr(boolean, own, 2)
		if g.oneIn(4) && g.maySubquery(depth) {
			sub := g.subqueryCondition(own, depth, large)
			if cond = form("(%s OR %s)", sub, cond).or(sub, cond); !g.oneIn(5) {
				cond = sub
			}
		}
		conds = append(conds, cond.or(text("true")))
	}
	// Always true, but it may be neither moved nor copied.
	if g.oneIn(12) {
		conds = append(conds, text("random() < 2").or(text("true")))
	}
	return whereAll(conds)
}

func whereAll(conds []*Syntax) *Syntax {
	if len(conds) == 0 {
		return text("")
	}
	return optional(" WHERE %s", list(" AND ", conds...))
}

// inner draws the FROM and WHERE of a subquery. PostgreSQL may run it for each outer row, so only one of the two is large.
func (g *Generator) inner(outer scope, depth int, outerLarge, correlated bool) (*Syntax, scope) {
	if outerLarge && correlated {
		defer func(used int) { g.largeTables = used }(g.largeTables)
		g.largeTables = maxLargeTables
	}
	if !correlated {
		outer = nil
	}
	from, own, large := g.from(nil, depth-1)
	return form("FROM %s%s", from, g.where(own, outer, depth-1, large)), own
}

func (g *Generator) subqueryCondition(outer scope, depth int, large bool) *Syntax {
	not := pick(g, []string{"", "", "NOT "})
	switch g.IntN(5) {
	case 0, 1:
		body, _ := g.inner(outer, depth, large, true)
		return form(not+"EXISTS (SELECT 1 %s)", body)
	case 2:
		body, own := g.inner(outer, depth, large, g.oneIn(4))
		if k := g.kindIn(own); g.oneIn(4) {
			return form("(%s, %s) "+not+"IN (SELECT %s, %s %s)", g.key(outer), g.leaf(k, outer), g.key(own), g.leaf(k, own), body)
		}
		return form("%s "+not+"IN (SELECT %s %s)", g.key(outer), g.key(own), body)
	case 3:
		body, own := g.inner(outer, depth, large, large || g.oneIn(4))
		k := g.kindIn(own)
		return form("%s "+pick(g, comparisons[:7])+pick(g, []string{" ANY", " ALL"})+" (SELECT %s %s)", g.leaf(k, outer), g.expr(k, own, 1), body)
	}
	value, k := g.scalarSubquery(outer, depth, large)
	return form("%s "+pick(g, comparisons)+" %s", g.leaf(k, outer), value)
}

func (g *Generator) scalarSubquery(outer scope, depth int, large bool) (*Syntax, kind) {
	if g.oneIn(4) {
		t := pick(g, g.Tables)
		c := pick(g, t.columns)
		return form(fmt.Sprintf("(SELECT s.%s FROM %s.%s s WHERE s.id = %%s)", c.name, t.Source, t.name), g.key(outer)), c.kind
	}
	if !large && g.oneIn(4) {
		rows, own := g.aliased(g.query(outer, depth-1))
		c := pick(g, own)
		return form("(SELECT %s FROM %s ORDER BY 1"+g.direction()+" LIMIT 1)", alike(c.kind, text("%s", c.name)), rows), c.kind
	}
	body, own := g.inner(outer, depth, large, !g.oneIn(3))
	call, k, wrap := g.aggregate(own, false)
	return form("(SELECT %s %s)", form(wrap, call), body), k
}
