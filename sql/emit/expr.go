package emit

import (
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// standard writes the expressions that all dialects share, and refuses the others.
func (g *generator) standard(e plan.Expr, u usage) term {
	switch e := e.(type) {
	case *plan.Column:
		return g.column(e)
	case *plan.Compare:
		typ, p := commonType(e.Left.ResultType(), e.Right.ResultType()), purposeOf(e.Op)
		return g.compare(g.keyOf(e.Left, typ, p), e.Op, g.keyOf(e.Right, typ, p))
	case *plan.And:
		if u == asCondition {
			return g.condition(e)
		}
		return and(g.values(e.Args)...)
	case *plan.Or:
		if u == asCondition {
			return or(plan.Map(e.Args, g.condition)...)
		}
		return or(g.values(e.Args)...)
	case *plan.Not:
		if test, ok := e.Arg.(*plan.IsNull); ok && test.Arg.ResultType().OID != types.Record {
			return predicate(g.value(test.Arg), "IS NOT NULL")
		}
		return not(g.value(e.Arg))
	case *plan.IsNull:
		return predicate(g.value(e.Arg), "IS NULL")
	case *plan.Case:
		return g.searchedCase(e)
	case *plan.Coalesce:
		return g.coalesce(e)
	case *plan.Subquery:
		return g.subquery(e)
	}
	return g.lacks(nameOf(e))
}

// nameOf describes an operation for a reason.
func nameOf(e plan.Expr) string {
	switch e := e.(type) {
	case *plan.Call:
		return callName(e.Func, e.Args)
	case *plan.Cast:
		return "the cast from " + e.Arg.ResultType().String() + " to " + e.Type.String()
	case *plan.Const:
		return "this " + e.Type.String() + " value"
	case *plan.Quantified:
		return "ANY and ALL over an array"
	case *plan.InKeys:
		return "a key set of these types"
	}
	return "this expression"
}

func callName(f *functions.Func, args []plan.Expr) string {
	names := plan.Map(args, func(e plan.Expr) string { return e.ResultType().OID.Type().String() })
	if f.Kind == functions.KindOperator && len(args) == 2 {
		return names[0] + " " + f.Name + " " + names[1]
	}
	return f.Name + "(" + commaList(names) + ")"
}

func (g *generator) compare(left term, op plan.CompareOp, right term) term {
	switch {
	case op.IsStrict() || g.notDistinct == "":
		return comparison(left, op.String(), right)
	case op == plan.NotDistinct:
		return comparison(left, g.notDistinct, right)
	}
	return not(comparison(left, g.notDistinct, right))
}

// commonType returns the type in which two values of one OID meet.
func commonType(a, b types.Type) types.Type {
	if a.Mod != b.Mod {
		a.Mod = types.NoMod
	}
	if !a.IsNarrow() || !b.IsNarrow() {
		return a.Wide()
	}
	scale := max(a.Digits.Scale, b.Digits.Scale)
	a.Digits = types.Digits{Precision: min(max(wholeDigits(a), wholeDigits(b))+scale, types.MaxNarrowPrecision), Scale: scale}
	return a
}

func (g *generator) searchedCase(e *plan.Case) term {
	outer := g.guards
	var parts []term
	for _, when := range e.Whens {
		cond := g.condition(when.Cond)
		g.addGuard(cond, "IS TRUE")
		parts = append(parts, cond, g.valueAs(when.Then, e.Type))
		g.guards = g.guards.outer
		g.addGuard(cond, "IS NOT TRUE")
	}
	if g.local || !plan.IsConst(e.Else, types.Null) {
		parts = append(parts, g.valueAs(e.Else, e.Type))
	}
	g.guards = outer
	g.seen.mixedScales = g.seen.mixedScales || isWide(e.Type)
	return caseOf(parts...)
}

func (g *generator) coalesce(e *plan.Coalesce) term {
	g.seen.mixedScales = g.seen.mixedScales || isWide(e.Type)
	args := g.inTurn(e.Args, "IS NULL", func(arg plan.Expr) term { return g.valueAs(arg, e.Type) })
	if len(args) == 1 {
		return args[0]
	}
	return call("COALESCE", args...)
}

// inTurn writes operands that are evaluated only while the earlier ones pass the test.
func (g *generator) inTurn(args []plan.Expr, test string, write func(plan.Expr) term) []term {
	outer := g.guards
	terms := plan.Map(args, func(arg plan.Expr) term {
		t := write(arg)
		g.addGuard(t, test)
		return t
	})
	g.guards = outer
	return terms
}

func (g *generator) subquery(s *plan.Subquery) term {
	g.seen.subquery = true
	switch s.Kind {
	case plan.SubqueryExists:
		return atom("EXISTS " + g.subselect(s.Relation.Node, func() []term { return nil }))
	case plan.SubqueryAny:
		return g.anyRow(s)
	default:
		if !g.scalarSubqueries && !plan.AtMostOneRow(s.Relation.Node) {
			g.refuse("lets a scalar subquery return several rows")
		}
		return atom(g.subselect(s.Relation.Node, func() []term { return []term{g.valueAs(s.Relation.Cols[0], s.Type)} }))
	}
}

func (g *generator) anyRow(s *plan.Subquery) term {
	test, p := "IN ", purposeOf(s.Op)
	if s.Op != plan.Eq {
		if test = s.Op.String() + " ANY "; !g.advanced {
			g.lacks("ANY and ALL over a subquery")
		}
	}
	keys := func(exprs []plan.Expr) []term {
		terms := make([]term, len(exprs))
		for i, e := range exprs {
			terms[i] = g.keyOf(e, commonType(s.Args[i].ResultType(), s.Relation.Cols[i].Type), p)
		}
		return terms
	}
	return predicate(row(keys(s.Args)), test+g.subselect(s.Relation.Node, func() []term { return keys(plan.AsExprs(s.Relation.Cols)) }))
}

// subselect writes n in parentheses, with the select list that items gives once its columns are in scope.
func (g *generator) subselect(n plan.Node, items func() []term) string {
	var sql string
	g.nested(func() {
		b := g.node(n)
		// MySQL allows no LIMIT directly within IN.
		if b.limit != "" && !g.advanced {
			b = g.wrapUnordered(b)
		}
		if b.limit == "" {
			b.order = nil
		}
		sql = g.render(b, items(), unnamed)
	})
	return "(" + sql + ")"
}
