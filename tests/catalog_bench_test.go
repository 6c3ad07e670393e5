package tests

import (
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

// columnListing has the shape of what JDBC drivers send to list all columns.
const columnListing = `
SELECT n.nspname, c.relname, a.attname, a.atttypid, a.attnotnull OR (t.typtype = 'd' AND t.typnotnull), a.atttypmod, a.attlen,
	row_number() OVER (PARTITION BY a.attrelid ORDER BY a.attnum) AS position, nullif(a.attidentity, ''),
	pg_get_expr(d.adbin, d.adrelid), s.description, t.typbasetype
FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid JOIN pg_attribute a ON a.attrelid = c.oid
JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
LEFT JOIN pg_description s ON s.objoid = c.oid AND s.objsubid = a.attnum
WHERE c.relkind IN ('r', 'p', 'v', 'f', 'm') AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY 1, 2, position`

func BenchmarkBrowsing5000Tables(b *testing.B) {
	rig := harness.New(b)
	harness.CreateTables(b, rig.Source(b, "crm", testenv.Postgres).Database, 5000)
	rig.Start(b)
	if got := psql(b, rig.Proxy.URL, `\d t1234`); !strings.Contains(got, "t1234_pkey") {
		b.Fatal(got)
	}
	b.Run("describe", func(b *testing.B) {
		for b.Loop() {
			psql(b, rig.Proxy.URL, `\d t1234`)
		}
	})
	b.Run("columns", func(b *testing.B) {
		for b.Loop() {
			rig.Query(b, columnListing)
		}
	})
}
