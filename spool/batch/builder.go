package batch

import (
	"math"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// A batch is full at MaxRows or about MaxBytes. The first batches of a stream
// are smaller, so that its first rows arrive early.
const (
	MaxRows  = 8192
	MaxBytes = 1 << 20

	firstRows   = 128
	growth      = 4
	initialRoom = 4
)

// Builder makes batches row by row: append one value to each column, call
// EndRow, and Flush when it is Full. The appends do not allocate per value.
type Builder struct {
	Columns []ColumnBuilder

	rows, rowLimit, maxRows int
	rowWidth, varyingBytes  int
}

// NewBuilder returns a builder of batches of the given types.
func NewBuilder(columns []types.Type) *Builder {
	b := &Builder{Columns: make([]ColumnBuilder, len(columns)), rowWidth: 1}
	for i, t := range columns {
		b.Columns[i] = ColumnBuilder{layout: t.Layout(), varyingBytes: &b.varyingBytes, column: Column{Type: t}}
		b.Columns[i].allocate(initialRoom, 0)
		b.rowWidth += t.Layout().Width()
	}
	b.maxRows = MaxRows
	for b.maxRows > firstRows && b.maxRows*b.rowWidth > MaxBytes {
		b.maxRows /= 2
	}
	b.rowLimit = firstRows
	return b
}

// EndRow counts a row that every column has been given.
func (b *Builder) EndRow() { b.rows++ }

// EndRows counts n rows that were appended column by column.
func (b *Builder) EndRows(n int) { b.rows += n }

// AppendRow appends a value to each column and ends the row. After an error the builder is of no use.
func (b *Builder) AppendRow(row []types.Value) error {
	for i, v := range row {
		if err := b.Columns[i].AppendValue(v); err != nil {
			return err
		}
	}
	b.EndRow()
	return nil
}

// Rows returns the rows since the last Flush.
func (b *Builder) Rows() int { return b.rows }

// Bytes returns about how large their values are. A row counts for at least a word.
func (b *Builder) Bytes() int { return b.rows*max(b.rowWidth, wordBytes) + b.varyingBytes }

// Full reports whether it is time to Flush.
func (b *Builder) Full() bool { return b.rows >= b.rowLimit || b.varyingBytes >= MaxBytes }

// Flush returns the rows so far, or nil if there are none, and starts a new batch.
func (b *Builder) Flush() *Batch {
	if b.rows == 0 {
		return nil
	}
	full, varyingBytes := b.Full(), b.varyingBytes
	out := b.Lend()
	// More rows are likely only after a full batch, whose sizes are the guess for the next.
	room := 0
	if full {
		room = min(b.rowLimit, out.Rows*MaxBytes/max(varyingBytes, 1)+1)
	}
	for i := range b.Columns {
		expected := len(out.Columns[i].Data) * room / out.Rows
		b.Columns[i].allocate(room, min(expected+expected/16, 2*MaxBytes))
	}
	return out
}

// Lend is like Flush, but the batch may be empty, and lasts only until the next append, which reuses its memory.
func (b *Builder) Lend() *Batch {
	out := &Batch{Rows: b.rows, Columns: make([]Column, len(b.Columns))}
	for i := range b.Columns {
		out.Columns[i] = b.Columns[i].finish(b.rows)
	}
	if b.rows >= b.rowLimit {
		b.rowLimit = min(b.rowLimit*growth, b.maxRows)
	}
	b.rows, b.varyingBytes = 0, 0
	return out
}

// ColumnBuilder collects one column. A typed append must match the column's layout.
//
// The appends use the built-in directly: it then stores only the length, and not
// the pointer, which is slow while the garbage collector runs.
type ColumnBuilder struct {
	column       Column
	layout       types.Layout
	varyingBytes *int
}

func (c *ColumnBuilder) allocate(rows, varyingBytes int) {
	if width := c.layout.Width(); width > 0 {
		c.column.Data = make([]byte, 0, rows*width)
		return
	}
	c.column.Data = make([]byte, 0, varyingBytes)
	c.column.Offsets = make([]int32, 1, rows+1)
}

func (c *ColumnBuilder) finish(rows int) Column {
	if c.column.Valid != nil {
		c.coverValidity(rows)
	}
	out := c.column
	c.column.Valid, c.column.Data = nil, out.Data[:0]
	c.column.Offsets = out.Offsets[:min(1, len(out.Offsets))]
	return out
}

// coverValidity lengthens the bitmap, which only AppendNull keeps up, to the given rows.
func (c *ColumnBuilder) coverValidity(rows int) {
	for len(c.column.Valid)*8 < rows {
		c.column.Valid = append(c.column.Valid, 0xFF)
	}
}

// Type returns the column's type.
func (c *ColumnBuilder) Type() types.Type { return c.column.Type }

// AppendNull appends a NULL to a column of any layout.
func (c *ColumnBuilder) AppendNull() {
	var row int
	if width := c.layout.Width(); width > 0 {
		row = len(c.column.Data) / width
		c.column.Data = append(c.column.Data, make([]byte, width)...)
	} else {
		row = len(c.column.Offsets) - 1
		c.Commit(c.column.Data)
	}
	c.coverValidity(row + 1)
	c.column.Valid[row>>3] &^= 1 << (row & 7)
}

// AppendBool appends a boolean.
func (c *ColumnBuilder) AppendBool(v bool) {
	var b byte
	if v {
		b = 1
	}
	c.column.Data = append(c.column.Data, b)
}

// AppendInt16 appends a smallint.
func (c *ColumnBuilder) AppendInt16(v int16) {
	c.column.Data = append(c.column.Data, byte(v), byte(v>>8))
}

// AppendInt32 appends an integer or a date.
func (c *ColumnBuilder) AppendInt32(v int32) {
	c.column.Data = append(c.column.Data, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
}

// AppendInt64 appends a bigint, a time, a timestamp or the units of a LayoutDecimal64.
func (c *ColumnBuilder) AppendInt64(v int64) {
	c.column.Data = append(c.column.Data, byte(v), byte(v>>8), byte(v>>16), byte(v>>24), byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56))
}

// AppendFloat32 appends a real.
func (c *ColumnBuilder) AppendFloat32(v float32) { c.AppendInt32(int32(math.Float32bits(v))) }

// AppendFloat64 appends a double precision.
func (c *ColumnBuilder) AppendFloat64(v float64) { c.AppendInt64(int64(math.Float64bits(v))) }

// AppendScaled appends a narrow numeric of either width, in units of the
// column's scale. It must fit the column's precision.
func (c *ColumnBuilder) AppendScaled(v types.Int128) {
	c.AppendInt64(int64(v.Lo))
	if c.layout == types.LayoutDecimal128 {
		c.AppendInt64(v.Hi)
	}
}

// AppendSpan appends an interval.
func (c *ColumnBuilder) AppendSpan(v types.Span) {
	c.AppendInt32(v.Months)
	c.AppendInt32(v.Days)
	c.AppendInt64(v.Micros)
}

// AppendBytes copies a value of varying width. For LayoutText it must be valid UTF-8.
func (c *ColumnBuilder) AppendBytes(v []byte) { c.Commit(append(c.column.Data, v...)) }

// AppendString is AppendBytes for a string.
func (c *ColumnBuilder) AppendString(v string) { c.Commit(append(c.column.Data, v...)) }

// Buffer returns the slice to which a value of varying width can be appended in place, for Commit.
func (c *ColumnBuilder) Buffer() []byte { return c.column.Data }

// Commit takes what was appended to Buffer as one value.
func (c *ColumnBuilder) Commit(extended []byte) {
	*c.varyingBytes += len(extended) - len(c.column.Data)
	c.column.Data = extended
	c.column.Offsets = append(c.column.Offsets, int32(len(extended)))
}

// AppendFrom copies row i of a column of the same type.
func (c *ColumnBuilder) AppendFrom(from *Column, i int) {
	switch width := c.layout.Width(); {
	case from.IsNull(i):
		c.AppendNull()
	case width > 0:
		c.column.Data = append(c.column.Data, from.Data[i*width:(i+1)*width]...)
	default:
		c.AppendBytes(from.Raw(i))
	}
}

// AppendValue appends any value of the column's type. It fails only for a
// numeric that the narrow column cannot hold, with types.ErrNeedsWide.
func (c *ColumnBuilder) AppendValue(v types.Value) error {
	if v.IsNull() {
		c.AppendNull()
		return nil
	}
	switch c.layout {
	case types.LayoutBool:
		c.AppendBool(v.Bool())
	case types.LayoutInt16:
		c.AppendInt16(int16(v.Int()))
	case types.LayoutInt32, types.LayoutDate:
		c.AppendInt32(int32(v.Int()))
	case types.LayoutInt64, types.LayoutTime, types.LayoutTimestamp:
		c.AppendInt64(v.Int())
	case types.LayoutFloat32:
		c.AppendFloat32(float32(v.Float()))
	case types.LayoutFloat64:
		c.AppendFloat64(v.Float())
	case types.LayoutDecimal64, types.LayoutDecimal128:
		units, ok := v.Scaled(c.column.Type.Digits.Scale)
		if !ok || c.layout == types.LayoutDecimal64 && units.Hi != int64(units.Lo)>>63 {
			return pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format").WithCause(types.ErrNeedsWide)
		}
		c.AppendScaled(units)
	case types.LayoutInterval:
		c.AppendSpan(v.Span())
	default:
		c.AppendString(v.Str())
	}
	return nil
}
