package testenv_test

import (
	"testing"

	"fedproxy/internal/testenv"
)

func scalar(t *testing.T, d *testenv.Database, query string) string {
	t.Helper()
	var value string
	if err := d.DB.QueryRowContext(t.Context(), query).Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestCollations(t *testing.T) {
	t.Parallel()
	if got := scalar(t, testenv.New(t, testenv.Postgres), "SELECT 'a' < 'B'"); got != "false" {
		t.Errorf("in C.UTF-8, 'a' < 'B' is %s", got)
	}
	if got := scalar(t, testenv.NewICU(t), "SELECT 'a' < 'B'"); got != "true" {
		t.Errorf("in en-US, 'a' < 'B' is %s", got)
	}
}

func TestMySQLUsersSeeOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	for _, kind := range testenv.MySQLKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			mine, other := testenv.New(t, kind), testenv.New(t, kind)
			mine.Exec(t, "CREATE DATABASE "+mine.Name+"_sales; CREATE TABLE t (a int)")
			if got := scalar(t, mine, "SELECT count(*) FROM information_schema.schemata WHERE schema_name LIKE 't%'"); got != "2" {
				t.Errorf("the user sees %s databases, want 2", got)
			}
			scalar(t, other, "SELECT repeat('x', 100000)")
			scalar(t, other, "SELECT 1") // a statement is counted only after its reply
			if sent := other.BytesSent(t); sent < 100000 || mine.BytesSent(t) > 10000 {
				t.Errorf("bytes sent: %d and %d", sent, mine.BytesSent(t))
			}
		})
	}
}
