package sqlite

import (
	"context"
	"strconv"
	"strings"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

const (
	// viewRows is a guess, since counting a view computes it.
	viewRows   = 100_000
	sampleRows = 4096
)

func (s *source) Statistics(ctx context.Context, table *plan.Table) (*plan.Statistics, error) {
	if table.Kind == plan.KindView {
		return &plan.Statistics{Rows: viewRows}, nil
	}
	stats := &plan.Statistics{}
	return stats, s.inspect(ctx, func(c *conn) error {
		if err := c.confirm(ctx, &plan.Scan{Table: table}); err != nil {
			return err
		}
		count, err := c.queryText(ctx, `SELECT count(*) FROM "`+strings.ReplaceAll(table.RemoteName, `"`, `""`)+`"`)
		if err != nil {
			return err
		}
		if stats.Rows, err = strconv.ParseFloat(count[0][0], 64); err != nil {
			return err
		}
		stats.Columns = (&snapshot{source: s, conn: c, turn: connectors.NewTurn()}).summarize(ctx, table, stats.Rows)
		return context.Cause(ctx)
	})
}

// summarize describes the columns from the table's first rows. It returns nil if
// they cannot be read, which is an error only for the queries that read them.
func (s *snapshot) summarize(ctx context.Context, table *plan.Table, rows float64) []plan.ColumnStats {
	scan := &plan.Scan{Table: table}
	for i, c := range table.Columns {
		if c.Type.OID != types.Bytea && c.Type.OID != types.JSON {
			scan.Cols, scan.Ordinals = append(scan.Cols, &plan.Column{Name: c.Name, Type: c.Type}), append(scan.Ordinals, i)
		}
	}
	stream, err := s.Open(ctx, plan.Whole(&plan.Limit{Input: scan, Count: &plan.Const{Value: types.NewInt(sampleRows), Type: types.Int8.Type()}}))
	if err != nil {
		return nil
	}
	sample, err := batch.Collect(stream)
	if err != nil {
		return nil
	}
	columns := make([]plan.ColumnStats, len(table.Columns))
	for i, ordinal := range scan.Ordinals {
		values := plan.Map(sample, func(row []types.Value) types.Value { return row[i] })
		columns[ordinal] = connectors.Summarize(scan.Cols[i].Type, values, rows)
	}
	for _, index := range table.Indexes {
		// The rows are likely in a key's order, so the first of them show little of its range.
		if rows > sampleRows && index.Primary {
			columns[index.Columns[0]].Min, columns[index.Columns[0]].Max = types.Null, types.Null
		}
	}
	return columns
}
