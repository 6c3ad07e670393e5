package federate

import (
	"slices"

	"fedproxy/rewrite"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// reduceInParts runs the first half of an aggregate or a top-N with each part of a divided operator
// below it, whose rows then never leave the engine. It returns the second half, or nil if that would save little.
func (l *localRun) reduceInParts(n plan.Node, read plan.ColumnSet) (plan.Node, error) {
	input := reducedInput(n)
	if !l.mustDivide(input) || !isDivisible(input) || !hasKeyedParts(input) {
		return nil, nil
	}
	first, second := halvesOf(n, read)
	if second == nil {
		return nil, nil
	}
	sizes := plan.NewEstimator(first.Node)
	if l.mode() != workload.SpillForce && sizes.Rows(first.Node)*float64(minMergedRows*l.partsFor(input, 0)) > sizes.Rows(input) {
		return nil, nil
	}
	used := plan.SetOf(first.Cols)
	for above := first.Node; above != input; above = above.Inputs()[0] {
		used.Add(plan.Reads(above)...)
	}
	divided, err := l.divideByKeys(plan.Relation{Node: input, Cols: used.Keep(plan.EachOnce(input.Columns()))}, 0)
	if err != nil {
		return nil, err
	}
	divided.reduce = func(part plan.Node) plan.Relation {
		return first.Over(plan.Replace(first.Node, map[plan.Node]plan.Node{input: part}))
	}
	rows, err := l.spool(first, func(out sink) error { return divided.solve(l, out) })
	if err != nil {
		return nil, err
	}
	return second(rows), nil
}

// reducedInput returns the next operator below an aggregate or a top-N that may hold rows, or nil.
func reducedInput(n plan.Node) plan.Node {
	if sort := topOf(n); sort != nil {
		n = sort
	} else if !plan.IsNode[*plan.Aggregate](n) {
		return nil
	}
	if len(plan.Subqueries(n)) > 0 {
		return nil
	}
	for {
		if n = n.Inputs()[0]; len(plan.Subqueries(n)) > 0 || !plan.IsNode[*plan.Filter](n) && !plan.IsNode[*plan.Project](n) {
			return n
		}
	}
}

// halvesOf splits n, of which some columns are read. second is nil if it cannot be split.
func halvesOf(n plan.Node, read plan.ColumnSet) (first plan.Relation, second func(plan.Node) plan.Node) {
	if aggregate, ok := n.(*plan.Aggregate); ok {
		// What is left in the first half then cannot fail.
		aggregate = withPlainArguments(withPlainGroups(aggregate))
		halves, ok := rewrite.HalveAll(aggregate)
		if !ok || len(halves.Partial.Columns()) == 0 {
			return first, nil
		}
		return plan.Whole(halves.Partial.WithInputs(aggregate.Inputs())), halves.Final
	}
	sort := topOf(n)
	if !plan.All(plan.Exprs(sort), plan.IsCopyable) {
		return first, nil
	}
	count, offset, _ := n.(*plan.Limit).Bounds()
	cols := plan.EachOnce(slices.Concat(read.Keep(sort.Columns()), plan.Reads(sort)))
	return plan.Relation{Node: plan.NewLimit(sort, count+offset), Cols: cols}, func(rows plan.Node) plan.Node {
		return n.WithInputs([]plan.Node{sort.WithInputs([]plan.Node{rows})})
	}
}
