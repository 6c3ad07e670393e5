package clients

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

// BenchmarkGetColumns times pgJDBC's listing of all columns of 5,000 tables, as the client sees it.
func BenchmarkGetColumns(b *testing.B) {
	const tables, runs = 5000, 6
	crm := testenv.New(b, testenv.Postgres)
	harness.CreateTables(b, crm, tables)
	for name, server := range map[string]string{"PostgreSQL": crm.URL, "fedproxy": startSecureProxy(b, "--source=crm="+crm.URL)} {
		b.Run(name, func(b *testing.B) {
			var seconds []float64
			for line := range strings.Lines(run(b, environment(b, server), append(java("Jdbc.java"), strconv.Itoa(runs)))) {
				var rows, nanoseconds float64
				if _, err := fmt.Sscanf(line, "[%f, %f]", &rows, &nanoseconds); err != nil || rows < 10*tables {
					b.Fatal(line, err)
				}
				seconds = append(seconds, nanoseconds/1e9)
			}
			b.ReportMetric(seconds[0], "s/first")
			b.ReportMetric(seconds[runs-1], "s/warm")
			b.ReportMetric(0, "ns/op")
		})
	}
}
