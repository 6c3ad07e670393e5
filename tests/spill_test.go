package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"fedproxy/internal/oracle"
	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
	"fedproxy/workload"
)

// The inputs are several times the limit, so the spool and the engine both go
// to disk, and key sets are made from rows that are partly there.
func TestAnswersDoNotDependOnTheMemoryLimit(t *testing.T) {
	t.Parallel()
	rig := harness.New(t)
	rig.Source(t, "a", testenv.Postgres).Both(t, `
		CREATE TABLE evens AS SELECT 2 * g AS k, repeat(md5(g::text), 12) AS pad FROM generate_series(1, 300000) g;
		ANALYZE evens`)
	rig.Source(t, "b", testenv.Postgres).Both(t, `
		CREATE TABLE thirds AS SELECT 3 * g AS k, repeat(md5(g::text), 6) AS pad FROM generate_series(1, 700000) g;
		ANALYZE thirds`)
	rig.Start(t, "--memory-limit=128MB")
	rig.Compare(t, `SELECT count(*), count(DISTINCT e.pad), max(k), max(t.pad) FROM a.evens e JOIN b.thirds t USING (k)`)
}

// operatorQueries read a.t(id, k, few, n, pad), whose k has many values and some NULLs.
// Each holds most of the table in one operator, and reduces the result to a row.
var operatorQueries = map[string]string{
	"aggregate":  `SELECT count(*), sum(c), sum(length(pad)) FROM (SELECT pad, count(*) c FROM a.t GROUP BY pad) g`,
	"distinct":   `SELECT count(DISTINCT pad), count(DISTINCT k) FROM a.t`,
	"sort":       `SELECT sum(id), max(pad) FROM (SELECT id, pad FROM a.t ORDER BY pad OFFSET 100) s`,
	"top":        `SELECT sum(id), max(pad) FROM (SELECT id, pad FROM a.t ORDER BY pad LIMIT 80000) s`,
	"window":     `SELECT sum(r * id), max(p) FROM (SELECT id, rank() OVER w r, lag(pad) OVER w p FROM a.t WINDOW w AS (PARTITION BY k % 500 ORDER BY pad)) w`,
	"one window": `SELECT sum(r * id), sum(s), max(p) FROM (SELECT id, rank() OVER w r, sum(k) OVER w s, lag(pad) OVER w p FROM a.t WINDOW w AS (ORDER BY pad)) w`,
	"few windows": `SELECT sum(r * id), sum(c), max(p) FROM (SELECT id, row_number() OVER (PARTITION BY few ORDER BY pad) r, count(*) OVER () c,
		min(pad) OVER (PARTITION BY few ORDER BY id ROWS 9 PRECEDING) p FROM a.t) w`,
	"inner":            `SELECT count(*), max(x.pad || y.pad) FROM a.t x JOIN a.t y ON x.id = y.k`,
	"left":             `SELECT count(*), max(x.pad || y.pad) FROM a.t x LEFT JOIN a.t y ON x.id = y.k`,
	"right":            `SELECT count(*), max(x.pad || y.pad) FROM a.t x RIGHT JOIN a.t y ON x.id = y.k`,
	"full":             `SELECT count(*), max(x.pad || y.pad) FROM a.t x FULL JOIN a.t y ON x.id = y.k`,
	"semi":             `SELECT count(*) FROM a.t x WHERE EXISTS (SELECT FROM a.t y WHERE y.pad = reverse(reverse(x.pad)) AND y.few <> 1)`,
	"anti":             `SELECT count(*) FROM a.t x WHERE NOT EXISTS (SELECT FROM a.t y WHERE y.pad = reverse(reverse(x.pad)) AND y.few <> 1)`,
	"join, groups":     `SELECT x.few, count(*), sum(x.id - y.id), max(x.pad || y.pad) FROM a.t x JOIN a.t y ON x.id = y.k GROUP BY ROLLUP (1)`,
	"join, top":        `SELECT x.id, y.id, x.pad FROM a.t x JOIN a.t y ON x.id = y.k ORDER BY y.pad, x.pad LIMIT 5 OFFSET 3`,
	"join, sum as key": `SELECT count(*), max(x.pad || y.pad) FROM a.t x FULL JOIN a.t y ON x.id = y.k + 7`,
	"not in":           `SELECT count(*), count(reverse(pad) NOT IN (SELECT nullif(pad, repeat(md5('7'), 4)) FROM a.t)) FROM a.t WHERE pad NOT IN (SELECT pad FROM a.t WHERE few = 1)`,
	"except":           `SELECT count(*) FROM (SELECT pad FROM a.t EXCEPT SELECT pad FROM a.t WHERE few = 1) e`,

	"string_agg":    `SELECT count(*), max(md5(s)) FROM (SELECT string_agg(pad, ',' ORDER BY id) s FROM a.t GROUP BY k % 300) g`,
	"array_agg":     `SELECT count(*), max(md5(s::text)) FROM (SELECT array_agg(pad ORDER BY id) s FROM a.t GROUP BY k) g`,
	"percentiles":   `SELECT count(*), max(p) FROM (SELECT percentile_disc(0.3) WITHIN GROUP (ORDER BY pad) p FROM a.t GROUP BY k % 100) g`,
	"many Go":       `SELECT count(*), sum(v) FROM (SELECT var_pop(n) v, bit_or(k) b FROM a.t GROUP BY id / 2) g WHERE b > 0`,
	"grouping sets": `SELECT g, count(*), max(m) FROM (SELECT grouping(few, k) g, mode() WITHIN GROUP (ORDER BY pad) m FROM a.t GROUP BY ROLLUP (few, k)) r GROUP BY g`,
	"one group": `SELECT percentile_cont(ARRAY[0, 0.37, 1]) WITHIN GROUP (ORDER BY k), percentile_disc(0.5) WITHIN GROUP (ORDER BY pad DESC) FILTER (WHERE few > 0),
		mode() WITHIN GROUP (ORDER BY k), stddev(DISTINCT n) FROM a.t`,
	// The estimate of these rows is far too low.
	"surprise": `SELECT count(*), max(md5(s::text)) FROM (SELECT array_agg(pad ORDER BY id) s FROM a.t
		WHERE md5(pad) <> '' AND length(pad) = 128 AND id % 1 = 0 AND strpos(pad, 'z') = 0 GROUP BY k) g`,
}

