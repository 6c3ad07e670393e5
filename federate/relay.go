package federate

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"fedproxy/connectors"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

// Relay starts a statement that goes whole to a source which can send rows as
// the client wants them; binary has an entry for each column. For any other it
// returns nil, and Run is next.
func (s *Statement) Relay(ctx context.Context, binary []bool) (connectors.RawRows, error) {
	if s.whole == nil {
		return nil, nil
	}
	r := &relay{ctx: ctx, spool: s.executor.Spool, fields: make([][]byte, len(binary))}
	snapshots, err := s.beginSnapshots(ctx, &r.own)
	if err != nil {
		return nil, err
	}
	if relayer, ok := snapshots.open[s.whole.source].(connectors.Relayer); ok {
		r.rows, err = relayer.Relay(ctx, s.whole.relation, binary, s.options.Env.Format)
	}
	if err != nil || r.rows == nil {
		return nil, errors.Join(err, r.own.Close())
	}
	s.onUnbound(r.drain)
	return r, nil
}

// relay passes a source's rows on, or their copies once it has been drained.
type relay struct {
	ctx   context.Context
	spool *spool.Spool
	own   Snapshots

	mu   sync.Mutex
	rows connectors.RawRows // nil once released
	// After drain, the remaining rows are columns of bytes in buffer.
	buffer  *spool.Buffer
	drained batch.Stream
	current *batch.Batch
	next    int
	fields  [][]byte
	end     error
}

func (r *relay) Next() ([][]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows != nil {
		fields, err := r.rows.Next()
		if err != nil {
			r.release(err)
			return nil, r.end
		}
		return fields, nil
	}
	if r.drained == nil {
		return nil, r.end
	}
	return r.nextDrained()
}

func (r *relay) nextDrained() ([][]byte, error) {
	if r.current == nil || r.next == r.current.Rows {
		var err error
		if r.current, err = r.drained.Next(); err != nil {
			return nil, err
		}
		r.next = 0
	}
	for i := range r.fields {
		r.fields[i] = nil
		if column := &r.current.Columns[i]; !column.IsNull(r.next) {
			r.fields[i] = append([]byte{}, column.Raw(r.next)...)
		}
	}
	r.next++
	return r.fields, nil
}

// release gives the connection back, after the rows ended with err.
func (r *relay) release(err error) {
	r.end = err
	if closing := errors.Join(r.rows.Close(), r.own.Close()); closing != nil && errors.Is(err, io.EOF) {
		r.end = closing
	}
	r.rows = nil
}

func (r *relay) drain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows == nil {
		return
	}
	columns := slices.Repeat([]types.Type{types.Bytea.Type()}, len(r.fields))
	r.buffer = r.spool.NewBuffer(columns)
	r.release(r.copyRows(batch.NewBuilder(columns)))
	r.buffer.Finish(r.end)
	r.drained = r.buffer.Open(r.ctx)
}

// copyRows moves the remaining rows into the buffer. It returns io.EOF if that was all of them.
func (r *relay) copyRows(builder *batch.Builder) error {
	for {
		fields, end := r.rows.Next()
		if end == nil {
			appendFields(builder, fields)
		}
		if builder.Full() || end != nil && builder.Rows() > 0 {
			if err := r.buffer.Append(r.ctx, builder.Flush()); err != nil {
				return err
			}
		}
		if end != nil {
			return end
		}
	}
}

func appendFields(builder *batch.Builder, fields [][]byte) {
	for i, field := range fields {
		if field == nil {
			builder.Columns[i].AppendNull()
		} else {
			builder.Columns[i].AppendBytes(field)
		}
	}
	builder.EndRow()
}

func (r *relay) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows != nil {
		r.release(spool.ErrClosed)
	}
	if r.buffer != nil {
		return r.buffer.Close()
	}
	return nil
}
