package lake

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/file"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// workers is how many row groups a fetch reads at once.
var workers = min(runtime.GOMAXPROCS(0), 8)

const (
	// batchesAhead is how far a row group is read before its turn has come.
	batchesAhead = 16
	// maxStepBytes keeps a column of a batch within its 32-bit offsets.
	maxStepBytes = 1 << 30
)

type rowGroup struct {
	file  *dataFile
	index int
	rows  int64
}

// scanner reads row groups for one request. It is safe for concurrent use.
type scanner struct {
	store   *store
	request request
	// columns are those of the result, then those of the key filters that are not among them.
	columns []*plan.Column
	outputs int
	// tests each say whether a row passes a key filter.
	tests []func(b *batch.Batch, row int) bool
}

func newScanner(st *store, q request, cols []*plan.Column) *scanner {
	s := &scanner{store: st, request: q, columns: slices.Clone(cols), outputs: len(cols)}
	for _, f := range q.keys {
		if !slices.Contains(s.columns, f.column) {
			s.columns = append(s.columns, f.column)
		}
		at, matches := slices.Index(s.columns, f.column), f.matcher()
		s.tests = append(s.tests, func(b *batch.Batch, row int) bool { return matches(&b.Columns[at], row) })
	}
	return s
}

// read yields a row group's batches.
func (s *scanner) read(ctx context.Context, g rowGroup, yield func(*batch.Batch) error) error {
	readers, err := s.openColumns(ctx, g)
	if err != nil {
		return err
	}
	columns := plan.Map(s.columns, (*plan.Column).ResultType)
	all := batch.NewBuilder(columns)
	out := all
	if len(s.tests) > 0 {
		out = batch.NewBuilder(columns[:s.outputs])
	}
	for left := g.rows; left > 0; left -= stepRows {
		if err := cmp.Or(ctx.Err(), s.step(readers, all, int(min(left, stepRows)))); err != nil {
			return err
		}
		if out != all {
			s.keepMatches(all.Lend(), out)
		}
		if out.Full() || left <= stepRows && out.Rows() > 0 {
			if err := yield(out.Flush()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) openColumns(ctx context.Context, g rowGroup) ([]columnReader, error) {
	r, err := s.store.newReader(ctx, g.file)
	if err != nil {
		return nil, err
	}
	readers := make([]columnReader, len(s.columns))
	for i, c := range s.columns {
		if readers[i], err = openColumn(ctx, r, g, g.file.field(s.request.remoteName(c))); err != nil {
			return nil, err
		}
	}
	return readers, nil
}

func openColumn(ctx context.Context, r *file.Reader, g rowGroup, d *field) (columnReader, error) {
	if d.codec == nil {
		return nestedReader(ctx, r, g.file, d.index, g.index)
	}
	chunk, err := r.RowGroup(g.index).Column(d.leaf)
	if err != nil {
		return nil, err
	}
	return d.codec.reader(chunk, d.isList), nil
}

func (s *scanner) step(readers []columnReader, b *batch.Builder, rows int) error {
	for i, read := range readers {
		err := read(&b.Columns[i], rows)
		if len(b.Columns[i].Buffer()) > maxStepBytes {
			err = pgerr.New(pgerr.ProgramLimitExceeded, "%d consecutive values take more than 1 GB", stepRows)
		}
		if errors.As(err, new(*pgerr.Error)) {
			return s.store.origin.BadValue(s.columns[i].Name, err)
		}
		if err != nil {
			return err
		}
	}
	b.EndRows(rows)
	return nil
}

func (s *scanner) keepMatches(b *batch.Batch, out *batch.Builder) {
	for row := range b.Rows {
		if slices.ContainsFunc(s.tests, func(test func(*batch.Batch, int) bool) bool { return !test(b, row) }) {
			continue
		}
		for i := range out.Columns {
			out.Columns[i].AppendFrom(&b.Columns[i], row)
		}
		out.EndRow()
	}
}

// scanStream gives the batches of row groups in order, while the next few are being read.
type scanStream struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	scanner *scanner
	waiting []rowGroup
	// reading has a channel for each started row group, closed at its end. A failure cancels ctx first.
	reading []chan *batch.Batch
	running sync.WaitGroup
}

func (s *scanner) start(ctx context.Context, groups []rowGroup) batch.Stream {
	stream := &scanStream{scanner: s, waiting: groups}
	stream.ctx, stream.cancel = context.WithCancelCause(ctx)
	stream.startMore()
	return stream
}

func (s *scanStream) startMore() {
	for len(s.reading) < workers && len(s.waiting) > 0 {
		g, batches := s.waiting[0], make(chan *batch.Batch, batchesAhead)
		s.waiting, s.reading = s.waiting[1:], append(s.reading, batches)
		s.running.Go(func() { s.read(g, batches) })
	}
}

func (s *scanStream) read(g rowGroup, batches chan<- *batch.Batch) {
	defer close(batches)
	yield := func(b *batch.Batch) error {
		select {
		case batches <- b:
			return nil
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	if err := s.scanner.store.guarded(s.ctx, g.file.key, func() error { return s.scanner.read(s.ctx, g, yield) }); err != nil {
		s.cancel(err)
	}
}

func (s *scanStream) Next() (*batch.Batch, error) {
	for s.ctx.Err() == nil {
		if s.startMore(); len(s.reading) == 0 {
			return nil, io.EOF
		}
		if b, ok := <-s.reading[0]; ok {
			return b, nil
		}
		s.reading = s.reading[1:]
	}
	return nil, context.Cause(s.ctx)
}

func (s *scanStream) Close() error {
	s.cancel(nil)
	s.running.Wait()
	return nil
}
