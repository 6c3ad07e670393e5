package federate

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"fedproxy/engine"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// piece computes an operator by itself, and returns a node that reads the
// relation's columns from the spool. It returns nil to leave the operator in its plan.
type piece func(r plan.Relation) (plan.Node, error)

// replacing offers compute the highest operators of r that can run by themselves.
func (l *localRun) replacing(r plan.Relation, compute piece) (plan.Relation, error) {
	w := pieceFinder{run: l, compute: compute}
	node := w.replace(r.Node, plan.SetOf(r.Cols), false)
	if w.err == nil && (l.spoolsAll > 0 || plan.Contains(node, engine.Holds)) {
		w.err = l.undefer(node)
	}
	return r.Over(node), w.err
}

type pieceFinder struct {
	run     *localRun
	compute piece
	err     error
}

// replace is given the columns that are read above n, and whether n may be evaluated more than once.
func (w *pieceFinder) replace(n plan.Node, read plan.ColumnSet, repeated bool) plan.Node {
	if w.err != nil {
		return n
	}
	// In a projection, a subquery can be divided by its own keys.
	if aggregate, ok := n.(*plan.Aggregate); ok && len(plan.Subqueries(n)) > 0 {
		n = withPlainArguments(withPlainGroups(aggregate))
	}
	isPiece := func() bool { return standsAlone(n) && (!repeated || !plan.HasVolatile(n)) }
	if reducedInput(n) != nil && isPiece() {
		rest, err := w.run.reduceInParts(n, read)
		if w.err = err; rest != nil || err != nil {
			return w.replace(cmp.Or(rest, n), read, repeated)
		}
	}
	if sort := topOf(n); sort != nil {
		return n.WithInputs([]plan.Node{w.replaceBelow(sort, read, repeated)})
	}
	if engine.Holds(n) && isPiece() {
		var computed plan.Node
		if with, ok := n.(*plan.With); ok {
			if computed, w.err = w.run.spoolCTE(with); w.err == nil {
				return w.replace(computed, read, repeated)
			}
		} else {
			computed, w.err = w.compute(plan.Relation{Node: n, Cols: read.Keep(plan.EachOnce(n.Columns()))})
		}
		if w.err != nil {
			return n
		}
		if computed != nil {
			return computed
		}
	}
	return w.replaceBelow(n, read, repeated)
}

func (w *pieceFinder) replaceBelow(n plan.Node, read plan.ColumnSet, repeated bool) plan.Node {
	read = maps.Clone(read)
	read.Add(plan.Reads(n)...)
	join, isJoin := n.(*plan.Join)
	repeated = repeated || isJoin && join.Lateral || plan.IsNode[*plan.Recursive](n)
	n = plan.MapInputs(n, func(input plan.Node) plan.Node { return w.replace(input, read, repeated) })
	return plan.MapSubqueries(n, func(s *plan.Subquery) plan.Relation {
		return s.Relation.Over(w.replace(s.Relation.Node, plan.SetOf(s.Relation.Cols), true))
	})
}

// topOf returns the sort of which n keeps just a few rows, as the engine does in little memory, or nil.
func topOf(n plan.Node) plan.Node {
	const fewTopRows = 5000
	limit, ok := n.(*plan.Limit)
	if !ok || !plan.IsNode[*plan.Sort](limit.Input) {
		return nil
	}
	if count, offset, known := limit.Bounds(); !known || count < 0 || count > fewTopRows-offset {
		return nil
	}
	return limit.Input
}

// standsAlone reports whether n can run to its end without the plan around it. A recursion may have no end but a LIMIT above it.
func standsAlone(n plan.Node) bool {
	return isClosed(n) && !plan.Contains(n, plan.IsNode[*plan.Recursive])
}

func (l *localRun) spoolCTE(n *plan.With) (plan.Node, error) {
	rows, err := l.spoolPlan(plan.Relation{Node: n.Def.Node, Cols: plan.EachOnce(n.Def.Cols)})
	if err != nil {
		return nil, err
	}
	return plan.ReplaceReaders(n.CTE, n.Body, func(ref *plan.CTERef) plan.Node {
		return plan.Renamed(plan.Clone(n.Def.Over(rows)), ref.Cols)
	}), nil
}

