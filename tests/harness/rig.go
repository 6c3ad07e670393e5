package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/oracle"
	"fedproxy/internal/testenv"
)

// statementTimeout keeps a statement that hangs from taking the whole run with it.
const statementTimeout = 2 * time.Minute

type mode struct{ pushdown, dynamicFiltering, reuse, interpreter, binary bool }

// modes start with the defaults. The binary ones cover both relayed and encoded rows.
var modes = []mode{
	{true, true, true, true, false}, {true, false, true, false, false}, {false, true, true, true, false}, {false, false, false, false, false},
	{true, true, false, false, true}, {false, true, true, false, true},
}

func (m mode) String() string {
	return fmt.Sprintf("pushdown=%t dynamic_filtering=%t reuse=%t interpreter=%t binary=%t", m.pushdown, m.dynamicFiltering, m.reuse, m.interpreter, m.binary)
}

// Rig is fedproxy with its sources and its oracle, until the test ends. One goroutine uses it at a time.
type Rig struct {
	Oracle *testenv.Database
	// Proxy is set by Start.
	Proxy *testenv.Proxy
	// ForcesSpill, if set before Start, applies to every mode.
	ForcesSpill bool

	sourceFlags []string
	// conns has a connection to fedproxy for each mode.
	conns                    []*pgconn.PgConn
	textOracle, binaryOracle *pgconn.PgConn
	// skips, if set, picks the modes to leave out.
	skips func(mode int) bool
	// thrifty is set if a query runs with the defaults, and only now and then in another mode.
	thrifty bool
}

var (
	allModes = flag.Bool("all-modes", false, "run queries over ClickHouse and lakes in every mode too")
	isQuery  = regexp.MustCompile(`(?i)^\s*(select|with)\b`)
)

// New returns a rig without sources.
func New(t testing.TB) *Rig {
	t.Helper()
	return &Rig{Oracle: testenv.New(t, testenv.Postgres)}
}

// Source adds an empty source, before Start.
func (r *Rig) Source(t testing.TB, name string, kind testenv.Kind) *Source {
	t.Helper()
	s := newSource(t, name, kind, r.Oracle)
	r.thrifty = r.thrifty || s.mirror != nil && !*allModes
	r.Oracle.Exec(t, "CREATE SCHEMA "+name)
	r.sourceFlags = append(r.sourceFlags, "--source="+name+"="+s.URL)
	return s
}

// Start runs fedproxy with the sources and any more flags.
func (r *Rig) Start(t testing.TB, flags ...string) {
	t.Helper()
	var err error
	if r.Proxy, err = testenv.StartProxy(t.Context(), t.TempDir(), append(flags, r.sourceFlags...)...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Proxy.Stop(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("fedproxy's log:\n%.8000s", r.Proxy.Log())
		}
	})
	r.textOracle, r.binaryOracle = r.Oracle.Connect(t).PgConn(), r.Oracle.Connect(t).PgConn()
	for _, m := range modes {
		// Options, unlike SET, outlast RESET ALL.
		options := fmt.Sprintf("&options=-cenable_pushdown%%3D%t%%20-cenable_dynamic_filtering%%3D%t%%20-creuse_common_subqueries%%3D%t"+
			"%%20-cenable_interpreter%%3D%t", m.pushdown, m.dynamicFiltering, m.reuse, m.interpreter)
		if r.ForcesSpill {
			options += "%20-cspill_mode%3Dforce"
		}
		r.conns = append(r.conns, testenv.Connect(t, r.Proxy.URL+options).PgConn())
	}
}

// Compare fails the test unless the statement succeeds in the oracle, and every mode gives the same answer.
func (r *Rig) Compare(t testing.TB, sql string, params ...string) oracle.Answer {
	t.Helper()
	return r.CompareError(t, "", sql, params...)
}

