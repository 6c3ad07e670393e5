package federate

import (
	"context"
	"slices"
	"sync/atomic"

	"fedproxy/connectors"
	"fedproxy/engine"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// streamable returns the fragments from first on that the engine reads just once,
// if they are the last. They need not be held whole.
func (x *execution) streamable(first int) (found []*fragment) {
	if hasTables(x.remaining.Node) {
		return nil
	}
	var search func(n plan.Node)
	search = func(n plan.Node) {
		inputs := n.Inputs()
		switch n := n.(type) {
		case *plan.Fetched:
			if n.Fragment >= first {
				found = append(found, x.fragments[n.Fragment])
			}
		case *plan.Recursive:
			inputs = nil
		case *plan.Join:
			if n.Lateral {
				inputs = inputs[:1]
			}
		}
		for _, input := range inputs {
			search(input)
		}
	}
	search(x.remaining.Node)
	return found
}

// stream starts the largest of them, which runs only a little ahead of its reader.
func (x *execution) stream(f *fragment) error {
	// Held back, it must not keep another fetch from the source's connection.
	if err := x.awaitAll(func(other *fragment) bool { return other.source == f.source }); err != nil || x.rehearsal {
		return err
	}
	snapshot := x.snapshots.open[f.source]
	release := x.pipe(f, 0)
	// The engine picks the sides of its joins by size, so a small result's actual size is worth waiting for.
	size, measured := make(chan int, 1), plan.Contains(x.remaining.Node, plan.IsNode[*plan.Join])
	x.fetchers.Go(func() {
		// The buffer's reader gets any error.
		_ = f.fill(x.ctx, func() (batch.Stream, error) {
			defer close(size)
			stream, err := f.open(x.ctx, snapshot)
			if err == nil && measured {
				var rows int
				stream, rows = readHead(stream)
				size <- rows
			}
			return stream, err
		}, func() {})
		release()
	})
	if err := x.awaitAll(x.isRead); err != nil || !measured {
		return err
	}
	// A fetch that could not start gives no size. Taken for empty it would never be read, nor would its error.
	if rows, started := <-size; started && rows >= 0 {
		f.arrive(float64(rows))
	} else {
		f.arrive(max(f.estimate, headRows))
	}
	return nil
}

// leadOf returns how many bytes of another are spooled before it streams too, or 0 for all. Its
// actual size is worth waiting for only until it is sure to be divided, which spools it anew.
func (x *execution) leadOf(f *fragment) int64 {
	query := workload.QueryOf(x.ctx)
	if x.rehearsal || query == nil || query.SpillMode() != workload.SpillAuto || query.RunsAgain() {
		return 0
	}
	// Held back, it would keep the other fetch from the source's connection.
	if _, free := x.snapshots.open[f.source].(connectors.Connectionless); !free && x.sharesSource(f) {
		return 0
	}
	lead := spillReach(query.MaxGrant())
	if engine.HeldBytes(&plan.Fetched{Cols: f.relation.Cols, Stats: f.stats}) <= lead {
		return 0
	}
	if leading.Add(1) > 1+query.MaxGrant()/grantPerLead {
		leading.Add(-1)
		return 0
	}
	context.AfterFunc(x.ctx, func() { leading.Add(-1) })
	return int64(lead)
}

// leading counts the process's fetches with a lead. Each keeps rows and pages outside the budget while it is held back.
var leading atomic.Int64

const grantPerLead = 256 << 20

func (x *execution) sharesSource(f *fragment) bool {
	return slices.ContainsFunc(x.fragments, func(other *fragment) bool { return other != f && other.mayRead(f.source) })
}

// pipe readies f to be held back by its reader after a lead. Its fetch calls release when it has ended.
func (x *execution) pipe(f *fragment, lead int64) (release func()) {
	f.buffer, f.piped = x.executor.Spool.NewPipe(f.relation.Types()).WithLead(lead), true
	x.onUnbound(f.buffer.Unbound)
	own := x.own.open[f.source]
	if own == nil || x.sharesSource(f) {
		return func() {}
	}
	// Only this fetch still needs the snapshot.
	delete(x.own.open, f.source)
	return func() { _ = own.Close() }
}
