package federate

import (
	"cmp"
	"context"
	"errors"
	"io"

	"fedproxy/connectors"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// fragment is work whose rows land in the spool: a part that has started, or a local result.
type fragment struct {
	// source is "" for a local result.
	source   string
	relation plan.Relation
	// split is nil for a fetch that runs as one statement.
	split *split
	// title says what a local result is for.
	title string
	stage int
	// estimate stays as planned. stats, which the plan's Fetched nodes share, become actual.
	estimate, cost float64
	stats          *plan.Statistics
	buffer         *spool.Buffer
	// arrived is set once the planner knows that all rows are in the buffer.
	arrived bool
	// piped is set if the rows can be read only once.
	piped bool

	meter *meter
}

// open starts a fetch.
func (f *fragment) open(ctx context.Context, snapshot connectors.Snapshot) (batch.Stream, error) {
	if opener, ok := snapshot.(connectors.SplitOpener); ok && f.split != nil {
		return opener.OpenSplit(ctx, f.relation, func(most int) []plan.Relation { return f.split.pieces(f.relation, most) })
	}
	return snapshot.Open(ctx, f.relation)
}

// arrive replaces the estimated size with the actual one.
func (f *fragment) arrive(rows float64) {
	f.arrived = true
	for i := range f.stats.Columns {
		// A column that was thought to be nearly unique is likely so at any size.
		if column := &f.stats.Columns[i]; column.Distinct > f.stats.Rows/2 {
			column.Distinct = min(column.Distinct*rows/f.stats.Rows, cmp.Or(column.Domain, rows))
		} else {
			column.Distinct = plan.Surviving(column.Distinct, f.stats.Rows, max(rows, 1))
		}
	}
	f.stats.Rows = rows
}

// mayRead reports whether the fetch may yet need its snapshot of a source.
func (f *fragment) mayRead(source string) bool { return f.source == source && (!f.arrived || f.piped) }

// fill copies a stream into the buffer, to its end or its error. It calls beforeEach ahead of each batch.
func (f *fragment) fill(ctx context.Context, open func() (batch.Stream, error), beforeEach func()) error {
	err := pgerr.Guard(func() (err error) {
		stream, err := open()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stream.Close()) }()
		return batch.Each(stream, func(b *batch.Batch) error {
			beforeEach()
			f.meter.rows.Add(int64(b.Rows))
			return f.buffer.Append(ctx, b)
		})
	})
	f.meter.stop()
	f.buffer.Finish(err)
	return err
}

// The head of a streamed fragment is this large at most.
const (
	headBytes = 1 << 20
	headRows  = 200_000
)

// readHead reads the first batches of a stream and returns one that gives them
// again. If they are all that there is, rows is their count, or else -1.
func readHead(stream batch.Stream) (whole batch.Stream, rows int) {
	head := &headedStream{Stream: stream}
	for bytes := int64(0); bytes < headBytes && rows < headRows; {
		var next *batch.Batch
		if next, head.end = stream.Next(); head.end != nil {
			if head.end == io.EOF { //nolint:errorlint // An error that merely wraps io.EOF is a broken stream.
				return head, rows
			}
			break
		}
		head.batches, rows, bytes = append(head.batches, next), rows+next.Rows, bytes+next.Bytes()
	}
	return head, -1
}

type headedStream struct {
	batch.Stream
	batches []*batch.Batch
	end     error
}

func (s *headedStream) Next() (*batch.Batch, error) {
	if len(s.batches) > 0 {
		next := s.batches[0]
		s.batches[0], s.batches = nil, s.batches[1:]
		return next, nil
	}
	if s.end != nil {
		return nil, s.end
	}
	return s.Stream.Next()
}
