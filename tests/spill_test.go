package tests

import (
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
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
