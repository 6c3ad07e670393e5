package engine

import (
	"slices"

	"fedproxy/sql/emit"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
)

// Needs estimates what a plan takes in the engine. Sizes are in bytes.
type Needs struct {
	// Operators counts the nodes that hold rows.
	Operators int
	// Held is what they hold if nothing spills.
	Held float64
	// Pinned is the part of Held that cannot spill, and InGo the part of that on Go's heap.
	Pinned, InGo float64
	// Work sums the rows of all nodes, and Result is those of the last.
	Work, Result float64
}

// rowOverhead is what a row costs in a hash table or a sort beside its values.
const rowOverhead = 40

// mergeRows is how many rows a thread holds while it merges a sort's runs.
const mergeRows = 122_880

// Holds reports whether n itself keeps more than a few rows in memory.
func Holds(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join, *plan.Sort, *plan.Window, *plan.With, *plan.Recursive:
		return true
	case *plan.SetOp:
		return n.Kind != plan.UnionAll
	case *plan.Aggregate:
		if len(n.Groups) > 0 || slices.ContainsFunc(n.Calls, keepsRows) {
			return true
		}
	}
	return len(plan.Subqueries(n)) > 0
}

func keepsRows(c plan.AggregateCall) bool {
	return c.Distinct || len(c.OrderBy) > 0 || grows(emit.StateOf(c))
}

func grows(state emit.AggregateState) bool {
	return state == emit.GrowingState || state == emit.GrowingGoState
}

// NeedsOf estimates a whole plan.
func NeedsOf(root plan.Node) Needs {
	w := weigher{Estimator: plan.NewEstimator(root), topRows: map[plan.Node]float64{}}
	plan.Walk(root, w.add)
	w.Result = w.Rows(root)
	return w.Needs
}

// NeedsOfOne estimates n itself, without its inputs.
func NeedsOfOne(n plan.Node) Needs {
	w := weigher{Estimator: plan.NewEstimator(n), topRows: map[plan.Node]float64{}}
	w.add(n)
	return w.Needs
}

// HeldBytes estimates n's rows in a hash table.
func HeldBytes(n plan.Node) float64 { return (&weigher{Estimator: plan.NewEstimator(n)}).bytes(n) }

type weigher struct {
	*plan.Estimator
	Needs
	// topRows has the sorts that lie under a limit, with the rows that they keep.
	topRows map[plan.Node]float64
}

func (w *weigher) add(n plan.Node) {
	w.Work += w.Rows(n)
	if limit, ok := n.(*plan.Limit); ok {
		if count, offset, known := limit.Bounds(); known && count >= 0 {
			w.topRows[limit.Input] = float64(count) + float64(offset)
		}
	}
	if !Holds(n) {
		return
	}
	w.Operators++
	switch n := n.(type) {
	case *plan.Join:
		w.Held += min(w.bytes(n.Left), w.bytes(n.Right))
	case *plan.Aggregate:
		w.Held += w.bytes(n)
		for _, c := range n.Calls {
			w.addCall(c, n.Input, w.Rows(n))
		}
	case *plan.Window:
		w.Held += 2 * w.bytes(n)
		for _, c := range n.Calls {
			if c.Func.Kind == functions.KindAggregate {
				w.addCall(plan.AggregateCall{Col: c.Col, Func: c.Func, Args: c.Args}, n.Input, w.Distinct(n.Input, c.Partition...))
			}
		}
	case *plan.Sort:
		rows, width := w.Rows(n), w.width(slices.Concat(n.Columns(), plan.References(plan.KeyExprs(n.Keys)...)), n)+rowOverhead
		if top, ok := w.topRows[n]; ok {
			rows = min(rows, top)
		}
		w.Held, w.Pinned = w.Held+rows*width, w.Pinned+min(rows, mergeRows)*width
	case *plan.With:
		w.Held += w.bytes(n.Def.Node)
	case *plan.SetOp:
		w.Held += plan.Sum(n.Inputs(), w.bytes)
	case *plan.Recursive:
		w.Held += w.bytes(n)
	}
	for _, s := range plan.Subqueries(n) {
		w.Held += max(w.bytes(s.Relation.Node), w.decorrelated(n, s))
	}
}

// decorrelated is what the join holds that the engine makes of a correlated subquery of n.
func (w *weigher) decorrelated(n plan.Node, s *plan.Subquery) float64 {
	if len(plan.FreeColumns(s.Relation.Node)) == 0 {
		return 0
	}
	inner := plan.Sum(plan.Find[*plan.Fetched](s.Relation.Node), func(f *plan.Fetched) float64 { return w.bytes(f) })
	return 2 * min(plan.Sum(n.Inputs(), w.bytes), inner)
}

func (w *weigher) addCall(c plan.AggregateCall, input plan.Node, groups float64) {
	rows := w.Rows(input)
	args := slices.Concat(c.Args, plan.KeyExprs(c.OrderBy))
	width := w.width(plan.References(args...), input)
	if c.Distinct || len(c.OrderBy) > 0 {
		w.Held += rows * (width + rowOverhead)
	}
	var pinned, inGo float64
	switch emit.StateOf(c) {
	case emit.FixedState:
	case emit.StringState:
		pinned = groups * width
	case emit.GrowingState:
		pinned = 2 * rows * width
	case emit.GoState:
		inGo = groups * AccumulatorBytes
	case emit.GrowingGoState:
		inGo = groups*AccumulatorBytes + rows*(width+functions.ValueBytes)
	}
	w.Held, w.Pinned, w.InGo = w.Held+pinned+inGo, w.Pinned+pinned+inGo, w.InGo+inGo
}

func (w *weigher) bytes(n plan.Node) float64 {
	return w.Rows(n) * (w.width(n.Columns(), n) + rowOverhead)
}

func (w *weigher) width(cols []*plan.Column, n plan.Node) float64 {
	return plan.Sum(cols, func(col *plan.Column) float64 {
		if col.Type.Layout().Width() > 0 {
			return w.Width(col, n)
		}
		return w.Width(col, n) + float64(stringHeaderBytes)
	})
}
