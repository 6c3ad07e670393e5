package tests

import (
	"strconv"
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

const (
	readingRows = 10_000
	readings    = `
CREATE TABLE digit (d integer);
INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE reading (id integer PRIMARY KEY, meter integer, day integer, kwh numeric(8,2));
INSERT INTO reading SELECT n, n % 50, n % 365, (n * 37) % 1000
FROM (SELECT a.d * 1000 + b.d * 100 + c.d * 10 + e.d AS n FROM digit a, digit b, digit c, digit e) x`
)

var repeatingQueries = map[string]string{
	"a CTE against its own average": `
WITH used AS (SELECT meter, sum(kwh) AS total FROM reading GROUP BY meter)
SELECT meter FROM used WHERE total > (SELECT avg(total) FROM used)`,
	"max and min of the same groups": `
SELECT meter, max(kwh) FROM reading WHERE day < 300 GROUP BY meter
UNION ALL
SELECT d, d FROM digit WHERE d * 3 > ALL (SELECT min(r.kwh) FROM reading r WHERE 300 > r.day GROUP BY r.meter)`,
	"scalars over different ranges": `
SELECT (SELECT count(*) FROM reading WHERE day < 100), (SELECT avg(kwh) FROM reading WHERE day BETWEEN 100 AND 200),
       (SELECT max(kwh) FROM reading WHERE day > 200 AND meter <> 7)`,
	"one join written in two ways": `
SELECT a.meter, a.n, b.total
FROM (SELECT meter, count(*) AS n FROM reading JOIN digit ON d = meter WHERE day > 9 GROUP BY meter) a,
     (SELECT sum(kwh) AS total, r.meter FROM digit x, reading r WHERE r.day > 9 AND r.meter = x.d GROUP BY r.meter) b
WHERE a.meter = b.meter`,
}

func TestRepeatedWorkReadsItsTableOnce(t *testing.T) {
	t.Parallel()
	rig := harness.New(t)
	source := rig.Source(t, "grid", testenv.Postgres)
	source.Both(t, readings)
	source.Exec(t, "ANALYZE")
	rig.Start(t)
	rig.Compare(t, "SET search_path = grid")
	for name, query := range repeatingQueries {
		rig.Compare(t, query)
		for _, reuse := range []bool{true, false} {
			rig.Query(t, "SET reuse_common_subqueries = "+strconv.FormatBool(reuse))
			rig.Query(t, query)
			reads := strings.Count(rig.Explain(t, query), `"reading"`)
			if reuse != (reads == 1) {
				t.Errorf("%s: with reuse=%t the source is asked for the table %d times\n%s", name, reuse, reads, rig.Explain(t, query))
			}
		}
		rig.Query(t, "RESET reuse_common_subqueries")
	}
}
