package emit

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// The engine evaluates operands in any order, and subqueries for every row. Only
// CASE keeps a row from an expression that would fail on it.

func (*engine) conjunction(conds []term) term {
	last := len(conds) - 1
	for last > 0 && !conds[last].fails {
		last--
	}
	if last <= 0 {
		return allOf(conds)
	}
	var hashable, parts []term
	for _, c := range conds[:last] {
		if c.equality && !c.fails && c.copyable() {
			hashable = append(hashable, c)
		}
		parts = append(parts, predicate(c, "IS NOT TRUE"), falseTerm)
	}
	return and(slices.Concat(hashable, []term{caseOf(append(parts, conds[last])...)}, conds[last+1:])...)
}

func (d *engine) disjunction(g *generator, e *plan.Or, u usage) term {
	if u == asValue {
		return d.connective(g, e.Args, trueTerm, or)
	}
	conds := g.inTurn(e.Args, "IS NOT TRUE", g.condition)
	if !slices.ContainsFunc(e.Args[1:], g.canFail) {
		return or(conds...)
	}
	var parts []term
	for _, c := range conds {
		parts = append(parts, c, trueTerm)
	}
	return caseOf(append(parts, falseTerm)...)
}

// connective writes an AND or an OR whose NULL matters. An operand with the deciding value ends it.
func (*engine) connective(g *generator, args []plan.Expr, deciding term, join func(...term) term) term {
	terms := g.inTurn(args, "IS NOT "+deciding.sql, g.value)
	if !slices.ContainsFunc(args[1:], g.canFail) {
		return join(terms...)
	}
	rest := terms[len(terms)-1]
	for _, first := range slices.Backward(terms[:len(terms)-1]) {
		guarded := g.let(first, rest.subquery, func(first term) term {
			return caseOf(predicate(first, "IS "+deciding.sql), deciding, join(first, rest))
		})
		guarded.effects = first.with(rest.effects)
		rest = guarded
	}
	return rest
}

// let evaluates t once for a body that reads it several times. A lambda cannot hold a subquery.
func (g *generator) let(t term, bodyHasSubquery bool, body func(term) term) term {
	if t.copyable() {
		return body(t)
	}
	name := g.alias("v")
	if bodyHasSubquery {
		return fill("(SELECT $2 FROM (SELECT $1 AS c1) "+name+")", precAtom, t, body(atom(name+".c1")))
	}
	return fill("(list_transform([$1], lambda "+name+": $2)[1])", precAtom, t, body(atom(name)))
}

var secondRow = functions.Raising(functions.ErrSeveralRows)

func (d *engine) subquery(g *generator, s *plan.Subquery, u usage) term {
	defer g.hideUnguarded(s.Relation.Node)()
	switch {
	case s.Kind == plan.SubqueryScalar && !plan.AtMostOneRow(s.Relation.Node):
		return d.onlyRow(g, s)
	case s.Kind == plan.SubqueryAny && !marksRight(s, u, g.level > 0):
		return g.standard(anyRowAsScalar(s, u), u)
	}
	return g.subquery(s)
}

// marksRight reports whether the engine's own IN and ANY give PostgreSQL's answer. Its IN over rows cannot be
// correlated. And if it ties anything volatile to outer rows, a NULL that one of them finds counts for all.
func marksRight(s *plan.Subquery, u usage, nested bool) bool {
	rows := s.Relation.Node
	if len(plan.FreeColumns(rows)) > 0 {
		return len(s.Args) == 1 && u == asCondition
	}
	// A scalar subquery's check for a second row is volatile too.
	hasSubquery := func(n plan.Node) bool { return len(plan.Subqueries(n)) > 0 }
	return len(s.Args) == 1 || u == asCondition || !nested || !plan.HasVolatile(rows) && !plan.Contains(rows, hasSubquery)
}

// onlyRow collects a scalar subquery's rows in a list, so that a second one is an
// error only where the value is needed.
func (d *engine) onlyRow(g *generator, s *plan.Subquery) term {
	g.seen.subquery = true
	two := plan.NewLimit(s.Relation.Node, 2)
	rows := g.subselect(two, func() []term { return []term{g.valueAs(s.Relation.Cols[0], s.Type)} })
	list := "(SELECT list(c1) FROM " + rows + " " + g.alias("t") + "(c1))"
	return atom("list_reduce(" + list + ", lambda a, b: " + d.apply(g, secondRow, atom("a"), s.Type, s.Type).sql + ")")
}

func anyRowAsScalar(s *plan.Subquery, u usage) plan.Expr {
	comparisons := make([]plan.Expr, len(s.Args))
	for i, arg := range s.Args {
		comparisons[i] = &plan.Compare{Op: s.Op, Left: arg, Right: s.Relation.Cols[i]}
	}
	if u == asCondition {
		return exists(plan.Where(s.Relation.Node, comparisons...))
	}
	matches := plan.Assign("", plan.AllOf(comparisons...))
	some := func(e plan.Expr) plan.AggregateCall {
		return plan.AggregateCall{Col: &plan.Column{Type: s.Type}, Func: functions.Lookup("bool_or", types.Bool), Args: []plan.Expr{e}}
	}
	matched, unknown := some(matches.Col), some(&plan.IsNull{Arg: matches.Col})
	found := &plan.Aggregate{Input: &plan.Project{Input: s.Relation.Node, Items: []plan.Assignment{matches}}, Calls: []plan.AggregateCall{matched, unknown}}
	answer := plan.Assign("", &plan.Case{
		Whens: []plan.When{{Cond: matched.Col, Then: plan.True}, {Cond: unknown.Col, Then: &plan.Const{Type: s.Type}}}, Else: plan.False, Type: s.Type,
	})
	return &plan.Subquery{Kind: plan.SubqueryScalar, Relation: plan.Whole(&plan.Project{Input: found, Items: []plan.Assignment{answer}}), Type: s.Type}
}

// hideUnguarded makes the outer columns that a subquery could fail on NULL for
// the rows that do not need it. It returns the function that undoes this.
func (g *generator) hideUnguarded(n plan.Node) (restore func()) {
	guards := g.nearestGuards()
	saved := map[*plan.Column]binding{}
	if len(guards) > 0 {
		free, reached := plan.SetOf(plan.FreeColumns(n)), g.dialect.conjunction(guards)
		for _, c := range plan.EachOnce(free.Keep(fallibleReads(n))) {
			saved[c] = g.scope[c]
			hidden := caseOf(reached, g.value(c))
			hidden.effects = saved[c].effects
			g.scope[c] = binding{term: hidden, computed: true}
		}
	}
	return func() {
		for c, bound := range saved {
			g.scope[c] = bound
		}
	}
}

// nearestGuards returns the innermost guards that can be repeated, outermost first.
func (g *generator) nearestGuards() []term {
	const most = 16
	var conds []term
	for guard := g.guards; guard != nil && len(conds) < most; guard = guard.outer {
		if guard.copyable() {
			cond := predicate(guard.term, guard.test)
			cond.fails = true
			conds = append(conds, cond)
		}
	}
	slices.Reverse(conds)
	return conds
}

// fallibleReads returns the columns that are operands of what can fail within n.
func fallibleReads(n plan.Node) []*plan.Column {
	var cols []*plan.Column
	plan.Walk(n, func(n plan.Node) {
		for _, e := range plan.Exprs(n) {
			plan.Visit(e, func(e plan.Expr) {
				if (plan.Is[*plan.Call](e) || plan.Is[*plan.Cast](e)) && plan.CanFail(e) {
					cols = append(cols, plan.References(e)...)
				}
			})
		}
	})
	return cols
}
