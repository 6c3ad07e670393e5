package federate

import (
	"slices"

	"fedproxy/engine"
	"fedproxy/sql/plan"
)

// subqueryTie is a plan within a subquery, of whose rows each row of the operator needs only those with its key.
// It can be divided like the other side of a join.
type subqueryTie struct {
	rows         plan.Node
	outer, inner []plan.Expr
	// in is set if rows are all those of an IN, for which it also counts whether there are any, and any NULL.
	in *plan.Subquery
}

// largestTie returns nil unless n is a filter or a projection that has some.
func largestTie(n plan.Node) (largest *subqueryTie) {
	if !plan.IsNode[*plan.Filter](n) && !plan.IsNode[*plan.Project](n) {
		return nil
	}
	outer, most := plan.SetOf(n.Inputs()[0].Columns()), -1.0
	offer := func(rows plan.Node, pairs []plan.EqualPair, in *plan.Subquery) {
		t := &subqueryTie{rows: rows, in: in}
		for _, pair := range pairs {
			// Each key is computed for every row, where the subquery may have stood behind a guard.
			refs, isSafe := plan.References(pair.Outer), plan.IsCopyable(pair.Outer) && !plan.CanFail(pair.Outer) && !plan.CanFail(pair.Inner)
			if isSafe && len(refs) > 0 && outer.HasAll(refs) {
				t.outer, t.inner = append(t.outer, pair.Outer), append(t.inner, pair.Inner)
			}
		}
		if len(t.outer) == 0 || !standsAlone(rows) {
			return
		}
		if size := engine.HeldBytes(rows); size > most {
			largest, most = t, size
		}
	}
	for _, s := range plan.Subqueries(n) {
		if s.Kind == plan.SubqueryAny && s.Op == plan.Eq && len(s.Args) == 1 {
			offer(s.Relation.Node, []plan.EqualPair{{Inner: s.Relation.Cols[0], Outer: s.Args[0]}}, s)
		}
		for _, filter := range plan.Find[*plan.Filter](s.Relation.Node) {
			pairs, _ := plan.EqualPairs(plan.Conjuncts(filter.Cond), plan.SetOf(filter.Input.Columns()))
			offer(filter.Input, pairs, nil)
		}
	}
	return largest
}

// over returns n for one part of its input and of the tie's rows, given all parts of those.
func (t *subqueryTie) over(n plan.Node, all []*divisionPart) func(parts []plan.Node) plan.Node {
	if t.in != nil {
		var unknown plan.Expr = plan.False
		if slices.ContainsFunc(all, func(p *divisionPart) bool { return p.hasNullKey }) {
			unknown = plan.True
		} else if slices.ContainsFunc(all, (*divisionPart).hasRows) {
			unknown = &plan.IsNull{Arg: t.outer[0]}
		}
		whole := &plan.Case{Whens: []plan.When{{Cond: t.in, Then: plan.True}, {Cond: unknown, Then: &plan.Const{Type: t.in.Type}}}, Else: plan.False, Type: t.in.Type}
		n = plan.ReplaceExprs(n, func(e plan.Expr) plan.Expr {
			return plan.Transform(e, func(e plan.Expr) plan.Expr {
				if e == plan.Expr(t.in) {
					return whole
				}
				return e
			})
		})
	}
	return func(parts []plan.Node) plan.Node {
		return plan.Replace(n.WithInputs(parts[:1]), map[plan.Node]plan.Node{t.rows: parts[1]})
	}
}
