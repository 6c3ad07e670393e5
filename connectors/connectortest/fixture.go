package connectortest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// SourceName is the name of every source that a Fixture opens.
const SourceName = "under_test"

// Fixture is an empty database with a source on it. Its methods fail the test on any error that they do not return.
type Fixture struct {
	testing.TB
	Database
	Source connectors.Source
	open   func(connectors.Config) (connectors.Source, error)
}

// serverWatch stays for as long as a test server that this process happened to start.
var serverWatch = goleak.IgnoreAnyFunction("fedproxy/internal/testenv.Spawn.func1")

// Fixture returns a new Fixture, which also serves a connector's own tests.
func (h Harness) Fixture(tb testing.TB) *Fixture {
	before := goleak.IgnoreCurrent()
	tb.Cleanup(func() { goleak.VerifyNone(tb, before, serverWatch) })
	f := &Fixture{TB: tb, Database: h.New(tb), open: h.Open}
	f.Reopen(f.URL, 0)
	return f
}

// Reopen replaces the source by one with another URL or cap.
func (f *Fixture) Reopen(url string, maxConnections int) {
	f.Helper()
	source, err := f.open(connectors.Config{Name: SourceName, URL: url, MaxConnections: maxConnections})
	f.Check(err)
	f.Source = source
	f.Cleanup(func() { f.Check(source.Close()) })
}

// Check fails the test on an error.
func (f *Fixture) Check(err error) {
	f.Helper()
	if err != nil {
		e := pgerr.From(err)
		f.Fatalf("%s: %v (%s; %v)", e.Code, err, e.Detail, e.Cause)
	}
}

// Equal reports a difference.
func (f *Fixture) Equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Fails checks an error's SQLSTATE, and that it names the source and each of the words.
func (f *Fixture) Fails(err error, code pgerr.Code, words ...string) {
	f.Helper()
	if pgerr.CodeOf(err) != code {
		f.Fatalf("got %q (%v), want %s", pgerr.CodeOf(err), err, code)
	}
	e := pgerr.From(err)
	for _, word := range append(words, SourceName) {
		if !strings.Contains(e.Message+e.Detail, word) {
			f.Errorf("%q (%s) does not mention %s", e.Message, e.Detail, word)
		}
	}
}

// IsStale checks that a fetch found its table changed.
func (f *Fixture) IsStale(rows []string, err error) {
	f.Helper()
	if !errors.Is(err, connectors.ErrStaleMetadata) {
		f.Fatalf("got %q and error %v, want stale metadata", rows, err)
	}
	f.Fails(err, pgerr.CodeOf(err))
}

