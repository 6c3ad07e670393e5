package tests

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

type explainedStep struct {
	Source         string
	Stage          int
	ActualRows     int     `json:"Actual Rows"`
	ActualBytes    int     `json:"Actual Bytes"`
	ActualTime     float64 `json:"Actual Total Time"`
	RemoteSQL      string  `json:"Remote SQL"`
	LocalBecause   string  `json:"Local Because"`
	DynamicFilters []struct {
		Keys int
	} `json:"Dynamic Filters"`
	Plans []explainedStep
}

func TestExplain(t *testing.T) {
	t.Parallel()
	rig := harness.New(t)
	for name, kind := range map[string]testenv.Kind{"pg": testenv.Postgres, "my": testenv.MySQLKinds()[0]} {
		rig.Source(t, name, kind).Both(t, readings)
	}
	rig.Start(t)
	const query = "SELECT r.id FROM pg.digit JOIN my.reading r ON r.meter = d WHERE d IN (3, 4)"

	var explained []struct{ Plan explainedStep }
	if err := json.Unmarshal([]byte(rig.Query(t, "EXPLAIN (ANALYZE, FORMAT JSON) "+query).Rows[0][0]), &explained); err != nil {
		t.Fatal(err)
	}
	join := explained[0].Plan
	if join.ActualRows != 400 || !strings.Contains(join.LocalBecause, "combines sources") || len(join.Plans) != 2 {
		t.Fatalf("the join is %+v", join)
	}
	for _, fetch := range join.Plans {
		want := map[string]int{"pg": 2, "my": 400}[fetch.Source]
		if fetch.ActualRows != want || fetch.ActualBytes == 0 || fetch.ActualTime == 0 || fetch.Stage == 0 || !strings.Contains(fetch.RemoteSQL, "IN (3, 4)") {
			t.Errorf("a fetch is %+v, want %d rows", fetch, want)
		}
	}

	for statement, pattern := range map[string]string{
		"EXPLAIN " + query: `^Inner Join  \(cost=0\.00\.\.[\d.]+ rows=\d+\)`,
		"EXPLAIN ANALYZE SELECT r.id FROM pg.digit JOIN my.reading r ON r.meter = d WHERE d % 5 = 1": `Dynamic Filter: <keys 1> on meter: 2 keys from fragment 1`,
		"EXPLAIN SELECT id FROM my.reading WHERE kwh / day > 1":                                      `Local because: MySQL `,
	} {
		var text strings.Builder
		for _, row := range rig.Query(t, statement).Rows {
			text.WriteString(row[0] + "\n")
		}
		if !regexp.MustCompile(pattern).MatchString(text.String()) {
			t.Errorf("%s\nlacks %s:\n%s", statement, pattern, &text)
		}
	}
}
