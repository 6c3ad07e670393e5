package session

import (
	"context"
	"errors"
	"io"

	"fedproxy/connectors"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/types"
	"fedproxy/wire"
)

// result is the rows that a command has yet to send.
type result struct {
	rowSource
	fields shape
	// verb begins the command's tag, and the number of rows follows it if counted is set.
	verb    string
	counted bool
}

// rowSource yields rows in steps.
type rowSource interface {
	// send returns how many rows it sent, which is count unless they ran out.
	// If ctx ends meanwhile, so does the query behind the rows.
	send(ctx context.Context, sink wire.RowSink, count int64) (int64, error)
	// close may be called twice.
	close()
}

// listed returns a result of rows that are at hand.
func listed(verb string, fields shape, rows [][]types.Value) *result {
	columns := make([]types.Type, len(fields))
	for i, field := range fields {
		columns[i] = field.Type
	}
	return &result{rowSource: &batchRows{stream: batch.FromValues(columns, rows)}, fields: fields, verb: verb}
}

// discardRows is the sink of MOVE.
type discardRows struct{}

func (discardRows) Rows(*batch.Batch, int, int) error { return nil }

func (discardRows) RawRow([][]byte) error { return nil }

// batchRows are rows in columns.
type batchRows struct {
	// query is nil for rows that nothing is still computing.
	query  *execution
	stream batch.Stream
	// current is the last batch read, and next its first unsent row.
	current *batch.Batch
	next    int
	ended   bool
	// stored is set once store has kept the rows.
	stored *spool.Buffer
}

// fill reads a batch if the current one is used up.
func (r *batchRows) fill() error {
	if r.ended || r.current != nil && r.next < r.current.Rows {
		return nil
	}
	b, err := r.stream.Next()
	switch {
	case errors.Is(err, io.EOF):
		r.ended = true
		r.closeStream()
	case err != nil:
		return err
	default:
		r.current, r.next = b, 0
	}
	return nil
}

func (r *batchRows) send(ctx context.Context, sink wire.RowSink, count int64) (sent int64, err error) {
	defer r.query.follow(ctx)()
	for sent < count {
		if err := r.fill(); err != nil {
			return sent, err
		}
		if r.ended || ctx.Err() != nil {
			return sent, ctx.Err()
		}
		n := int(min(count-sent, int64(r.current.Rows-r.next)))
		if err := sink.Rows(r.current, r.next, r.next+n); err != nil {
			return sent, err
		}
		r.next += n
		sent += int64(n)
	}
	return sent, nil
}

// store runs the query to its end, and keeps the rows from the current batch
// on in the spool, to be read until lifetime ends.
func (r *batchRows) store(lifetime, ctx context.Context, in *spool.Spool) error {
	if r.stored != nil || r.ended {
		return nil
	}
	defer r.query.follow(ctx)()
	if err := r.fill(); err != nil || r.ended {
		return err
	}
	columns := make([]types.Type, len(r.current.Columns))
	for i := range columns {
		columns[i] = r.current.Columns[i].Type
	}
	r.stored = in.NewBuffer(columns)
	keep := func(b *batch.Batch) error { return r.stored.Append(ctx, b) }
	if err := keep(r.current); err != nil {
		return err
	}
	if err := batch.Each(r.stream, keep); err != nil {
		return err
	}
	r.stored.Finish(nil)
	sent := int64(r.next)
	r.rewind(lifetime)
	_, err := r.send(ctx, discardRows{}, sent)
	return err
}

// rewind returns to the first stored row.
func (r *batchRows) rewind(lifetime context.Context) {
	if r.stored != nil {
		r.closeStream()
		r.stream, r.current, r.ended = r.stored.Open(lifetime), nil, false
	}
}

func (r *batchRows) closeStream() {
	r.query.end(r.stream)
	r.query = nil
}

func (r *batchRows) close() {
	r.closeStream()
	if r.stored != nil {
		_ = r.stored.Close()
	}
}

// relayedRows are rows as a PostgreSQL source encoded them.
type relayedRows struct {
	query *execution
	rows  connectors.RawRows
	// row is the next to send, unless ended is set.
	row   [][]byte
	ended bool
}

func (r *relayedRows) fill() (err error) {
	if r.row, err = r.rows.Next(); errors.Is(err, io.EOF) {
		r.close()
		return nil
	}
	return err
}

func (r *relayedRows) send(ctx context.Context, sink wire.RowSink, count int64) (sent int64, err error) {
	defer r.query.follow(ctx)()
	for ; err == nil && !r.ended && sent < count; sent++ {
		if err = sink.RawRow(r.row); err == nil {
			err = r.fill()
		}
	}
	return sent, err
}

func (r *relayedRows) close() {
	if !r.ended {
		r.ended = true
		r.query.end(r.rows)
	}
}
