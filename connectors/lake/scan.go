package lake

import (
	"context"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// batchesAhead is how far a part is read before its turn has come.
const batchesAhead = 16

// readAhead is the memory for all the parts that are being read in the process.
var readAhead = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(share(4, 1<<30)) })

// scanner reads a table for one request. It is safe for concurrent use.
type scanner struct {
	store *store
	table *table
	// outputs are the result's columns, which it has in types.
	outputs  []*column
	types    []types.Type
	mayMatch func(zoneOf) bool
	filters  []rowFilter
}

// newScanner returns the scanner of whole columns.
func newScanner(st *store, t *table, outputs []*column) *scanner {
	return &scanner{
		store: st, table: t, outputs: outputs, types: plan.Map(outputs, func(c *column) types.Type { return c.Type }),
		mayMatch: func(zoneOf) bool { return true },
	}
}

// part is a piece of a file that one goroutine reads.
type part struct {
	key, kind string
	// bytes estimates the memory that it takes meanwhile.
	bytes int64
	read  func(context.Context, yielder) error
}

// running is a part that has been started. A failure cancels the stream before batches is closed.
type running struct {
	batches chan *batch.Batch
	held    int64
}

// scanStream gives the batches of parts in order, while the next few are being read.
type scanStream struct {
	*scanner
	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers sync.WaitGroup
	// started has the parts in order, and finished a token for each that has been given out whole.
	started  chan running
	finished chan struct{}
	// active counts the started parts whose token the dispatcher has not taken.
	active  int
	current running
}

func (s *scanner) start(ctx context.Context, files []*dataFile) batch.Stream {
	width := s.store.parallel
	stream := &scanStream{scanner: s, started: make(chan running, width), finished: make(chan struct{}, width)}
	stream.ctx, stream.cancel = context.WithCancelCause(ctx)
	stream.workers.Go(func() {
		defer close(stream.started)
		if err := inOrder(stream.ctx, width, indexes(files), func(ctx context.Context, i int) ([]part, error) {
			// Letting go of a file frees the deletes that only it needs.
			f := files[i]
			files[i] = nil
			return s.table.open(ctx, s, f)
		}, stream.dispatch); err != nil {
			stream.cancel(err)
		}
	})
	return stream
}

func indexes[T any](items []T) []int {
	all := make([]int, len(items))
	for i := range all {
		all[i] = i
	}
	return all
}

// dispatch starts parts as room comes free. A scan's only part starts without, so no scan waits for another, but then reads little ahead.
func (s *scanStream) dispatch(parts []part) (more bool, err error) {
	for _, p := range parts {
		r := running{make(chan *batch.Batch, batchesAhead), p.bytes}
		for s.active > 0 && (s.active == s.store.parallel || !readAhead().TryAcquire(r.held)) {
			select {
			case <-s.finished:
				s.active--
			case <-s.ctx.Done():
				return false, nil
			}
		}
		if s.active++; s.active == 1 && !readAhead().TryAcquire(r.held) {
			r = running{batches: make(chan *batch.Batch, 1)}
		}
		s.started <- r
		s.workers.Go(func() { s.read(p, r.batches) })
	}
	return true, nil
}

func (s *scanStream) read(p part, batches chan<- *batch.Batch) {
	defer close(batches)
	yield := func(b *batch.Batch) error {
		select {
		case batches <- b:
			return nil
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	if err := s.store.guarded(s.ctx, p.key, p.kind, func() error { return p.read(s.ctx, yield) }); err != nil {
		s.cancel(err)
	}
}

func (s *scanStream) Next() (*batch.Batch, error) {
	for s.ctx.Err() == nil {
		if s.current.batches == nil {
			var more bool
			if s.current, more = <-s.started; !more && s.ctx.Err() == nil {
				return nil, io.EOF
			}
			continue
		}
		if b, ok := <-s.current.batches; ok {
			return b, nil
		}
		s.release()
		s.finished <- struct{}{}
	}
	return nil, context.Cause(s.ctx)
}

func (s *scanStream) release() {
	readAhead().Release(s.current.held)
	s.current = running{}
}

func (s *scanStream) Close() error {
	s.cancel(nil)
	s.workers.Wait()
	s.release()
	for s.current = range s.started {
		s.release()
	}
	return nil
}
