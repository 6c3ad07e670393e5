package connectortest

import (
	"fmt"
	"testing"

	"fedproxy/connectors"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// Benchmark measures the fetching of a table of four common types into batches, and the fixed cost of a fetch.
func Benchmark(b *testing.B, h Harness) {
	const rows = 400_000
	f := h.Fixture(b)
	price := types.NumericType(15, 2)
	table := Table{Name: "sales", Columns: []Column{
		bigint("id"), {Name: "price", Type: price}, {Name: "day", Type: types.Date.Type()}, {Name: "note", Type: types.CharType(types.Varchar, 30)},
	}}
	for i := range int64(rows) {
		table.Rows = append(table.Rows, []types.Value{
			types.NewInt(i), types.NewScaled(types.Int128{Lo: uint64(i * 37)}, 2), types.NewInt(9000 + i%2500), types.NewStr(fmt.Sprint("customer number ", i)),
		})
	}
	f.Create(table)
	sales := f.Scan("sales")
	sales.Table.Stats = f.Statistics("sales")
	for _, c := range []struct {
		name string
		node plan.Node
		rows int
	}{{"four columns", sales, rows}, {"two numbers", only(sales, sales.Cols[:2]...), rows}, {"one row", f.loadOne(), 1}} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got, err := countRows(b, f.Source, c.node); err != nil || got != c.rows {
					b.Fatalf("%d rows: %v", got, err)
				}
			}
			b.ReportMetric(float64(b.N*c.rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func countRows(b *testing.B, source connectors.Source, n plan.Node) (int, error) {
	snapshot, err := source.Begin(b.Context(), connectors.SnapshotOptions{Lone: true})
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	stream, err := snapshot.Open(b.Context(), plan.Whole(n))
	if err != nil {
		return 0, err
	}
	return Count(stream)
}
