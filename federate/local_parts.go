package federate

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"fedproxy/engine"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// partsAtOnce returns for how many parts side by side a division aims.
func (l *localRun) partsAtOnce() int {
	return max(min(l.query.Threads(), int(l.query.MaxGrant()/spillingGrant)), 1)
}

// dividedOperator is an operator with the parts of each of its inputs, which have been divided depth times.
type dividedOperator struct {
	plan.Relation
	inputs [][]*divisionPart
	depth  int
	// over returns the operator for one part of each.
	over func(parts []plan.Node) plan.Node
	// reduce, if set, returns what is computed of a part's rows and given out in their place.
	reduce func(plan.Node) plan.Relation
}

// solve runs as many parts at once as the query's threads and its largest grant allow.
func (d *dividedOperator) solve(l *localRun, out sink) error {
	running, ctx := errgroup.WithContext(l.ctx)
	room, out := semaphore.NewWeighted(l.query.MaxGrant()), oneAtOnce(out)
	for number := range d.inputs[0] {
		parts := plan.Map(d.inputs, func(all []*divisionPart) *divisionPart { return all[number] })
		if plan.All(parts, func(p *divisionPart) bool { return !p.hasRows() && !p.always }) {
			continue
		}
		part := d.Over(d.over(plan.Map(parts, func(p *divisionPart) plan.Node { return p.node })))
		whole := part
		if d.reduce != nil {
			whole = d.reduce(part.Node)
		}
		share := l.shareOf(engine.NeedsOf(whole.Node))
		if room.Acquire(ctx, share) != nil {
			running.Go(func() error { return context.Cause(ctx) })
			break
		}
		running.Go(func() error {
			defer room.Release(share)
			return pgerr.Guard(func() error { return d.solvePart(l.fork(ctx), part, parts, out) })
		})
	}
	return running.Wait()
}

// shareOf returns how much of the largest grant a part stands for, by its memory or by its threads.
func (l *localRun) shareOf(needs engine.Needs) int64 {
	most, threads := l.query.MaxGrant(), l.threadsForPart(needs)
	return min(max(l.estimatedAsk(needs, threads).want, most/int64(l.query.Threads())*int64(threads)), most)
}

func oneAtOnce(out sink) sink {
	var mu sync.Mutex
	return func(b *batch.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		return out(b)
	}
}

// solvePart runs the operator over one part of each input. It frees them, and ends the run.
func (d *dividedOperator) solvePart(l *localRun, r plan.Relation, parts []*divisionPart, out sink) (err error) {
	for _, p := range parts {
		l.closers = append(l.closers, p.buffer.Close)
	}
	defer func() { err = errors.Join(err, l.close()) }()
	solve := func(out sink) error {
		if plan.All(parts, func(p *divisionPart) bool { return !p.mixed }) {
			return l.solveOneKey(r, out)
		}
		return l.solve(r, d.depth, out)
	}
	if d.reduce == nil {
		return solve(out)
	}
	return l.wholeOr(r.Node, d.reduce(r.Node), out, func() error {
		rows, err := l.spool(r, solve)
		if err != nil {
			return err
		}
		return l.runInto(d.reduce(rows), out)
	})
}

// solveOneKey runs the operator over rows that no key tells apart.
func (l *localRun) solveOneKey(r plan.Relation, out sink) error {
	switch n := r.Node.(type) {
	case *plan.Aggregate:
		return l.wholeOr(n, r, out, func() error { return l.oneGroup(n, r.Cols, out) })
	case *plan.Join:
		if n.Kind != plan.FullJoin {
			return l.wholeOr(n, r, out, func() error { return l.joinInStretches(n, r.Cols, out) })
		}
	case *plan.Window:
		if walksPartition(n) {
			return l.wholeOr(n, r, out, func() error {
				produce, err := l.onePartition(n, r.Cols)
				if err != nil {
					return err
				}
				return produce(l, out)
			})
		}
	}
	return l.tryWhole(r, out)
}

// joinInStretches joins one stretch of the left rows at a time, which the engine then holds in place of the right ones.
func (l *localRun) joinInStretches(n *plan.Join, cols []*plan.Column, out sink) error {
	return l.eachStretch(plan.Whole(n.Left), nil, func(stretch plan.Node) error {
		// The engine might not read a stretch to its end.
		left, err := l.spoolPlan(plan.Whole(stretch))
		if err != nil {
			return err
		}
		return l.tryWhole(plan.Relation{Node: n.WithInputs([]plan.Node{left, n.Right}), Cols: cols}, out)
	})
}
