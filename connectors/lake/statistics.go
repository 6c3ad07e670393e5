package lake

import (
	"context"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// zone is what a footer says of one column of one row group. The zero value says nothing.
type zone struct {
	// low and high bound the values, or are NULL.
	low, high        types.Value
	nulls            int64
	noNull, onlyNull bool
	distinct, bytes  int64
}

func (f *dataFile) zone(rowGroup int, d *field) zone {
	if d.codec == nil || d.isList {
		return zone{}
	}
	group := f.footer.RowGroup(rowGroup)
	chunk, err := group.ColumnChunk(d.leaf)
	if err != nil {
		return zone{}
	}
	z := zone{bytes: chunk.TotalUncompressedSize()}
	stats, err := chunk.Statistics()
	if err != nil || stats == nil {
		return z
	}
	if stats.HasNullCount() {
		z.nulls = stats.NullCount()
		z.noNull, z.onlyNull = z.nulls == 0, z.nulls == group.NumRows()
	}
	z.distinct = stats.DistinctCount()
	// A bound that was cut short may be no value of the type, and then says nothing.
	bounds := batch.NewBuilder([]types.Type{d.Type})
	if stats.HasMinMax() && hasBounds(d.Type) && d.codec.appendBounds(&bounds.Columns[0], stats) == nil {
		bounds.EndRows(2)
		both := bounds.Flush().Columns[0]
		z.low, z.high = both.Value(0), both.Value(1)
	}
	return z
}

// hasBounds reports whether Parquet orders a type as PostgreSQL does. It leaves NaN out of a float's bounds.
func hasBounds(t types.Type) bool {
	switch t.OID {
	case types.Float4, types.Float8, types.JSON, types.Interval:
		return false
	default:
		return true
	}
}

func (s *source) Statistics(ctx context.Context, table *plan.Table) (*plan.Statistics, error) {
	st, err := s.openStore()
	if err != nil {
		return nil, err
	}
	defer st.close()
	files, err := st.openTable(ctx, table.RemoteName)
	if err != nil {
		return nil, err
	}
	stats := &plan.Statistics{}
	for _, f := range files {
		stats.Rows += float64(f.footer.GetNumRows())
	}
	if stats.Rows == 0 || st.confirm(table, files) != nil {
		return stats, nil // Files that differ are an error for the statement that reads them.
	}
	return stats, st.guarded(ctx, table.RemoteName, func() error {
		stats.Columns = plan.Map(table.Columns, func(c plan.TableColumn) plan.ColumnStats { return summarize(c, files, stats.Rows) })
		return nil
	})
}

func summarize(c plan.TableColumn, files []*dataFile, rows float64) plan.ColumnStats {
	var stats plan.ColumnStats
	for _, f := range files {
		for group := range f.footer.NumRowGroups() {
			z := f.zone(group, f.field(c.RemoteName))
			stats.NullFraction += float64(z.nulls) / rows
			stats.Width += float64(z.bytes) / rows
			stats.Distinct = max(stats.Distinct, float64(z.distinct))
			if !z.low.IsNull() {
				connectors.Widen(&stats, c.Type, z.low)
				connectors.Widen(&stats, c.Type, z.high)
			}
		}
	}
	if width := c.Type.Layout().Width(); width > 0 {
		stats.Width = float64(width)
	}
	// One row group's count says little of a key; the width of its range says more.
	if isInteger(c.Type) && !stats.Min.IsNull() {
		stats.Distinct = min(rows, float64(stats.Max.Int())-float64(stats.Min.Int())+1)
	}
	return stats
}

func isInteger(t types.Type) bool {
	return t.OID == types.Int2 || t.OID == types.Int4 || t.OID == types.Int8
}
