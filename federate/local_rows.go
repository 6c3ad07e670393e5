package federate

import (
	"bytes"
	"context"
	"io"
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// sliceBytes is the size of the batches of a part or a run, of which hundreds are written or read at once.
const sliceBytes = 32 << 10

// fanOut returns how many parts or runs may be open at once.
func (l *localRun) fanOut() int { return int(min(max(l.query.MaxGrant()/(8*sliceBytes), 16), 512)) }

// rowRef is a row of some batch.
type rowRef struct {
	batch *batch.Batch
	row   int
}

// gather returns a batch of at least one row, without spare room.
func gather(rows []rowRef) *batch.Batch {
	out := &batch.Batch{Rows: len(rows), Columns: make([]batch.Column, len(rows[0].batch.Columns))}
	for i := range out.Columns {
		c := &out.Columns[i]
		c.Type, c.Valid = rows[0].batch.Columns[i].Type, gatherValidity(rows, i)
		if width := c.Type.Layout().Width(); width > 0 {
			c.Data = make([]byte, width*len(rows))
			for at, ref := range rows {
				copy(c.Data[at*width:][:width], ref.batch.Columns[i].Data[ref.row*width:])
			}
			continue
		}
		c.Offsets = make([]int32, len(rows)+1)
		for at, ref := range rows {
			c.Offsets[at+1] = c.Offsets[at] + int32(len(ref.batch.Columns[i].Raw(ref.row)))
		}
		c.Data = make([]byte, c.Offsets[len(rows)])
		for at, ref := range rows {
			copy(c.Data[c.Offsets[at]:], ref.batch.Columns[i].Raw(ref.row))
		}
	}
	return out
}

func gatherValidity(rows []rowRef, column int) (valid []byte) {
	for at, ref := range rows {
		if !ref.batch.Columns[column].IsNull(ref.row) {
			continue
		}
		if valid == nil {
			valid = bytes.Repeat([]byte{0xff}, (len(rows)+7)/8)
		}
		valid[at/8] &^= 1 << (at % 8)
	}
	return valid
}

// rowsOf returns b's rows from start up to end.
func rowsOf(b *batch.Batch, start, end int) *batch.Batch {
	if end-start == b.Rows {
		return b
	}
	refs := make([]rowRef, end-start)
	for i := range refs {
		refs[i] = rowRef{b, start + i}
	}
	return gather(refs)
}

// rowsIn returns how many rows like b's make up that many bytes. It is at least 1, and no more than a batch holds.
func rowsIn(size int64, b *batch.Batch) int {
	return int(min(max(size*int64(b.Rows)/max(b.Bytes(), 1), 1), batch.MaxRows))
}

// inSlices returns a sink that passes its rows on in batches of about sliceBytes.
func inSlices(out sink) sink {
	return func(b *batch.Batch) (err error) {
		for start, step := 0, rowsIn(sliceBytes, b); start < b.Rows && err == nil; start += step {
			err = out(rowsOf(b, start, min(start+step, b.Rows)))
		}
		return err
	}
}

// keyColumn is a column that rows are divided or sorted by.
type keyColumn struct {
	place            int
	desc, nullsFirst bool
}

// appendKey appends bytes that compare as the row does by the keys.
func appendKey(buf []byte, keys []keyColumn, b *batch.Batch, row int) []byte {
	const nullFirst, value, nullLast = 0, 1, 2
	for _, key := range keys {
		column := &b.Columns[key.place]
		switch {
		case !column.IsNull(row):
			start := len(buf) + 1
			buf = types.AppendKey(append(buf, value), column.Type, column.Value(row))
			for i := start; key.desc && i < len(buf); i++ {
				buf[i] = ^buf[i]
			}
		case key.nullsFirst:
			buf = append(buf, nullFirst)
		default:
			buf = append(buf, nullLast)
		}
	}
	return buf
}

// withKeys returns the columns of n that are read, and among them one for each key.
func withKeys(n plan.Node, read plan.ColumnSet, keys []plan.SortKey) (plan.Relation, []keyColumn) {
	items := plan.Map(keys, func(key plan.SortKey) plan.Assignment { return plan.Assign("key", key.Expr) })
	r := plan.Relation{Node: plan.Extend(n, items...), Cols: plan.EachOnce(append(read.Keep(n.Columns()), plan.Assigned(items)...))}
	columns := make([]keyColumn, len(keys))
	for i, key := range keys {
		columns[i] = keyColumn{slices.Index(r.Cols, items[i].Col), key.Desc, key.NullsFirst}
	}
	return r, columns
}

// eachStretch runs r, and calls use with one stretch of its rows after another, each as
// long as the engine can hold. use must read its stretch to the end, or fail.
func (l *localRun) eachStretch(r plan.Relation, keys []keyColumn, use func(plan.Node) error) error {
	// use holds a grant while it reads, so the rows must not depend on another.
	l.spoolsAll++
	rows, err := l.run(r)
	if l.spoolsAll--; err != nil {
		return err
	}
	defer rows.Close()
	s, estimated := &stretch{rows: rows, keys: keys}, plan.NewEstimator(r.Node).Describe(r)
	for s.next, s.end = rows.Next(); s.end == nil; {
		s.room = l.query.MaxGrant() / 2
		stats := &plan.Statistics{Rows: float64(int64(s.next.Rows)*s.room/s.weigh(s.next) + 1), Columns: slices.Clone(estimated.Columns)}
		measureWidths(stats, s.next)
		if err := use(l.addInput(r.Cols, stats, localInput{once: true, open: func(context.Context) batch.Stream { return s }})); err != nil {
			return err
		}
	}
	if s.end != io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
		return s.end
	}
	return nil
}

// stretch is a stream of the next rows of another.
type stretch struct {
	rows batch.Stream
	keys []keyColumn
	// next is the batch that has been read ahead, unless end is set.
	next *batch.Batch
	end  error
	room int64
}

func (s *stretch) Next() (*batch.Batch, error) {
	if s.end != nil {
		return nil, s.end
	}
	if s.room <= 0 {
		return nil, io.EOF
	}
	b := s.next
	s.room -= s.weigh(b)
	s.next, s.end = s.rows.Next()
	return b, nil
}

func (*stretch) Close() error { return nil }

// weigh estimates a batch's size in the engine, which holds the keys twice.
func (s *stretch) weigh(b *batch.Batch) int64 {
	const rowOverhead, stringOverhead = 32, 16
	size := func(c batch.Column) int { return len(c.Data) + stringOverhead*len(c.Offsets) }
	total := rowOverhead * b.Rows
	for _, c := range b.Columns {
		total += size(c)
	}
	for _, key := range s.keys {
		total += size(b.Columns[key.place])
	}
	return int64(total)
}
