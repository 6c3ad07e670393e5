package batch

import (
	"slices"
	"unsafe"

	"fedproxy/sql/types"
)

// Fixed is a Go type that a layout of fixed width holds.
type Fixed interface {
	bool | int16 | int32 | int64 | float32 | float64 | types.Int128 | types.Span
}

// View returns the values of a column of fixed width without copying them. T
// must match the layout: int32 for dates, int64 for times, timestamps and
// LayoutDecimal64. The element of a NULL means nothing.
func View[T Fixed](c *Column) []T { return recast[T](c.Data) }

// IsNull reports whether row i is NULL.
func (c *Column) IsNull(i int) bool {
	return c.Valid != nil && c.Valid[i>>3]&(1<<(i&7)) == 0
}

// Raw returns row i of a column of varying width. The caller must not change it.
func (c *Column) Raw(i int) []byte { return c.Data[c.Offsets[i]:c.Offsets[i+1]] }

// Str is Raw as a string, which keeps the whole column in memory while it is held.
func (c *Column) Str(i int) string {
	raw := c.Raw(i)
	return unsafe.String(unsafe.SliceData(raw), len(raw))
}

// Scaled returns row i of a narrow numeric column, in units of its scale.
func (c *Column) Scaled(i int) types.Int128 {
	if c.Type.Digits.Precision > types.MaxDecimal64Precision {
		return View[types.Int128](c)[i]
	}
	n := View[int64](c)[i]
	return types.Int128{Lo: uint64(n), Hi: n >> 63}
}

// Value returns row i. Only a narrow numeric allocates; see Str for the other strings.
func (c *Column) Value(i int) types.Value {
	if c.IsNull(i) {
		return types.Null
	}
	switch c.Type.Layout() {
	case types.LayoutBool:
		return types.NewBool(c.Data[i] != 0)
	case types.LayoutInt16:
		return types.NewInt(int64(View[int16](c)[i]))
	case types.LayoutInt32, types.LayoutDate:
		return types.NewInt(int64(View[int32](c)[i]))
	case types.LayoutInt64, types.LayoutTime, types.LayoutTimestamp:
		return types.NewInt(View[int64](c)[i])
	case types.LayoutFloat32:
		return types.NewFloat(float64(View[float32](c)[i]))
	case types.LayoutFloat64:
		return types.NewFloat(View[float64](c)[i])
	case types.LayoutDecimal64, types.LayoutDecimal128:
		return types.NewScaled(c.Scaled(i), c.Type.Digits.Scale)
	case types.LayoutInterval:
		return types.NewSpan(View[types.Span](c)[i])
	default:
		return types.NewStr(c.Str(i))
	}
}

// Row returns the values of row i.
func (b *Batch) Row(i int) []types.Value {
	row := make([]types.Value, len(b.Columns))
	b.ReadRow(i, row)
	return row
}

// ReadRow puts the values of row i into a slice with a place for each column.
func (b *Batch) ReadRow(i int, row []types.Value) {
	for j := range row {
		row[j] = b.Columns[j].Value(i)
	}
}

// Bytes returns the memory that the batch's columns keep alive.
func (b *Batch) Bytes() int64 {
	total := 0
	for i := range b.Columns {
		c := &b.Columns[i]
		total += cap(c.Valid) + cap(c.Data) + 4*cap(c.Offsets)
	}
	return int64(total)
}

// ValueBytes is Bytes without the spare room.
func (b *Batch) ValueBytes() int64 {
	total := 0
	for i := range b.Columns {
		c := &b.Columns[i]
		total += len(c.Valid) + len(c.Data) + 4*len(c.Offsets)
	}
	return int64(total)
}

// Clone returns a copy of b in memory of its own.
func (b *Batch) Clone() *Batch {
	out := &Batch{Rows: b.Rows, Columns: make([]Column, len(b.Columns))}
	for i, c := range b.Columns {
		out.Columns[i] = Column{c.Type, slices.Clone(c.Valid), slices.Clone(c.Data), slices.Clone(c.Offsets)}
	}
	return out
}
