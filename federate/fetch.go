package federate

import (
	"context"
	"slices"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// fetch starts a fragment at its source, into a buffer that takes all its rows.
// With a lead, it counts as arrived after that many bytes, and the rest streams into its reader.
func (x *execution) fetch(f *fragment, lead int64) {
	x.running = append(x.running, f)
	if x.rehearsal {
		return
	}
	snapshot, release := x.snapshots.open[f.source], func() {}
	if lead > 0 {
		release = x.pipe(f, lead)
	} else {
		f.buffer = x.executor.Spool.NewBuffer(f.relation.Types())
	}
	// Where fetches take turns on one connection, the cheap ones that were started first must also run first.
	turn, opened := x.lastOpened[f.source], make(chan struct{})
	x.lastOpened[f.source] = opened
	var once sync.Once
	report := func(rows float64, err error) {
		once.Do(func() {
			select {
			case x.outcomes <- outcome{f, rows, err}:
			case <-x.ctx.Done():
			}
		})
	}
	x.fetchers.Go(func() {
		err := f.fill(x.ctx, func() (batch.Stream, error) {
			defer close(opened)
			if turn != nil {
				<-turn
			}
			return f.open(x.ctx, snapshot)
		}, func() {
			if lead > 0 && f.buffer.Bytes() >= lead {
				report(max(f.estimate, float64(f.buffer.Rows())), nil)
			}
		})
		release()
		report(float64(f.buffer.Rows()), err)
	})
}

// awaitOne waits until some running fragment has arrived.
func (x *execution) awaitOne() error {
	if len(x.running) == 0 {
		return nil
	}
	if x.rehearsal {
		for _, f := range x.running {
			f.arrived = true
		}
		x.running = nil
		return nil
	}
	select {
	case o := <-x.outcomes:
		return x.receive(o)
	case <-x.ctx.Done():
		return context.Cause(x.ctx)
	}
}

// receive takes in a fetch's outcome, and those of any others that have ended meanwhile.
func (x *execution) receive(o outcome) error {
	for more := true; more; {
		if o.err != nil {
			return o.err
		}
		o.fragment.arrive(o.rows)
		x.running = slices.DeleteFunc(x.running, func(f *fragment) bool { return f == o.fragment })
		select {
		case o = <-x.outcomes:
		default:
			more = false
		}
	}
	return x.own.closeUnless(x.stillReads)
}

func (x *execution) stillReads(source string) bool {
	return slices.ContainsFunc(x.fragments, func(f *fragment) bool { return f.mayRead(source) }) ||
		plan.Contains(x.remaining.Node, func(n plan.Node) bool {
			scan, ok := n.(*plan.Scan)
			return ok && scan.Table.Source == source
		})
}

// isRead reports whether the remaining plan reads the fragment. An empty join partner can make it needless.
func (x *execution) isRead(f *fragment) bool {
	return slices.ContainsFunc(plan.Find[*plan.Fetched](x.remaining.Node), func(n *plan.Fetched) bool {
		return x.fragments[n.Fragment] == f
	})
}

// awaitAll waits for the running fragments that pass the test.
func (x *execution) awaitAll(test func(*fragment) bool) error {
	for slices.ContainsFunc(x.running, test) {
		if err := x.awaitOne(); err != nil {
			return err
		}
	}
	return nil
}
