package tests

import (
	"fmt"
	"strings"
	"testing"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

// largeShapes are statements that programs write, each of a size that they reach.
func largeShapes() map[string]string {
	repeat := func(n int, separator string, item func(i int) string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, separator)
	}
	table := func(i int) string { return []string{"pg.t", "my.t"}[i%2] }
	joins := func(kind string, partner func(i int) int) string {
		return "SELECT count(*), sum(t63.v) FROM pg.t t0 " + repeat(63, " ", func(i int) string {
			return fmt.Sprintf("%s %s t%d ON t%[3]d.id = t%d.v", kind, table(i+1), i+1, partner(i))
		})
	}
	return map[string]string{
		"chain of 64 joins": joins("JOIN", func(i int) int { return i }),
		"star of 64 joins":  joins("JOIN", func(int) int { return 0 }),
		"64 left joins":     joins("LEFT JOIN", func(i int) int { return i }),
		"long IN list":      "SELECT count(*) FROM pg.t JOIN my.t m USING (id) WHERE m.v IN (" + repeat(100_000, ",", func(i int) string { return fmt.Sprint(2 * i) }) + ")",
		"long VALUES":       "SELECT count(*) FROM my.t JOIN (VALUES " + repeat(10_000, ",", func(i int) string { return fmt.Sprintf("(%d, 'n%[1]d')", i) }) + ") v (id, s) USING (id)",
		"wide UNION ALL":    repeat(300, " UNION ALL ", func(i int) string { return fmt.Sprintf("SELECT v + %d FROM %s WHERE id = %d", i, table(i), i%20) }),
		"many subqueries":   "SELECT " + repeat(100, ",", func(i int) string { return fmt.Sprintf("(SELECT count(*) FROM %s WHERE v > %d)", table(i), i) }),
		"nested subqueries": "SELECT " + repeat(50, "", func(i int) string { return "(SELECT max(v) + " }) + "1" + repeat(50, "", func(i int) string { return " FROM " + table(i) + ")" }),
	}
}

func shapesRig(t testing.TB) *harness.Rig {
	rig := harness.New(t)
	rows := "(0, 1)"
	for id := 1; id < 20; id++ {
		rows += fmt.Sprintf(", (%d, %d)", id, id*7%20)
	}
	for name, kind := range map[string]testenv.Kind{"pg": testenv.Postgres, "my": testenv.MySQLKinds()[0]} {
		rig.Source(t, name, kind).Both(t, "CREATE TABLE t (id integer PRIMARY KEY, v integer); INSERT INTO t VALUES "+rows)
	}
	rig.Start(t)
	return rig
}

func TestLargeShapes(t *testing.T) {
	t.Parallel()
	rig := shapesRig(t)
	for name, query := range largeShapes() {
		if _, err := rig.Diff(t.Context(), query); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkLargeShapes(b *testing.B) {
	rig := shapesRig(b)
	for name, query := range largeShapes() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rig.Query(b, query)
			}
		})
	}
}