// CompareError is Compare for a statement that must fail with a SQLSTATE.
func (r *Rig) CompareError(t testing.TB, code, sql string, params ...string) oracle.Answer {
	t.Helper()
	want, err := r.Diff(t.Context(), sql, params...)
	if codeOf(want) != code {
		t.Errorf("%s\nPostgreSQL's error is %v, but the test expects SQLSTATE %q", sql, want.Error, code)
	} else if err != nil {
		t.Errorf("%s\n%v", sql, err)
	}
	return want
}

// DiffInMode is Diff for one mode, which n picks in turn. It is several times quicker.
func (r *Rig) DiffInMode(ctx context.Context, n int, sql string) (oracle.Answer, error) {
	one := *r
	one.skips = func(mode int) bool { return mode != n%len(modes) }
	return one.Diff(ctx, sql)
}

// Diff returns the oracle's answer, and an error that says how the modes differ from it.
func (r *Rig) Diff(ctx context.Context, sql string, params ...string) (oracle.Answer, error) {
	if r.thrifty && r.skips == nil && isQuery.MatchString(sql) {
		few, turn := *r, int(crc32.ChecksumIEEE([]byte(sql)))%(4*len(modes))
		few.skips = func(mode int) bool { return mode != 0 && mode != turn }
		return few.Diff(ctx, sql, params...)
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	asText := oracle.Statement{SQL: sql, Params: params}
	wantText, textErr := oracle.Expect(ctx, r.textOracle, asText)
	inBinary := oracle.Statement{SQL: sql, Params: params, Formats: wantText.BinaryFormats()}
	wantBinary, binaryErr := oracle.Expect(ctx, r.binaryOracle, inBinary)
	if err := errors.Join(textErr, binaryErr); err != nil {
		return oracle.Answer{}, fmt.Errorf("asking the oracle: %w", err)
	}
	return wantText.Answer, r.inEachMode(func(m mode, conn *pgconn.PgConn) error {
		statement, want := asText, wantText
		if m.binary {
			statement, want = inBinary, wantBinary
		}
		got, err := oracle.Ask(ctx, conn, statement)
		if err != nil {
			return err
		}
		return want.Check(ctx, got)
	})
}

// inEachMode runs check in every mode, and describes the first failure.
func (r *Rig) inEachMode(check func(mode, *pgconn.PgConn) error) error {
	var failures []error
	for i, m := range modes {
		if r.skips != nil && r.skips(i) {
			continue
		}
		if err := check(m, r.conns[i]); err != nil {
			failures = append(failures, fmt.Errorf("with %v: %w", m, err))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d modes fail; %w", len(failures), len(modes), failures[0])
}

// ExpectError fails the test unless fedproxy answers with a SQLSTATE in every mode, whatever PostgreSQL does.
func (r *Rig) ExpectError(t testing.TB, code, sql string, params ...string) {
	t.Helper()
	err := r.inEachMode(func(_ mode, conn *pgconn.PgConn) error {
		got, err := oracle.Ask(t.Context(), conn, oracle.Statement{SQL: sql, Params: params})
		if err == nil && codeOf(got) != code {
			return fmt.Errorf("got %v, want SQLSTATE %s", got, code)
		}
		return err
	})
	if err != nil {
		t.Errorf("%s\n%v", sql, err)
	}
}

// Query runs a statement in fedproxy alone, with the default settings. It must succeed.
func (r *Rig) Query(t testing.TB, sql string, params ...string) oracle.Answer {
	t.Helper()
	got, err := oracle.Ask(t.Context(), r.conns[0], oracle.Statement{SQL: sql, Params: params})
	if err != nil || got.Error != nil {
		t.Fatalf("%s\n%v %v", sql, err, got.Error)
	}
	return got
}

// Explain returns fedproxy's plan, without costs.
func (r *Rig) Explain(t testing.TB, sql string, params ...string) string {
	t.Helper()
	var lines []string
	for _, row := range r.Query(t, "EXPLAIN (COSTS OFF) "+sql, params...).Rows {
		lines = append(lines, row[0])
	}
	return strings.Join(lines, "\n")
}

func codeOf(answer oracle.Answer) string {
	if answer.Error == nil {
		return ""
	}
	return answer.Error.Code
}
