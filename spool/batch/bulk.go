package batch

import "slices"

// AppendFixed appends values that are not NULL. T must match the layout, as for View.
func AppendFixed[T Fixed](c *ColumnBuilder, values []T) {
	c.column.Data = append(c.column.Data, recast[byte](values)...)
}

// AppendPicked copies some rows of a batch of the same types.
func (b *Builder) AppendPicked(from *Batch, rows []int32) {
	for i := range b.Columns {
		b.Columns[i].AppendPicked(&from.Columns[i], rows)
	}
	b.EndRows(len(rows))
}

// AppendPicked copies some rows of a column of the same type.
func (c *ColumnBuilder) AppendPicked(from *Column, rows []int32) {
	switch width := c.layout.Width(); {
	case from.Valid == nil && width == 4:
		gather[int32](c, from, rows)
	case from.Valid == nil && width == 8:
		gather[int64](c, from, rows)
	default:
		for _, row := range rows {
			c.AppendFrom(from, int(row))
		}
	}
}

func gather[T int32 | int64](c *ColumnBuilder, from *Column, rows []int32) {
	bytes := len(rows) * c.layout.Width()
	c.column.Data = slices.Grow(c.column.Data, bytes)[:len(c.column.Data)+bytes]
	in, out := View[T](from), View[T](&c.column)
	out = out[len(out)-len(rows):]
	for i, row := range rows {
		out[i] = in[row]
	}
}
