package postgres_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"fedproxy/connectors"
	"fedproxy/connectors/connectortest"
	"fedproxy/connectors/postgres"
	"fedproxy/internal/testenv"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func withParameter(f *connectortest.Fixture, name, value string) string {
	u, err := url.Parse(f.URL)
	f.Check(err)
	parameters := u.Query()
	parameters.Set(name, value)
	u.RawQuery = parameters.Encode()
	return u.String()
}

func TestLibpqParameters(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec("CREATE VIEW who AS SELECT current_setting('application_name')")
	for _, parameter := range [][2]string{
		{"keepalives", "0"}, {"keepalives_idle", "30"}, {"hostaddr", "127.0.0.1"}, {"gssencmode", "disable"},
		{"ssl_min_protocol_version", "TLSv1.3"}, {"fallback_application_name", "other"}, {"client_encoding", "LATIN1"},
		{"target_session_attrs", "read-write"}, {"connect_timeout", "20"},
	} {
		f.URL = withParameter(f, parameter[0], parameter[1])
	}
	f.Reopen(f.URL, 0)
	f.Gives(f.Scan("who"), "other")
	_, err := postgres.Open(connectors.Config{Name: connectortest.SourceName, URL: withParameter(f, "gssencmode", "require")})
	f.Fails(err, pgerr.ConfigFileError, "gssencmode")
}

func TestSettingsArePinned(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`
		ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Tokyo'; ALTER ROLE CURRENT_USER SET DateStyle = 'German';
		ALTER ROLE CURRENT_USER SET extra_float_digits = -5; ALTER ROLE CURRENT_USER SET standard_conforming_strings = off;
		CREATE VIEW shown AS SELECT to_timestamp(0)::text AS a, pi()::text AS b, current_setting('standard_conforming_strings') AS c;
		CREATE SEQUENCE counter; CREATE VIEW writes AS SELECT nextval('counter')`)
	f.Gives(f.Scan("shown"), "1970-01-01 00:00:00+00|3.141592653589793|on")
	_, err := f.Fetch(f.Scan("writes"))
	f.Fails(err, pgerr.ReadOnlySQLTransaction)
}

func TestAnErrorKeepsItsCodeAndTheSnapshot(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec("CREATE TABLE t AS SELECT 0 AS n; CREATE VIEW failing AS SELECT 1 / n FROM t")
	table := plan.Whole(f.Scan("t"))
	snapshot, _ := f.Begin(connectors.SnapshotOptions{})
	_, err := connectortest.Read(t.Context(), snapshot, plan.Whole(f.Scan("failing")))
	f.Fails(err, pgerr.DivisionByZero)
	f.Exec("UPDATE t SET n = 1")
	rows, err := connectortest.Read(t.Context(), snapshot, table)
	f.Check(err)
	f.Equal("rows", rows, []string{"0"})
}

func TestNaNNeedsTheWideForm(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec("CREATE TABLE t (a numeric(7,3), b numeric(7)); INSERT INTO t VALUES ('NaN', 'NaN')")
	for i := range 2 {
		scan := f.Scan("t")
		scan.Cols[i].Type = scan.Cols[i].Type.Wide()
		if _, err := f.Fetch(scan); !errors.Is(err, types.ErrNeedsWide) {
			t.Errorf("got %v", err)
		}
		scan.Cols[1-i].Type = scan.Cols[1-i].Type.Wide()
		f.Gives(scan, "NaN|NaN")
	}
}

func TestUnconstrainedNumericsKeepTheirScales(t *testing.T) {
	f := harness.Fixture(t)
	f.Load("mass", []connectortest.Column{{Name: "v", Type: types.Numeric.Type()}}, wideValues...)
	f.Gives(f.Scan("mass"), wideValues...)
}

var wideValues = []string{
	"0", "0.000", "2.50", "-10000", "NaN", "-Infinity", "1" + strings.Repeat("0", 42), "0." + strings.Repeat("0", 50) + "7",
}

