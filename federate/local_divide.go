package federate

import (
	"hash/maphash"
	"math"
	"slices"

	"fedproxy/engine"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

const (
	// forcedParts is enough to really divide, and unknownParts the least for an operator whose estimate was wrong.
	forcedParts  = 2
	unknownParts = 8
	// partRoom is the grant for each byte that a part holds, with a margin for the plan around it and for uneven parts.
	partRoom = 3.5
	// maxDivisions bounds how often a part is divided again.
	maxDivisions = 8
)

// isDivisible reports whether n's rows are those that it gives for each part of its inputs.
func isDivisible(n plan.Node) bool {
	// Each part would evaluate the subquery anew.
	if slices.ContainsFunc(plan.Subqueries(n), func(s *plan.Subquery) bool { return plan.HasVolatile(s.Relation.Node) }) {
		return false
	}
	switch n := n.(type) {
	case *plan.Aggregate:
		return true
	case *plan.SetOp:
		return n.Kind != plan.UnionAll
	case *plan.Join:
		// Without keys it runs in stretches.
		return !n.Lateral && (n.Kind != plan.FullJoin || len(divisionKeys(n)[0]) > 0)
	case *plan.Window:
		return len(divisionKeys(n)[0]) > 0 || walksPartition(n)
	}
	return largestTie(n) != nil
}

// divisionKeys returns for each input of a divisible n, or its tie, the values that rows must share to affect each other.
func divisionKeys(n plan.Node) [][]plan.Expr {
	switch n := n.(type) {
	case *plan.Aggregate:
		return [][]plan.Expr{plan.Map(n.Groups, func(g plan.Assignment) plan.Expr { return g.Expr })}
	case *plan.SetOp:
		return plan.Map(n.Branches, func(r plan.Relation) []plan.Expr { return plan.AsExprs(r.Cols) })
	case *plan.Window:
		return [][]plan.Expr{plan.Keep(n.Calls[0].Partition, func(e plan.Expr) bool {
			return plan.IsCopyable(e) && plan.All(n.Calls, func(c plan.WindowCall) bool { return plan.IndexOf(c.Partition, e) >= 0 })
		})}
	case *plan.Join:
		// A join might never evaluate a key that fails. But one that hashes it does, as PostgreSQL's would for inputs this large.
		if keys := equatedKeys(n, false); len(keys[0]) > 0 {
			return keys
		}
		return equatedKeys(n, true)
	}
	tie := largestTie(n)
	return [][]plan.Expr{tie.outer, tie.inner}
}

// equatedKeys returns the two sides of n's equalities, but those that can fail only if asked.
func equatedKeys(n *plan.Join, failing bool) [][]plan.Expr {
	keys := make([][]plan.Expr, 2)
	left, right := plan.SetOf(n.Left.Columns()), plan.SetOf(n.Right.Columns())
	for _, cond := range plan.Conjuncts(n.On) {
		equal, ok := cond.(*plan.Compare)
		if !ok || equal.Op != plan.Eq && equal.Op != plan.NotDistinct || !plan.IsCopyable(equal) || !failing && plan.CanFail(equal) {
			continue
		}
		for _, pair := range [][2]plan.Expr{{equal.Left, equal.Right}, {equal.Right, equal.Left}} {
			if left.HasAll(plan.References(pair[0])) && right.HasAll(plan.References(pair[1])) {
				keys[0], keys[1] = append(keys[0], pair[0]), append(keys[1], pair[1])
				break
			}
		}
	}
	return keys
}

// solve sends the rows of one operator, over inputs that can be read again, to out. It has been divided depth times.
func (l *localRun) solve(r plan.Relation, depth int, out sink) error {
	if !isDivisible(r.Node) || depth >= maxDivisions {
		return l.tryWhole(r, out)
	}
	return l.wholeOr(r.Node, r, out, func() error {
		produce, err := l.divide(r, depth)
		if err != nil {
			return err
		}
		return produce(l, out)
	})
}

// wholeOr runs r in one go, or calls otherwise if its operator is too large or turns out to be.
func (l *localRun) wholeOr(operator plan.Node, r plan.Relation, out sink, otherwise func() error) error {
	if !l.isTooLarge(engine.NeedsOfOne(operator)) {
		if err := l.tryWhole(r, out); !lacksMemory(err) {
			return err
		}
	}
	return otherwise()
}

// divide spools the operator's inputs in the form in which the producer can run it bit by bit.
func (l *localRun) divide(r plan.Relation, depth int) (producer, error) {
	if hasKeyedParts(r.Node) {
		divided, err := l.divideByKeys(r, depth)
		return divided.solve, err
	}
	if aggregate, ok := r.Node.(*plan.Aggregate); ok {
		return l.eachGroupingSet(withPlainGroups(aggregate), r.Cols)
	}
	return l.onePartition(r.Node.(*plan.Window), r.Cols)
}

// hasKeyedParts reports whether a divisible operator is one for divideByKeys.
func hasKeyedParts(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return n.Sets == nil
	case *plan.Window:
		return len(divisionKeys(n)[0]) > 0
	}
	return true
}

// divideByKeys spools the operator's inputs in parts.
func (l *localRun) divideByKeys(r plan.Relation, depth int) (_ *dividedOperator, err error) {
	if aggregate, ok := r.Node.(*plan.Aggregate); ok {
		r.Node = withPlainGroups(aggregate)
	}
	read := plan.SetOf(plan.Reads(r.Node))
	read.Add(r.Cols...)
	keys, count, seed := divisionKeys(r.Node), l.partsFor(r.Node, depth), maphash.MakeSeed()
	inputs, tie := r.Node.Inputs(), largestTie(r.Node)
	if tie != nil {
		inputs = append(inputs, tie.rows)
		read.Add(tie.rows.Columns()...)
	}
	d := &dividedOperator{Relation: r, depth: depth + 1, inputs: make([][]*divisionPart, len(keys)), over: r.Node.WithInputs}
	for i, input := range inputs {
		if d.inputs[i], err = l.divideRows(input, read, keys[i], count, seed); err != nil {
			return nil, err
		}
	}
	if tie != nil {
		d.over = tie.over(r.Node, d.inputs[1])
	}
	return d, nil
}

func (l *localRun) partsFor(n plan.Node, depth int) int {
	switch needs := engine.NeedsOfOne(n); {
	case l.isTooLarge(needs):
		// There may be a group for each row, and a spare part costs far less than one that spills.
		if aggregate, ok := n.(*plan.Aggregate); ok {
			needs.Held = max(needs.Held, needs.Pinned+engine.HeldBytes(aggregate.Input))
		}
		enough := max(2*needs.Pinned/maxPinnedShare, partRoom*needs.Held) / float64(l.query.MaxGrant())
		return int(min(math.Ceil(enough*float64(l.partsAtOnce())), float64(l.fanOut())))
	case l.mode() == workload.SpillForce && depth == 0:
		return forcedParts
	default:
		read := plan.Sum(plan.Find[*plan.Fetched](n), func(f *plan.Fetched) float64 { return float64(l.inputs[f.Fragment].bytes) })
		return min(max(int(partRoom*read)*l.partsAtOnce()/int(l.query.MaxGrant()), unknownParts), l.fanOut())
	}
}
