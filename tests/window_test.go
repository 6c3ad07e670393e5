package tests

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

// windowTable has ties and NULLs in each column but id.
const windowTable = `
CREATE TABLE %s AS SELECT g AS id, g %% 3 AS few, nullif(g * 7 %% 11, 3)::smallint AS small, nullif(g * 5 %% 23, 4) * 400000000000000000 AS big,
	(nullif(g %% 13, 2) / 4.0)::numeric(6,2) AS price, round(nullif(g %% 9, 1) / 8.0, g %% 4) AS free, nullif(g %% 17, 0)::float4 / 2 AS ratio,
	date '2024-01-27' + nullif(g * 3 %% 37, 6) AS day, time '00:20' + nullif(g %% 12, 5) * interval '2 hours' AS hour,
	timestamptz '2024-03-30 11:00+00' + nullif(g %% 19, 7) * interval '7 hours' AS moment, nullif(chr(97 + g %% 7), 'c') || repeat('x', g %% 2 * 20) AS label
FROM generate_series(1, %d) g`

// windowKeys has some distances of a RANGE for each column.
var windowKeys = [][]string{
	{"small", "0", "2", "32767::smallint"}, {"big", "400000000000000000", "9000000000000000000"}, {"price", "0.5", "1.251"},
	{"ratio", "1", "2.5"}, {"day", "interval '3 days'", "interval '1 month'"}, {"hour", "interval '3 hours'", "interval '30 hours'"},
	{"moment", "interval '1 day'", "interval '14 hours'"}, {"id", "1", "1500"},
}

// windowCalls are unaffected by the order among peers, and orderedCalls are not.
var (
	windowCalls = []string{
		"count(*)", "count(label)", "sum(small)", "sum(big)", "sum(price)", "sum(free)", "avg(price)", "min(label)", "max(day)", "sum(ratio::float8)",
		"bool_and(small > 1)", "bit_xor(id)", "var_pop(small)", "sum(10 / small) FILTER (WHERE small <> 0)", "rank()", "dense_rank()", "percent_rank()", "cume_dist()",
	}
	orderedCalls = []string{
		"row_number()", "ntile(4)", "ntile(9000)", "lag(label)", "lead(price, 2)", "lag(price, small - 4, 0.125)", "lead(free, few, -1)", "first_value(label)",
		"last_value(free)", "nth_value(day, 3)",
	}
	collectingCalls = []string{"string_agg(label, ',')", "array_agg(small)", "json_agg(price)"}
)

type windowDraw struct {
	*rand.Rand
	// distances are those of ROWS and GROUPS.
	distances, orderedCalls []string
}

func (d windowDraw) of(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d windowDraw) frame(unit string, distances []string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "%s PRECEDING", "CURRENT ROW", "%s FOLLOWING", "UNBOUNDED FOLLOWING"}
	bound := func(i int) string { return strings.Replace(bounds[i], "%s", d.of(distances...), 1) }
	start := d.IntN(len(bounds) - 1)
	end := max(start+d.IntN(len(bounds)-start), 1)
	return fmt.Sprintf("%s BETWEEN %s AND %s %s", unit, bound(start), bound(end), d.of("", "", "", "EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES"))
}

func (d windowDraw) call() string {
	key := windowKeys[d.IntN(len(windowKeys))]
	over := fmt.Sprintf("%s ORDER BY %s %s", d.of("", "", "PARTITION BY few"), key[0], d.of("", "DESC", "NULLS FIRST", "DESC NULLS LAST"))
	switch d.IntN(5) {
	case 0:
		return fmt.Sprintf("%s OVER (%s)", d.of(windowCalls...), d.of("", "PARTITION BY label", over, over+", label"))
	case 1:
		return fmt.Sprintf("%s OVER (%s %s)", d.of(windowCalls...), over, d.frame("RANGE", key[1:]))
	case 2:
		return fmt.Sprintf("%s OVER (%s %s)", d.of(windowCalls...), over, d.frame("GROUPS", d.distances))
	case 3:
		return fmt.Sprintf("%s OVER (%s, id %s)", d.of(windowCalls...), over, d.frame("ROWS", d.distances))
	}
	return fmt.Sprintf("%s OVER (%s, id %s)", d.of(d.orderedCalls...), over, d.frame(d.of("ROWS", "GROUPS"), d.distances))
}

// The interpreter takes the short table. Without it the engine does, or with forced spilling a walk through the spool.
func TestWindowFrames(t *testing.T) {
	t.Parallel()
	for seed, spillMode := range []string{"auto", "force"} {
		t.Run(spillMode, func(t *testing.T) {
			t.Parallel()
			rig := harness.New(t)
			rig.Source(t, "a", testenv.Postgres).Both(t, fmt.Sprintf(windowTable+";"+windowTable+"; ANALYZE", "short", 40, "long", 2600))
			rig.ForcesSpill = spillMode == "force"
			rig.Start(t)
			random := rand.New(rand.NewPCG(uint64(seed), *firstSeed))
			short := windowDraw{random, []string{"0", "1", "3", "900"}, append(collectingCalls, orderedCalls...)}
			for range 60 {
				rig.Compare(t, fmt.Sprintf("SELECT id, %s, %s, %s FROM a.short", short.call(), short.call(), short.call()))
			}
			long := windowDraw{random, []string{"2", "1024", "1100", "2200"}, orderedCalls}
			for range 8 {
				rig.Compare(t, fmt.Sprintf("SELECT id, %s FROM a.long", long.call()))
			}
		})
	}
}
