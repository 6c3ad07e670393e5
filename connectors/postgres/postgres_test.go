package postgres_test

import (
	"testing"

	"fedproxy/connectors/connectortest"
	"fedproxy/connectors/postgres"
	"fedproxy/internal/testenv"
	"fedproxy/sql/types"
)

var harness = connectortest.Harness{
	Open: postgres.Open,
	New:  func(tb testing.TB) connectortest.Database { return database(tb, testenv.New(tb, testenv.Postgres)) },
	Types: []types.OID{
		types.Bool, types.Int2, types.Int4, types.Float4, types.Float8, types.Numeric, types.Varchar, types.Bpchar, types.Bytea,
		types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval, types.UUID, types.JSON, types.JSONB,
	},
	Accepts: connectortest.AllWork, Keys: true, Snapshots: true,
}

const ourBackends = " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'fedproxy'"

func database(tb testing.TB, db *testenv.Database) connectortest.Database {
	exec := func(sql string) { tb.Helper(); db.Exec(tb, sql) }
	return connectortest.Database{
		URL: db.URL, Exec: exec,
		Create: connectortest.SQL{Exec: exec, Quote: `"`, TypeName: types.Type.String, Literal: connectortest.QuotedText}.Create,
		Server: &connectortest.Server{
			Impatient: "connect_timeout=1",
			Sleep:     "pg_sleep(60)::text",
			Running:   func() int { return count(tb, db, ourBackends+" AND wait_event = 'PgSleep'") },
			Kill:      func() { exec("SELECT pg_terminate_backend(pid, 200)" + ourBackends) },
		},
	}
}

func count(tb testing.TB, db *testenv.Database, from string) (n int) {
	if err := db.DB.QueryRowContext(tb.Context(), "SELECT count(*)"+from).Scan(&n); err != nil {
		tb.Fatal(err)
	}
	return n
}

// fixtureOn returns a fixture on a database that the test also uses directly.
func fixtureOn(tb testing.TB, db *testenv.Database) *connectortest.Fixture {
	h := harness
	h.New = func(tb testing.TB) connectortest.Database { return database(tb, db) }
	return h.Fixture(tb)
}

func TestConformance(t *testing.T) { connectortest.Run(t, harness) }

func TestWorkUnderAnotherCollation(t *testing.T) { harness.TestWork(fixtureOn(t, testenv.NewICU(t))) }