// The follower queues behind the ALTER TABLE, which waits for the leader.
func TestAFollowerDoesNotDeadlockBehindALock(t *testing.T) {
	db := testenv.New(t, testenv.Postgres)
	f := fixtureOn(t, db)
	f.Exec("CREATE TABLE t AS SELECT generate_series(1, 1000) AS n")
	scan := f.Scan("t")
	var first batch.Stream
	snapshot, end := f.Begin(connectors.SnapshotOptions{BeforeWait: func() { _, _ = connectortest.Count(first) }})
	first = f.Start(t.Context(), snapshot, scan)

	altered := make(chan error)
	go func() {
		_, err := db.DB.ExecContext(t.Context(), "ALTER TABLE t ADD m int")
		altered <- err
	}()
	f.Eventually("ALTER TABLE waits", func() bool { return count(t, db, " FROM pg_locks WHERE NOT granted AND relation = 't'::regclass") > 0 })
	rows, err := connectortest.Read(t.Context(), snapshot, plan.Whole(scan))
	f.Check(err)
	f.Equal("rows", len(rows), 1000)
	end()
	f.Check(<-altered)
}

func TestALargeScanIsSplitUnderOneSnapshot(t *testing.T) {
	const rows = 40_000
	db := testenv.New(t, testenv.Postgres)
	f := fixtureOn(t, db)
	f.Exec(fmt.Sprintf(`CREATE TABLE purse (id int PRIMARY KEY, coins int) WITH (fillfactor = 10);
		INSERT INTO purse SELECT g, 10 FROM generate_series(1, %d) g; ALTER TABLE purse ADD pad char(40) DEFAULT random();
		ANALYZE purse`, rows))
	scan := f.Scan("purse")
	splitBackends := func() int { return count(t, db, ourBackends+" AND query LIKE '%ctid%'") }

	snapshot, end := f.Begin(connectors.SnapshotOptions{Lone: true})
	f.Start(t.Context(), snapshot, plan.Where(scan, f.Compare(scan.Cols[0], plan.Gt, "5"))).Close()
	f.Equal("split scans where an index serves", splitBackends(), 0)
	end()

	snapshot, end = f.Begin(connectors.SnapshotOptions{Lone: true})
	stream := f.Start(t.Context(), snapshot, scan)
	f.Eventually("the scan is split", func() bool { return splitBackends() > 1 })
	f.Check(stream.Close())
	end()

	snapshot, _ = f.Begin(connectors.SnapshotOptions{})
	rich := plan.Whole(plan.Where(scan, f.Compare(scan.Cols[1], plan.Eq, "10")))
	before, err := connectortest.Read(t.Context(), snapshot, rich)
	f.Check(err)
	f.Exec("UPDATE purse SET coins = 0 WHERE id % 1000 = 0; INSERT INTO purse SELECT -g, 10 FROM generate_series(1, 500) g")
	after, err := connectortest.Read(t.Context(), snapshot, rich)
	f.Check(err)
	f.Equal("rows", len(slices.Compact(slices.Clone(before))), rows)
	f.Equal("rows are the same after a write", slices.Equal(before, after), true)
	grown, err := f.Fetch(scan)
	f.Check(err)
	f.Equal("rows of the grown table", len(grown), rows+500)
}

func TestRelay(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec("CREATE TABLE t AS SELECT 258 AS a, 258 AS b, NULL::text AS c, to_timestamp(0) AS d")
	r := plan.Whole(f.Scan("t"))
	snapshot, _ := f.Begin(connectors.SnapshotOptions{Lone: true})
	relayer, binary := snapshot.(connectors.Relayer), []bool{true, false, false, false}

	rows, err := relayer.Relay(t.Context(), r, binary, &types.Format{Zone: time.FixedZone("+09", 9*3600)})
	if rows != nil || err != nil {
		t.Fatalf("relayed a timestamptz into another zone: %v", err)
	}
	rows, err = relayer.Relay(t.Context(), r, binary, types.DefaultFormat())
	f.Check(err)
	defer rows.Close()
	row, err := rows.Next()
	f.Check(err)
	f.Equal("row", row, [][]byte{{0, 0, 1, 2}, []byte("258"), nil, []byte("1970-01-01 00:00:00+00")})
	if _, err := rows.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("ended with %v", err)
	}
}

func BenchmarkFetch(b *testing.B) { connectortest.Benchmark(b, harness) }