// divideAtOnce is the piece for operators that are not even tried whole.
func (l *localRun) divideAtOnce(r plan.Relation) (plan.Node, error) {
	if !l.mustDivide(r.Node) {
		return nil, nil
	}
	if sort, ok := r.Node.(*plan.Sort); ok {
		return l.sortInRuns(sort, r.Cols)
	}
	if !isDivisible(r.Node) {
		return nil, nil
	}
	produce, err := l.divide(r, 0)
	if err != nil {
		return nil, err
	}
	return l.deferred(r, produce), nil
}

// mustDivide reports whether n is too large, or is forced to spill and can do so without a new way to fail.
func (l *localRun) mustDivide(n plan.Node) bool {
	join, isJoin := n.(*plan.Join)
	return l.mode() == workload.SpillForce && (!isJoin || len(equatedKeys(join, false)[0]) > 0) || l.isTooLarge(engine.NeedsOfOne(n))
}

// oneAtATime is the piece that leaves each operator all the memory.
func (l *localRun) oneAtATime(r plan.Relation) (plan.Node, error) {
	if sort, ok := r.Node.(*plan.Sort); ok {
		return l.sortInRuns(sort, r.Cols)
	}
	if divided, err := l.divideAtOnce(r); divided != nil || err != nil {
		return divided, err
	}
	if len(plan.Subqueries(r.Node)) > 0 && !isDivisible(r.Node) {
		return nil, nil
	}
	w := pieceFinder{run: l, compute: l.oneAtATime}
	if r.Node = w.replaceBelow(r.Node, plan.SetOf(r.Cols), false); w.err != nil {
		return nil, w.err
	}
	if err := l.undefer(r.Node); err != nil {
		return nil, err
	}
	return l.deferred(r, func(l *localRun, out sink) error { return l.solve(r, 0, out) }), nil
}

// threadsForPart gives a short part one thread. A second would spin while it waits for the first.
func (l *localRun) threadsForPart(needs engine.Needs) int {
	const threadWork = 2_000_000
	return int(min(1+needs.Work/threadWork, float64(l.query.Threads())))
}

// inLargestGrant runs a plan that was cut to fit that grant.
func (l *localRun) inLargestGrant(r plan.Relation, out sink) error {
	most, needs := l.query.MaxGrant(), engine.NeedsOf(r.Node)
	// There is no other attempt for which to hold rows back.
	needs.Pinned = 0
	stream, err := l.alone(r, needs, ask{want: most, least: most, threads: l.threadsForPart(needs)})
	if err != nil {
		return err
	}
	return batch.Each(stream, out)
}

// tryWhole sends r's rows to out. If its error lacksMemory, it has sent none.
func (l *localRun) tryWhole(r plan.Relation, out sink) error {
	needs := engine.NeedsOf(r.Node)
	stream, err := l.whole(r, needs, l.threadsForPart(needs))
	if err != nil {
		return err
	}
	if err := batch.Each(stream, out); err != nil {
		return errors.Join(err, errTooLate)
	}
	return nil
}

func (l *localRun) runInto(r plan.Relation, out sink) error {
	stream, err := l.run(r)
	if err != nil {
		return err
	}
	return batch.Each(stream, out)
}

func (l *localRun) spoolPlan(r plan.Relation) (*plan.Fetched, error) {
	return l.spool(r, func(out sink) error { return l.runInto(r, out) })
}

// spool returns a node that reads the rows of r, which produce computes.
func (l *localRun) spool(r plan.Relation, produce func(sink) error) (*plan.Fetched, error) {
	buffer := l.newBuffer(r)
	if err := produce(l.appendTo(buffer)); err != nil {
		return nil, err
	}
	return l.register(r.Cols, plan.NewEstimator(r.Node).Describe(r), buffer)
}

// register makes an input of a buffer that has been given all its rows, which were expected to be as estimated.
func (l *localRun) register(cols []*plan.Column, estimated *plan.Statistics, buffer *spool.Buffer) (*plan.Fetched, error) {
	buffer.Finish(nil)
	stats := withRows(estimated, buffer.Rows())
	in, err := l.inputOf(buffer, stats)
	return l.addInput(cols, stats, in), err
}

func withRows(estimated *plan.Statistics, rows int64) *plan.Statistics {
	f := fragment{stats: &plan.Statistics{Rows: estimated.Rows, Columns: slices.Clone(estimated.Columns)}}
	f.arrive(float64(rows))
	return f.stats
}

func (l *localRun) addInput(cols []*plan.Column, stats *plan.Statistics, in localInput) *plan.Fetched {
	l.inputs = append(l.inputs, in)
	return &plan.Fetched{Fragment: len(l.inputs) - 1, Cols: cols, Stats: stats}
}
