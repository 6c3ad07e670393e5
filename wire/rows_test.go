package wire

import (
	"io"
	"slices"
	"testing"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

// typicalBatch has a column of each common type.
func typicalBatch(t testing.TB) *batch.Batch {
	columns := []types.Type{
		types.Int4.Type(), types.Int8.Type(), types.Bool.Type(), types.Float8.Type(), types.Text.Type(), types.NumericType(15, 2),
		types.Numeric.Type(), types.Date.Type(), types.Timestamp.Type(), types.Timestamptz.Type(), types.UUID.Type(),
	}
	texts := []string{
		"123456", "9876543210", "t", "1.25", "some words of text", "12345.67",
		"3.14159", "2024-05-06", "2024-05-06 07:08:09.5", "2024-05-06 07:08:09+00", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
	}
	row := make([]types.Value, len(columns))
	for i, text := range texts {
		var err error
		if row[i], err = types.Parse(columns[i], text, types.DefaultFormat()); err != nil {
			t.Fatal(err)
		}
	}
	b, err := batch.FromValues(columns, slices.Repeat([][]types.Value{row}, 1000)).Next()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func sinks(t testing.TB) map[string]RowSink {
	w, format := &Writer{to: io.Discard}, types.DefaultFormat()
	csv, err := w.CopyOut(nil, CopyOptions{CSV: true, Delimiter: ',', Quote: '"', ForceQuote: make([]bool, 11)}, format)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]RowSink{"text": w.DataRows(nil, format), "binary": w.DataRows(Formats{true}, format), "csv": csv}
}

func TestRowsDoNotAllocate(t *testing.T) {
	b := typicalBatch(t)
	for name, sink := range sinks(t) {
		allocations := testing.AllocsPerRun(3, func() {
			if err := sink.Rows(b, 0, b.Rows); err != nil {
				t.Fatal(err)
			}
		})
		// The buffer grows a few times.
		if int(allocations) > b.Rows/16 {
			t.Errorf("%s: %v allocations for %d rows", name, allocations, b.Rows)
		}
	}
}

func BenchmarkRows(b *testing.B) {
	rows := typicalBatch(b)
	for name, sink := range sinks(b) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := sink.Rows(rows, 0, rows.Rows); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*rows.Rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
