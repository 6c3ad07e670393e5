package oracle_test

import (
	"testing"

	"fedproxy/internal/oracle"
	"fedproxy/internal/testenv"
)

func TestCheck(t *testing.T) {
	database := testenv.New(t, testenv.Postgres)
	database.Exec(t, "CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (1, 'b'), (2, 'c'), (2, 'd')) v(k, s)")
	conn := database.Connect(t).PgConn()
	for _, test := range []struct {
		want, got string
		same      bool
	}{
		{"TABLE t", "TABLE t ORDER BY s DESC", true},
		{"TABLE t ORDER BY k", "TABLE t ORDER BY k, s DESC", true},
		{"SELECT k + 1, s FROM t ORDER BY k + 1", "SELECT k + 1, s FROM t ORDER BY k, s DESC", true},
		{"TABLE t ORDER BY 1", "TABLE t ORDER BY s DESC", false},
		{"SELECT s FROM t ORDER BY k, s", "SELECT s FROM t ORDER BY k, s DESC", false},
		{"TABLE t ORDER BY k LIMIT 3", "TABLE t ORDER BY k, s DESC LIMIT 3", true},
		{"TABLE t ORDER BY k LIMIT 1", "SELECT 1 AS k, 'c' AS s", false},
		{"TABLE t LIMIT 2", "SELECT 1 AS k, 'a' AS s FROM t LIMIT 2", false},
		{"TABLE t", "TABLE t LIMIT 3", false},
		{"VALUES (1), (1), (2)", "VALUES (1), (2), (2)", false},
		{"SELECT 1 AS a", "SELECT 1 AS b", false},
		{"SELECT 1 AS a", "SELECT 1::int8 AS a", false},
		{"SELECT 1.0", "SELECT 1.00", false},
		{"SELECT NULL::text", "SELECT ''::text", false},
		{"VALUES (0.3::float8), (1)", "VALUES (1), (0.1::float8 + 0.2)", true},
		{"SELECT 0.3::float8", "SELECT 0.3000001::float8", false},
		{"SELECT '0'::float8", "SELECT '-0'::float8", false},
		{"SELECT 'Infinity'::float8", "SELECT '1'::float8", false},
		{"SELECT 1/0", "SELECT 2/0", true},
		{"SELECT 1/0", "SELECT 'x'::int", false},
		{"SELECT 1", "SELECT 1/0", false},
	} {
		for _, formats := range [][]int16{nil, {1}} {
			want, err := oracle.Expect(t.Context(), conn, oracle.Statement{SQL: test.want, Formats: formats})
			if err != nil {
				t.Fatal(err)
			}
			got, err := oracle.Ask(t.Context(), conn, oracle.Statement{SQL: test.got, Formats: formats})
			if err != nil {
				t.Fatal(err)
			}
			if err := want.Check(t.Context(), got); (err == nil) != test.same {
				t.Errorf("%s against %s in formats %v: %v", test.got, test.want, formats, err)
			}
		}
	}
}
