package mysql_test

import (
	"database/sql"
	"encoding/hex"
	"strings"
	"testing"

	"fedproxy/connectors/connectortest"
	"fedproxy/connectors/mysql"
	"fedproxy/internal/testenv"
	"fedproxy/sql/types"
)

func harness(kind testenv.Kind) connectortest.Harness {
	h := connectortest.Harness{
		Open: mysql.Open,
		New:  func(tb testing.TB) connectortest.Database { return database(tb, testenv.New(tb, kind)) },
		Types: []types.OID{
			types.Bool, types.Int2, types.Int4, types.Float4, types.Float8, types.Numeric, types.Varchar, types.Bpchar, types.Bytea,
			types.Date, types.Timestamp, types.Timestamptz, types.Interval,
		},
		Lacks:   []string{"NaN", "Infinity", "-Infinity", "infinity", "-infinity", "0044-03-15 BC", "1 year 2 mons -3 days +04:05:06"},
		Accepts: connectortest.AllWork, Keys: true, Snapshots: true,
	}
	if kind == testenv.MariaDB {
		h.Types = append(h.Types, types.UUID)
	} else {
		h.Types = append(h.Types, types.JSON)
	}
	return h
}

func typeName(t types.Type) string {
	name, ok := map[types.OID]string{
		types.Bool: "bit(1)", types.Float4: "float", types.Text: "longtext", types.Bytea: "blob",
		types.Timestamp: "datetime(6)", types.Timestamptz: "timestamp(6) NULL", types.Interval: "time(6)",
	}[t.OID]
	if ok {
		return name
	}
	return t.String()
}

func literal(t types.Type, v types.Value) string {
	switch t.OID {
	case types.Bool:
		return map[bool]string{true: "1", false: "0"}[v.Bool()]
	case types.Bytea:
		return "X'" + hex.EncodeToString([]byte(v.Str())) + "'"
	case types.Timestamptz:
		return connectortest.QuotedText(types.Timestamp.Type(), v)
	default:
		return strings.ReplaceAll(connectortest.QuotedText(t, v), `\`, `\\`)
	}
}

func database(tb testing.TB, db *testenv.Database) connectortest.Database {
	// With one connection, the test's own is told from fedproxy's and keeps its settings.
	db.DB.SetMaxOpenConns(1)
	exec := func(sql string) { tb.Helper(); db.Exec(tb, sql) }
	others := func(condition string) []string {
		var ids sql.NullString
		err := db.DB.QueryRowContext(tb.Context(),
			"SELECT group_concat(id) FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND db = DATABASE() AND "+condition).Scan(&ids)
		if err != nil {
			tb.Fatal(err)
		}
		return strings.FieldsFunc(ids.String, func(r rune) bool { return r == ',' })
	}
	return connectortest.Database{
		URL: db.URL, Exec: exec,
		Create: connectortest.SQL{Exec: exec, Quote: "`", TypeName: typeName, Literal: literal}.Create,
		Server: &connectortest.Server{
			Impatient: "timeout=1s",
			Sleep:     "SLEEP(60)",
			Running:   func() int { return len(others("state = 'User sleep'")) },
			Kill: func() {
				for _, id := range others("true") {
					exec("KILL " + id)
				}
			},
		},
	}
}

// onEach runs a test on MySQL and on MariaDB.
func onEach(t *testing.T, test func(*connectortest.Fixture)) {
	for _, kind := range testenv.MySQLKinds() {
		t.Run(string(kind), func(t *testing.T) { test(harness(kind).Fixture(t)) })
	}
}

func TestConformance(t *testing.T) {
	for _, kind := range testenv.MySQLKinds() {
		t.Run(string(kind), func(t *testing.T) { connectortest.Run(t, harness(kind)) })
	}
}

func BenchmarkFetch(b *testing.B) {
	for _, kind := range testenv.MySQLKinds() {
		b.Run(string(kind), func(b *testing.B) { connectortest.Benchmark(b, harness(kind)) })
	}
}
