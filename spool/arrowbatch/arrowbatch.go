// Package arrowbatch converts between batches and arrow-go's record batches.
// Both sides share their memory, except for booleans, which Arrow packs into bits.
// So Arrow's arrays must come from Go's allocator, and must not be reused.
package arrowbatch

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

var plainTypes = map[types.Layout]arrow.DataType{
	types.LayoutBytes:     arrow.BinaryTypes.Binary,
	types.LayoutText:      arrow.BinaryTypes.String,
	types.LayoutBool:      arrow.FixedWidthTypes.Boolean,
	types.LayoutInt16:     arrow.PrimitiveTypes.Int16,
	types.LayoutInt32:     arrow.PrimitiveTypes.Int32,
	types.LayoutInt64:     arrow.PrimitiveTypes.Int64,
	types.LayoutFloat32:   arrow.PrimitiveTypes.Float32,
	types.LayoutFloat64:   arrow.PrimitiveTypes.Float64,
	types.LayoutDate:      arrow.FixedWidthTypes.Date32,
	types.LayoutTime:      arrow.FixedWidthTypes.Time64us,
	types.LayoutTimestamp: &arrow.TimestampType{Unit: arrow.Microsecond},
	// Arrow's own interval counts nanoseconds, and so has a smaller range.
	types.LayoutInterval: &arrow.FixedSizeBinaryType{ByteWidth: types.LayoutInterval.Width()},
}

// dataType returns the Arrow type that has t's layout.
func dataType(t types.Type) arrow.DataType {
	precision, scale := int32(t.Digits.Precision), int32(t.Digits.Scale)
	switch layout := t.Layout(); layout {
	case types.LayoutDecimal64:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case types.LayoutDecimal128:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	default:
		return plainTypes[layout]
	}
}

// ToRecord returns b as a record batch whose fields are named by their positions.
func ToRecord(b *batch.Batch) arrow.RecordBatch {
	fields := make([]arrow.Field, len(b.Columns))
	arrays := make([]arrow.Array, len(b.Columns))
	for i := range b.Columns {
		arrays[i] = toArray(&b.Columns[i], b.Rows)
		fields[i] = arrow.Field{Name: strconv.Itoa(i), Type: arrays[i].DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(b.Rows))
}

func toArray(c *batch.Column, rows int) arrow.Array {
	buffers := []*memory.Buffer{nil}
	nulls := 0
	if c.Valid != nil {
		buffers[0] = memory.NewBufferBytes(c.Valid)
		nulls = rows - bitutil.CountSetBits(c.Valid, 0, rows)
	}
	if c.Type.Layout().Width() == 0 {
		buffers = append(buffers, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(c.Offsets)))
	}
	data := c.Data
	if c.Type.Layout() == types.LayoutBool {
		data = make([]byte, bitutil.BytesForBits(int64(rows)))
		for i, v := range batch.View[bool](c) {
			bitutil.SetBitTo(data, i, v)
		}
	}
	buffers = append(buffers, memory.NewBufferBytes(data))
	return array.MakeFromData(array.NewData(dataType(c.Type), rows, buffers, nil, nulls, 0))
}

// FromRecord undoes ToRecord.
func FromRecord(record arrow.RecordBatch, columns []types.Type) *batch.Batch {
	b := &batch.Batch{Rows: int(record.NumRows()), Columns: make([]batch.Column, len(columns))}
	for i, t := range columns {
		b.Columns[i] = fromArray(record.Column(i), t)
	}
	return b
}

// fromArray returns a column of type t over an array that is laid out as dataType(t) is, and is not empty.
func fromArray(a arrow.Array, t types.Type) batch.Column {
	c := batch.Column{Type: t}
	first, rows, buffers := a.Data().Offset(), a.Len(), a.Data().Buffers()
	if a.NullN() > 0 {
		c.Valid = make([]byte, bitutil.BytesForBits(int64(rows)))
		bitutil.CopyBitmap(a.NullBitmapBytes(), first, rows, c.Valid, 0)
	}
	switch width := t.Layout().Width(); {
	case t.Layout() == types.LayoutBool:
		c.Data = make([]byte, rows)
		values := batch.View[bool](&c)
		for i := range values {
			values[i] = bitutil.BitIsSet(buffers[1].Bytes(), first+i)
		}
	case width > 0:
		c.Data = buffers[1].Bytes()[first*width : (first+rows)*width]
	default:
		c.Offsets = arrow.Int32Traits.CastFromBytes(buffers[1].Bytes())[first : first+rows+1]
		if buffers[2] != nil {
			c.Data = buffers[2].Bytes()
		}
	}
	return c
}