// spillRig is a server whose engine has to do all the work on a.t.
type spillRig struct {
	conn, oracle *pgx.Conn
	dir          string
}

func newSpillRig(t *testing.T, rows string, config string) spillRig {
	source, dir := testenv.New(t, testenv.Postgres), t.TempDir()
	source.Exec(t, `
		CREATE SCHEMA a;
		CREATE TABLE t AS SELECT g AS id, nullif(g * 7 % (`+rows+` / 3), 5) AS k, g % 3 AS few, (g / 8.0)::numeric(12,3) AS n, repeat(md5(g::text), 4) AS pad
		FROM generate_series(1, `+rows+`) g;
			ANALYZE t;
		CREATE VIEW a.t AS TABLE t`)
	r := spillRig{oracle: source.Connect(t), dir: dir}
	r.conn = testenv.Connect(t, startConfigured(t, dir, config, "--source=a="+source.URL).URL)
	mustRun(t, r.conn, "SET enable_pushdown = off")
	mustRun(t, r.oracle, "SET work_mem = '256MB'; SET jit = off")
	return r
}

func startConfigured(t *testing.T, dir, config string, flags ...string) *testenv.Proxy {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "limits.toml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return startProxy(t, dir, append(flags, "--config=limits.toml")...)
}

func (r spillRig) compare(t *testing.T, sql string) {
	t.Helper()
	statement := oracle.Statement{SQL: sql}
	want, err := oracle.Expect(t.Context(), r.oracle.PgConn(), statement)
	if err != nil || want.Error != nil {
		t.Fatal(err, want.Error)
	}
	got, err := oracle.Ask(t.Context(), r.conn.PgConn(), statement)
	if err == nil {
		err = want.Check(t.Context(), got)
	}
	if err != nil {
		t.Error(err)
	}
}

func usageOf(t *testing.T, conn *pgx.Conn, sql string) workload.Usage {
	t.Helper()
	results, err := conn.PgConn().Exec(patient(t), "EXPLAIN (ANALYZE, FORMAT JSON) "+sql).ReadAll()
	var plans []workload.Usage
	if err == nil {
		err = json.Unmarshal(results[0].Rows[0][0], &plans)
	}
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}

func (r spillRig) wantNoFiles(t *testing.T) {
	t.Helper()
	if left, err := filepath.Glob(filepath.Join(r.dir, "data", "spill", "spill-*", "*.*")); err != nil || len(left) > 0 {
		t.Errorf("left %v (error %v)", left, err)
	}
}

// The table takes about 16 MB, which is all that the engine can be granted.
func TestOperatorsOutgrowTheirMemory(t *testing.T) {
	t.Parallel()
	const limit = 64_000_000
	r := newSpillRig(t, "90000", "memory_limit = '64MB'\ngroups = [{name = 'default', memory = '16MB'}]")
	for name, sql := range operatorQueries {
		t.Run(name, func(t *testing.T) { r.compare(t, sql) })
	}
	sql := operatorQueries["aggregate"]
	if used := usageOf(t, r.conn, sql); used.EngineSpilled+used.SpoolSpilled == 0 || used.PeakMemory < limit/16 || used.PeakMemory > limit {
		t.Errorf("used %+v", used)
	}
	wantFailure(t, r.conn, "SELECT length(string_agg(pad, pad)) FROM a.t", "53200")
	wantFailure(t, r.conn, "SELECT length(repeat('x', 100000000))", "54000")
	mustRun(t, r.conn, "SET spill_mode = off")
	wantFailure(t, r.conn, sql, "53200")
	r.compare(t, "SELECT few, count(*) FROM a.t GROUP BY few")
	r.wantNoFiles(t)
}

