package bind_test

import (
	"strings"
	"testing"

	"fedproxy/internal/tpc"
	"fedproxy/sql/plan"
)

func TestBenchmarkQueriesMatchPostgreSQL(t *testing.T) {
	for _, suite := range []tpc.Suite{tpc.H, tpc.DS} {
		t.Run(string(suite), func(t *testing.T) {
			data, err := tpc.Generate(t.Context(), suite, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer data.Close()
			o := newOracle(t, strings.Join(plan.Map(data.Tables, tpc.Table.Definition), ";\n"))
			for _, sql := range data.Queries {
				if want := o.describe(t, sql); want.Code != "" {
					t.Errorf("PostgreSQL refuses %s\n%s", sql, want.Message)
				}
				o.check(t, sql)
			}
		})
	}
}
