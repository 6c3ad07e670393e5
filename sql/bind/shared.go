package bind

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// maxRepeated bounds the expression nodes that lowerings repeat, since each
// NULLIF or BETWEEN within the first operand of another doubles the plan.
const maxRepeated = 2_000_000

// shared is an operand that a lowering mentions more than once but must
// evaluate once a row. It is an expression only until placeShared has run.
type shared struct {
	// origin is the operand as it was bound, and is the same in all mentions.
	origin plan.Expr
	arg    plan.Expr
}

func (e *shared) ResultType() types.Type               { return e.arg.ResultType() }
func (e *shared) Operands() []plan.Expr                { return []plan.Expr{e.arg} }
func (e *shared) WithOperands(o []plan.Expr) plan.Expr { return &shared{e.origin, o[0]} }

// share prepares an operand to be mentioned that many times.
func (b *binder) share(o operand, times int) (operand, error) {
	if times < 2 {
		return o, nil
	}
	if err := b.countRepeats(o, times-1); err != nil {
		return o, err
	}
	o.expr = b.evaluatedOnce(o.expr)
	return o, nil
}

// evaluatedOnce shares the subqueries and volatile calls of e. The rest may be repeated.
func (b *binder) evaluatedOnce(e plan.Expr) plan.Expr {
	call, isCall := e.(*plan.Call)
	switch {
	case plan.Is[*shared](e):
		return e
	case plan.Is[*plan.Subquery](e) || isCall && call.Func.Volatility == functions.Volatile:
		b.hasShared = true
		return &shared{e, e}
	}
	return plan.MapOperands(e, b.evaluatedOnce)
}

// shareUnlessVolatile is share for the forms in which PostgreSQL itself repeats the operand.
func (b *binder) shareUnlessVolatile(o operand, times int) (operand, error) {
	if plan.IsVolatile(o.expr) && !plan.HasSubquery(o.expr) {
		return o, b.countRepeats(o, times-1)
	}
	return b.share(o, times)
}

func (b *binder) countRepeats(o operand, repeats int) error {
	if b.repeated += repeats * (size(o.expr) - 1); b.repeated > maxRepeated {
		return b.errorAt(o.at(), pgerr.StatementTooComplex, "expression is too complex").
			WithDetail("NULLIF, BETWEEN, IN and CASE repeat their first operand, and are nested too deeply in it.")
	}
	return nil
}

// size counts the nodes of an expression and of its subqueries' expressions.
func size(e plan.Expr) int {
	total := 0
	count := func(plan.Expr) { total++ }
	plan.Visit(e, func(e plan.Expr) {
		total++
		if sub, ok := e.(*plan.Subquery); ok {
			plan.Walk(sub.Relation.Node, func(n plan.Node) {
				for _, inner := range plan.Exprs(n) {
					plan.Visit(inner, count)
				}
			})
		}
	})
	return total
}

// copyOf returns e with subqueries of its own, so that both can stand in one plan.
func copyOf(e plan.Expr) plan.Expr {
	return plan.Transform(e, func(e plan.Expr) plan.Expr {
		if sub, ok := e.(*plan.Subquery); ok {
			return sub.WithRelation(plan.Clone(sub.Relation))
		}
		return e
	})
}

// placeShared turns each shared operand into a column of a Project below the node that mentions it.
func (b *binder) placeShared(root plan.Node) (plan.Node, error) {
	if !b.hasShared {
		return root, nil
	}
	var p placer
	root = p.node(root)
	return root, p.err
}

// inlineShared removes the shared operands of an expression that no node holds.
func inlineShared(e plan.Expr) (plan.Expr, error) {
	var p placer
	e = p.expr(e, nil, false)
	return e, p.err
}

type placer struct{ err error }

// landing is the input of a node, with the shared operands computed so far.
type landing struct {
	input   plan.Node
	columns map[plan.Expr]*plan.Column
}

func (p *placer) node(n plan.Node) plan.Node {
	n = plan.MapInputs(n, p.node)
	switch n.(type) {
	case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Window, *plan.Expand:
		below := &landing{n.Inputs()[0], map[plan.Expr]*plan.Column{}}
		guarded := hasFilteredCall(n)
		n = plan.ReplaceExprs(n, func(e plan.Expr) plan.Expr { return p.expr(e, below, guarded) })
		return plan.MapInputs(n, func(plan.Node) plan.Node { return below.input })
	}
	return plan.ReplaceExprs(n, func(e plan.Expr) plan.Expr { return p.expr(e, nil, false) })
}

// hasFilteredCall reports whether a FILTER clause guards some of n's expressions.
func hasFilteredCall(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return slices.ContainsFunc(n.Calls, func(c plan.AggregateCall) bool { return c.Filter != nil })
	case *plan.Window:
		return slices.ContainsFunc(n.Calls, func(c plan.WindowCall) bool { return c.Filter != nil })
	}
	return false
}

// expr places the shared operands of e. With nothing below, they can only be copied.
func (p *placer) expr(e plan.Expr, below *landing, guarded bool) plan.Expr {
	guards := false
	switch typed := e.(type) {
	case *shared:
		return p.place(typed, below, guarded)
	case *plan.Subquery:
		e = typed.WithRelation(typed.Relation.Over(p.node(typed.Relation.Node)))
	case *plan.Case, *plan.Coalesce, *plan.And, *plan.Or:
		guards = true
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr {
		operand = p.expr(operand, below, guarded)
		guarded = guarded || guards
		return operand
	})
}

func (p *placer) place(e *shared, below *landing, guarded bool) plan.Expr {
	if below != nil && below.columns[e.origin] != nil {
		return below.columns[e.origin]
	}
	// What can fail, or has an effect, stays behind its guard.
	if below == nil || guarded && plan.CanFail(e.arg) {
		if plan.IsVolatile(e.arg) {
			p.err = pgerr.Unsupported("a volatile first operand of CASE, NULLIF or IN in this place")
		}
		return p.expr(copyOf(e.arg), below, guarded)
	}
	item := plan.Assignment{Col: &plan.Column{Name: "operand", Type: e.ResultType()}, Expr: p.expr(copyOf(e.arg), below, false)}
	below.input = &plan.Project{Input: below.input, Items: append(plan.PassOn(below.input.Columns()), item)}
	below.columns[e.origin] = item.Col
	return item.Col
}