// Eventually waits for a condition.
func (f *Fixture) Eventually(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Tables describes the default schema afresh.
func (f *Fixture) Tables() []*plan.Table {
	f.Helper()
	schemas, err := f.Source.Schemas(f.Context())
	f.Check(err)
	defaults := plan.Keep(schemas, func(s connectors.Schema) bool { return s.Default })
	if len(defaults) != 1 {
		f.Fatalf("want one default among %v", schemas)
	}
	tables, err := f.Source.Tables(f.Context(), defaults[0].Name)
	f.Check(err)
	return tables
}

// Table describes a table of the default schema afresh.
func (f *Fixture) Table(name string) *plan.Table {
	f.Helper()
	tables := f.Tables()
	i := slices.IndexFunc(tables, func(t *plan.Table) bool { return t.Name == name })
	if i < 0 {
		f.Fatalf("no table %q among %q", name, plan.Map(tables, func(t *plan.Table) string { return t.Name }))
	}
	return tables[i]
}

// Scan returns a scan of all of a table's columns.
func (f *Fixture) Scan(name string) *plan.Scan {
	f.Helper()
	scan := &plan.Scan{Table: f.Table(name)}
	for i, c := range scan.Table.Columns {
		scan.Cols, scan.Ordinals = append(scan.Cols, &plan.Column{Name: c.Name, Type: c.Type}), append(scan.Ordinals, i)
	}
	return scan
}

// Statistics estimates a table of the default schema.
func (f *Fixture) Statistics(name string) *plan.Statistics {
	f.Helper()
	stats, err := f.Source.Statistics(f.Context(), f.Table(name))
	f.Check(err)
	return stats
}

// Begin returns a snapshot, and a function that closes it if the end of the test is too late.
func (f *Fixture) Begin(options connectors.SnapshotOptions) (connectors.Snapshot, func()) {
	f.Helper()
	snapshot, err := f.Source.Begin(f.Context(), options)
	f.Check(err)
	end := sync.OnceFunc(func() { f.Check(snapshot.Close()) })
	f.Cleanup(end)
	return snapshot, end
}

// Start opens a fetch and reads its first batch.
func (f *Fixture) Start(ctx context.Context, snapshot connectors.Snapshot, n plan.Node) batch.Stream {
	f.Helper()
	stream, err := snapshot.Open(ctx, plan.Whole(n))
	f.Check(err)
	f.Cleanup(func() { f.Check(stream.Close()) })
	_, err = stream.Next()
	f.Check(err)
	return stream
}

// Fetch runs n by itself, and returns its rows as Read does.
func (f *Fixture) Fetch(n plan.Node) ([]string, error) {
	snapshot, err := f.Source.Begin(f.Context(), connectors.SnapshotOptions{Lone: true})
	if err != nil {
		return nil, err
	}
	rows, err := Read(f.Context(), snapshot, plan.Whole(n))
	return rows, errors.Join(err, snapshot.Close())
}

// Gives checks the rows of n, in any order.
func (f *Fixture) Gives(n plan.Node, want ...string) {
	f.Helper()
	got, err := f.Fetch(n)
	f.Check(err)
	f.Equal(f.Source.Describe(plan.Whole(n)), got, slices.Sorted(slices.Values(want)))
}

// Read returns the rows of r, sorted, as text with | between the columns.
func Read(ctx context.Context, snapshot connectors.Snapshot, r plan.Relation) ([]string, error) {
	stream, err := snapshot.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	var rows []string
	err = batch.Each(stream, func(b *batch.Batch) error {
		got := plan.Map(b.Columns, func(c batch.Column) types.Type { return c.Type })
		if b.Rows == 0 || !slices.Equal(got, r.Types()) {
			return fmt.Errorf("a batch has %d rows of %v, want some of %v", b.Rows, got, r.Types())
		}
		for i := range b.Rows {
			rows = append(rows, rowText(got, b.Row(i)))
		}
		return nil
	})
	slices.Sort(rows)
	return rows, err
}

// Count reads the rest of a stream, closes it and returns the number of rows.
func Count(stream batch.Stream) (int, error) {
	rows := 0
	err := batch.Each(stream, func(b *batch.Batch) error {
		rows += b.Rows
		return nil
	})
	return rows, err
}

var utc = types.DefaultFormat()

func rowText(columns []types.Type, row []types.Value) string {
	fields := make([]string, len(row))
	for i, v := range row {
		fields[i] = Text(columns[i], v)
	}
	return strings.Join(fields, "|")
}

// Text returns a value as PostgreSQL prints it in UTC, or NULL.
func Text(t types.Type, v types.Value) string {
	if v.IsNull() {
		return "NULL"
	}
	return string(types.AppendText(nil, t, v, utc))
}

// Value undoes Text.
func (f *Fixture) Value(t types.Type, text string) types.Value {
	f.Helper()
	if text == "NULL" {
		return types.Null
	}
	v, err := types.Parse(t, text, utc)
	f.Check(err)
	return v
}

// Compare returns the filter "column op constant".
func (f *Fixture) Compare(column *plan.Column, op plan.CompareOp, constant string) plan.Expr {
	f.Helper()
	return &plan.Compare{Op: op, Left: column, Right: &plan.Const{Value: f.Value(column.Type, constant), Type: column.Type}}
}

// Load creates a table from rows written as Read writes them.
func (f *Fixture) Load(name string, columns []Column, rows ...string) {
	f.Helper()
	f.Create(Table{Name: name, Columns: columns, Rows: plan.Map(rows, func(row string) []types.Value {
		values := make([]types.Value, len(columns))
		for i, field := range strings.Split(row, "|") {
			values[i] = f.Value(columns[i].Type, field)
		}
		return values
	})})
}

func bigint(name string) Column { return Column{Name: name, Type: types.Int8.Type()} }

func text(name string) Column { return Column{Name: name, Type: types.Text.Type()} }

// loadNumbers creates a table of id, from 0, id modulo 10, and a text of the given width.
func (f *Fixture) loadNumbers(name string, count, width int) *plan.Scan {
	f.Helper()
	table := Table{Name: name, Columns: []Column{bigint("id"), bigint("digit"), text("filler")}}
	filler := types.NewStr(strings.Repeat("x", width))
	for i := range int64(count) {
		table.Rows = append(table.Rows, []types.Value{types.NewInt(i), types.NewInt(i % 10), filler})
	}
	f.Create(table)
	return f.Scan(name)
}
