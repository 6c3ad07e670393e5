package tests

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"fedproxy/internal/oracle"
	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
	"fedproxy/tests/querygen"
)

var (
	firstSeed      = flag.Uint64("first-seed", 1, "the first seed of the generated queries")
	seeds          = flag.Uint64("seeds", 6, "how many sets of tables to generate")
	queriesPerSeed = flag.Int("queries", 150, "how many queries to generate for each set")
	oneMode        = flag.Bool("one-mode", false, "run each generated query in just one of the modes, by turns")
)

// maxShrunk bounds the time that one seed's failures take.
const maxShrunk = 3

func TestGeneratedQueries(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			rig := harness.New(t)
			rig.ForcesSpill = seed%6 == 0
			g, _ := generateTables(t, rig, seed, querySpreads)
			var invalid, failed int
			for i := 0; i < *queriesPerSeed && failed < maxShrunk; i++ {
				query := g.Query()
				want, err := diffGenerated(t, rig, i, query)
				if want.Error != nil {
					invalid++
					t.Logf("query %d is invalid: %v", i, want.Error)
				} else if err != nil {
					failed++
					reportShrunk(t, rig, query)
				}
			}
			if invalid*10 > *queriesPerSeed {
				t.Errorf("PostgreSQL rejects %d of %d queries", invalid, *queriesPerSeed)
			}
		})
	}
}

func diffGenerated(t *testing.T, rig *harness.Rig, n int, query *querygen.Syntax) (oracle.Answer, error) {
	if *oneMode {
		return rig.DiffInMode(t.Context(), n, query.String())
	}
	return rig.Diff(t.Context(), query.String())
}

// With few sources, more of each query is pushed down; with many, more is joined here.
var querySpreads = [][]string{
	{"icu", "my", "my", "my", "my"}, {"pg", "my"}, {"pg", "icu", "my", "my"}, {"ch", "ch", "ch", "pg"}, {"lake", "lake", "ch", "my"},
}

// generateTables draws tables, spreads them over the sources that the seed picks, and starts the rig.
func generateTables(t *testing.T, rig *harness.Rig, seed uint64, spreads [][]string) (*querygen.Generator, map[string]*harness.Source) {
	mysql := testenv.MySQLKinds()
	kinds := map[string]testenv.Kind{
		"pg": testenv.Postgres, "icu": harness.ICU, "quiet": harness.Quiet, "my": mysql[seed%uint64(len(mysql))],
		"ch": testenv.ClickHouse, "lake": harness.Lake,
	}
	g, sources := querygen.New(seed, spreads[seed%uint64(len(spreads))]), map[string]*harness.Source{}
	for _, table := range g.Tables {
		if sources[table.Source] == nil {
			sources[table.Source] = rig.Source(t, table.Source, kinds[table.Source])
		}
		sources[table.Source].Both(t, table.SQL)
	}
	rig.Oracle.Exec(t, "ANALYZE")
	rig.Start(t)
	return g, sources
}

func reportShrunk(t *testing.T, rig *harness.Rig, query *querygen.Syntax) {
	shrunk := query.Shrink(func(sql string) bool {
		want, err := rig.Diff(t.Context(), sql)
		return want.Error == nil && err != nil
	})
	_, err := rig.Diff(t.Context(), shrunk.String())
	t.Errorf("%s;\n%s", shrunk, strings.TrimSpace(fmt.Sprint(err)))
}
