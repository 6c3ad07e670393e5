package rewrite

import (
	"maps"
	"slices"

	"fedproxy/sql/plan"
)

// selection is a tree of filters and inner joins, whose order does not matter.
type selection struct {
	inputs []plan.Node
	conds  []plan.Expr
}

func isSelection(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	return ok && join.Kind == plan.InnerJoin && !join.Lateral || plan.IsNode[*plan.Filter](n)
}

func selectionOf(n plan.Node) selection {
	if !isSelection(n) {
		return selection{inputs: []plan.Node{n}}
	}
	var s selection
	for _, input := range n.Inputs() {
		below := selectionOf(input)
		s.inputs, s.conds = append(s.inputs, below.inputs...), append(s.conds, below.conds...)
	}
	s.conds = append(s.conds, plan.Conjuncts(plan.Exprs(n)[0])...)
	return s
}

// maxPairings bounds the search among the ways to pair the inputs of self-joins.
const maxPairings = 24

// fuseSelections pairs the inputs so that the most conditions agree. The joins
// must be the same; where other conditions differ, the fusion takes their OR.
func fuseSelections(a, b plan.Node) (best fusion, found bool) {
	first, second := selectionOf(a), selectionOf(b)
	if len(first.inputs) != len(second.inputs) || len(first.conds)+len(second.conds) > maxComparedConjuncts {
		return best, false
	}
	attempts := 0
	var pair func(paired []fusion, unpaired []plan.Node)
	pair = func(paired []fusion, unpaired []plan.Node) {
		if len(unpaired) == 0 {
			f, ok := fusePaired(first, second, paired)
			if ok && (!found || len(f.onlyA)+len(f.onlyB) < len(best.onlyA)+len(best.onlyB)) {
				best, found = f, true
			}
		}
		extended := false
		for i, input := range unpaired {
			if attempts >= maxPairings || found && best.isExact() {
				return
			}
			if f, ok := fuse(first.inputs[len(paired)], input); ok {
				extended = true
				pair(append(slices.Clone(paired), f), slices.Delete(slices.Clone(unpaired), i, i+1))
			}
		}
		if !extended {
			attempts++
		}
	}
	pair(nil, second.inputs)
	return best, found
}

func fusePaired(a, b selection, inputs []fusion) (fusion, bool) {
	f := fusion{renamed: plan.Substitution{}}
	for _, input := range inputs {
		maps.Copy(f.renamed, input.renamed)
		f.onlyA, f.onlyB = append(f.onlyA, input.onlyA...), append(f.onlyB, input.onlyB...)
	}
	condsB := plan.Map(b.conds, f.renamed.Apply)
	ownA, ownB := without(a.conds, condsB, sameCondition), without(condsB, a.conds, sameCondition)
	// a = b AND b = c is the same join as a = b AND a = c.
	ownA, ownB = withoutImplied(ownA, condsB), withoutImplied(ownB, a.conds)
	f.onlyA, f.onlyB = append(f.onlyA, ownA...), append(f.onlyB, ownB...)
	if slices.ContainsFunc(slices.Concat(ownA, ownB), isJoinEquality) || !f.safe(slices.Concat(a.conds, condsB)...) {
		return f, false
	}
	conds := without(a.conds, ownA, plan.Equal)
	if len(f.onlyA) > 0 && len(f.onlyB) > 0 {
		conds = append(conds, factorDisjunction(disjunction([]plan.Expr{plan.AllOf(f.onlyA...), plan.AllOf(f.onlyB...)})))
	}
	f.node = inputs[0].node
	for _, input := range inputs[1:] {
		f.node = &plan.Join{Left: f.node, Right: input.node, On: plan.True}
	}
	f.node = plan.Where(f.node, conds...)
	return f, true
}

func isJoinEquality(e plan.Expr) bool {
	_, _, ok := plan.ColumnEquality(e)
	return ok
}

func withoutImplied(conds, known []plan.Expr) []plan.Expr {
	var classes plan.Classes
	for _, e := range known {
		classes.Learn(e)
	}
	return plan.Keep(conds, func(e plan.Expr) bool {
		a, b, ok := plan.ColumnEquality(e)
		return !ok || !slices.Contains(classes.Of(a), b)
	})
}