// The engine's own join for a subquery needs more than the least grant.
func TestCorrelatedSubqueriesOutgrowTheirMemory(t *testing.T) {
	t.Parallel()
	r := newSpillRig(t, "400000", "memory_limit = '128MB'\ngroups = [{name = 'default', memory = '40MB'}]")
	mustRun(t, r.oracle, "CREATE INDEX ON t (id)")
	r.compare(t, "SELECT count(*) FROM a.t x WHERE id < 9 OR EXISTS (SELECT FROM a.t y WHERE y.id = x.k AND y.pad < x.pad)")
	r.compare(t, "SELECT max((SELECT y.pad || x.pad FROM a.t y WHERE y.id = x.k)) FROM a.t x")
}

// Each table is over twice what the engine can join by its own spilling.
func TestHugeFetchesStreamSideBySide(t *testing.T) {
	t.Parallel()
	source := testenv.New(t, testenv.Postgres)
	source.Exec(t, `
		CREATE TABLE t AS SELECT g AS id, repeat(md5(g::text), 12) AS pad FROM generate_series(1, 220000) g;
		CREATE TABLE u AS SELECT * FROM t WHERE id > 10000;
		ANALYZE t, u;
		CREATE VIEW broken AS SELECT id + 0 / (220000 - id) AS id, pad FROM u`)
	const config = "connections_per_source = 1\nmemory_limit = '64MB'\ngroups = [{name = 'default', memory = '16MB'}]"
	conn := testenv.Connect(t, startConfigured(t, t.TempDir(), config, "--source=a="+source.URL, "--source=b="+source.URL).URL)
	mustRun(t, conn, "SET enable_pushdown = off")
	joined := func(table string) string {
		return "SELECT count(*) FILTER (WHERE x.pad = y.pad) FROM a.t x JOIN " + table + " y USING (id)"
	}
	wantValue(t, conn, joined("b.u"), "210000")
	// On one connection, one table has to be spooled whole before it is divided.
	wantValue(t, conn, joined("a.u"), "210000")
	if two, one := usageOf(t, conn, joined("b.u")), usageOf(t, conn, joined("a.u")); two.SpoolSpilled > one.SpoolSpilled*9/10 {
		t.Errorf("two sources used %+v, and one %+v", two, one)
	}
	wantFailure(t, conn, joined("b.broken"), "22012")

	// The cursor's fetches hold both connections, until another statement needs them.
	wantValue(t, conn, "BEGIN; DECLARE c CURSOR FOR SELECT 1, pad FROM a.t UNION ALL SELECT 1, pad FROM b.u; FETCH c", "1")
	wantValue(t, conn, "SELECT count(*) FROM b.u", "210000")
	wantValue(t, conn, "SELECT count(*) FROM a.t", "220000")
	if tag, err := conn.Exec(patient(t), "MOVE ALL c"); err != nil || tag.String() != "MOVE 429999" {
		t.Errorf("got %q, %v", tag, err)
	}
}

func TestPartsRunSideBySide(t *testing.T) {
	t.Parallel()
	r := newSpillRig(t, "30000", "groups = [{name = 'default', threads = 4}]")
	mustRun(t, r.conn, "SET spill_mode = force")
	for _, name := range []string{"aggregate", "full", "window", "array_agg", "grouping sets"} {
		t.Run(name, func(t *testing.T) { r.compare(t, operatorQueries[name]) })
	}
	wantFailure(t, r.conn, "SELECT count(*), max(q) FROM (SELECT sum(1 / (id - 77)) q FROM a.t GROUP BY pad) g", "22012")
	r.wantNoFiles(t)
}

func TestForcedSpillingReachesTheDisk(t *testing.T) {
	t.Parallel()
	r := newSpillRig(t, "900", "")
	for name, sql := range operatorQueries {
		t.Run(name, func(t *testing.T) {
			mustRun(t, r.conn, "SET spill_mode = auto")
			if used := usageOf(t, r.conn, sql); used.EngineSpilled+used.SpoolSpilled > 0 || used.PeakMemory == 0 {
				t.Errorf("auto used %+v", used)
			}
			mustRun(t, r.conn, "SET spill_mode = force")
			if used := usageOf(t, r.conn, sql); used.SpoolSpilled == 0 {
				t.Errorf("force used %+v", used)
			}
			r.compare(t, sql)
		})
	}
}

func TestEngineFillsTheDisk(t *testing.T) {
	t.Parallel()
	r := newSpillRig(t, "3", "memory_limit = '64MB'\nspool.disk_capacity = '4MB'")
	wantFailure(t, r.conn, "SELECT max(m) FROM (SELECT md5(g::text) m FROM generate_series(1, 20000000) g ORDER BY 1 OFFSET 1) s", "53100")
	r.wantNoFiles(t)
	r.compare(t, operatorQueries["inner"])
}
