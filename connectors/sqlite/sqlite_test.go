package sqlite_test

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fedproxy/connectors"
	"fedproxy/connectors/connectortest"
	"fedproxy/connectors/sqlite"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

var harness = connectortest.Harness{
	Open:  sqlite.Open,
	New:   newDatabase,
	Types: []types.OID{types.Bool, types.Float8, types.Numeric, types.Bytea, types.Date, types.Time, types.Timestamp, types.Timestamptz, types.UUID, types.JSON},
	Lacks: []string{
		"0044-03-15 BC", "infinity", "-infinity", "-9999999999999999999999999999.9999999999", "18446744073709551616.0000000000",
	},
	Accepts:   connectortest.AllWork,
	Keys:      true,
	Snapshots: true,
}

func newDatabase(tb testing.TB) connectortest.Database {
	path := filepath.Join(tb.TempDir(), "a #1 100%?.db")
	db, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: "_journal=wal&_sync=off"}).String())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { db.Close() })
	exec := func(statement string) {
		if _, err := db.ExecContext(tb.Context(), statement); err != nil {
			tb.Fatalf("%.200s: %v", statement, err)
		}
	}
	exec("VACUUM")
	tables := connectortest.SQL{Exec: exec, Quote: `"`, TypeName: typeName, Literal: literal}
	return connectortest.Database{URL: (&url.URL{Scheme: "sqlite", Path: path}).String(), Create: tables.Create, Exec: exec}
}

func typeName(t types.Type) string {
	if t.OID == types.Bytea {
		return "blob"
	}
	return strings.TrimSuffix(t.String(), " without time zone")
}

func literal(t types.Type, v types.Value) string {
	if t.OID == types.Bytea {
		return "x'" + hex.EncodeToString([]byte(v.Str())) + "'"
	}
	return connectortest.QuotedText(t, v)
}

func TestConformance(t *testing.T) { connectortest.Run(t, harness) }

func TestValuesAreReadByDeclaredType(t *testing.T) {
	f := harness.Fixture(t)
	for _, c := range []struct{ declared, stored, typ, want string }{
		{"UNSIGNED BIG INT", "5", "bigint", "5"},
		{"TINYINT(1)", "300", "bigint", "300"},
		{"VARCHAR(2)", "'long'", "text", "long"},
		{"", "1.5", "text", "1.5"},
		{"POINT", "'(1,2)'", "text", "(1,2)"},
		{"BOOLEAN", "0", "boolean", "f"},
		{"DECIMAL (5, 2)", "0.1 + 0.2", "numeric(5,2)", "0.30"},
		{"DECIMAL(5,2)", "1.005", "numeric(5,2)", "1.01"},
		{"NUMERIC", "1.25", "numeric", "1.25"},
		{"DATETIME", "'2024-05-06T07:08:09.5Z'", "timestamp without time zone", "2024-05-06 07:08:09.5"},
	} {
		f.Exec("DROP TABLE IF EXISTS t; CREATE TABLE t (V " + c.declared + "); INSERT INTO t VALUES (" + c.stored + ")")
		scan := f.Scan("t")
		f.Equal(c.declared, scan.Cols[0].Name+" "+scan.Cols[0].Type.String(), "v "+c.typ)
		f.Gives(scan, c.want)
	}
}

func TestValueThatDoesNotFitNamesItsColumn(t *testing.T) {
	f := harness.Fixture(t)
	for _, c := range []struct {
		declared, stored string
		code             pgerr.Code
	}{
		{"INTEGER", "'seven'", pgerr.InvalidTextRepresentation},
		{"INTEGER", "1.5", pgerr.InvalidTextRepresentation},
		{"INTEGER", "1e30", pgerr.NumericValueOutOfRange},
		{"BOOLEAN", "2", pgerr.InvalidTextRepresentation},
		{"DECIMAL(3,2)", "10", pgerr.NumericValueOutOfRange},
		{"DATE", "'2024-02-30'", pgerr.InvalidTextRepresentation},
		{"DATE", "'2024-2-3'", pgerr.InvalidTextRepresentation},
		{"DATETIME", "1700000000", pgerr.InvalidTextRepresentation},
		{"DATETIME", "'now'", pgerr.InvalidTextRepresentation},
		{"TEXT", "CAST(x'ff' AS TEXT)", pgerr.CharacterNotInRepertoire},
		{"JSON", "'{'", pgerr.InvalidTextRepresentation},
	} {
		f.Exec("DROP TABLE IF EXISTS t; CREATE TABLE t (odd " + c.declared + "); INSERT INTO t VALUES (" + c.stored + ")")
		_, err := f.Fetch(f.Scan("t"))
		f.Fails(err, c.code, "odd")
		f.Equal("rows", f.Statistics("t").Rows, 1.0)
	}
}

func TestKeys(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`CREATE TABLE parent (id INTEGER PRIMARY KEY, code TEXT UNIQUE, price DECIMAL(5,2) UNIQUE);
		CREATE TABLE child (name TEXT PRIMARY KEY, parent INT REFERENCES parent);
		CREATE INDEX lowered ON child (lower(name));
		CREATE VIEW broken AS SELECT * FROM missing`)
	parent, child := f.Table("parent"), f.Table("child")
	f.Equal("NOT NULL", []bool{parent.Columns[0].NotNull, child.Columns[0].NotNull}, []bool{true, false})
	f.Equal("unique", plan.Map(parent.Indexes, func(i plan.Index) bool { return i.Unique }), []bool{true, true, false})
	f.Equal("a key that may be NULL", child.Indexes, []plan.Index{{Name: "child_pkey", Columns: []int{0}, Unique: true}})
	f.Equal("references", child.ForeignKeys[0].RemoteColumns, []string{"id"})
}

func TestCancelInterruptsAStatementWithoutRows(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec("CREATE VIEW forever AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r")
	snapshot, _ := f.Begin(connectors.SnapshotOptions{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := connectortest.Read(ctx, snapshot, plan.Whole(f.Scan("forever"))); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestBadFiles(t *testing.T) {
	f, path := harness.Fixture(t), filepath.Join(t.TempDir(), "other")
	f.Reopen("sqlite://"+path, 0)
	_, err := f.Source.Schemas(t.Context())
	f.Fails(err, pgerr.SQLClientUnableToEstablishSqlconnection)
	if _, err := os.Stat(path); err == nil {
		t.Error("the missing file was created")
	}
	f.Check(os.WriteFile(path, []byte(strings.Repeat("no database ", 100)), 0o600))
	_, err = f.Source.Schemas(t.Context())
	f.Fails(err, pgerr.DataCorrupted)
	_, err = sqlite.Open(connectors.Config{Name: connectortest.SourceName, URL: "sqlite://relative.db"})
	f.Fails(err, pgerr.ConfigFileError)
}
