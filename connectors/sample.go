package connectors

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

const (
	maxCommonValues = 32
	// minCommonCount is the sightings in a partial sample that say something about a frequency.
	minCommonCount = 8
)

// Summarize estimates a column of a comparable type from a sample of a table's rows.
func Summarize(t types.Type, sample []types.Value, tableRows float64) plan.ColumnStats {
	var stats plan.ColumnStats
	counts := map[types.Value]float64{}
	var values, bytes float64
	for _, v := range sample {
		if !v.IsNull() {
			counts[v]++
			values++
			bytes += float64(cmp.Or(t.Layout().Width(), len(v.Str())))
		}
	}
	size := float64(len(sample))
	stats.NullFraction = (size - values) / max(size, 1)
	if values == 0 {
		return stats
	}
	stats.Width = bytes / values
	var seenOnce float64
	for v, count := range counts {
		if v.Str() != "" {
			v = types.NewStr(strings.Clone(v.Str())) // Or it would keep its whole batch in memory.
		}
		Widen(&stats, t, v)
		if count == 1 {
			seenOnce++
		}
		if count >= minCommonCount || size >= tableRows {
			stats.Common = append(stats.Common, plan.CommonValue{Value: v, Fraction: count / size})
		}
	}
	slices.SortFunc(stats.Common, func(a, b plan.CommonValue) int {
		return cmp.Or(cmp.Compare(b.Fraction, a.Fraction), types.Compare(t, a.Value, b.Value))
	})
	stats.Common = slices.Clone(stats.Common[:min(len(stats.Common), maxCommonValues)])
	// Haas and Stokes's estimator: the more values were seen just once, the more were missed.
	stats.Distinct = math.Round(values * float64(len(counts)) / (values - seenOnce + seenOnce*size/max(tableRows, size)))
	return stats
}

// Widen stretches Min and Max to take in v, which is not NULL.
func Widen(stats *plan.ColumnStats, t types.Type, v types.Value) {
	if stats.Min.IsNull() || types.Compare(t, v, stats.Min) < 0 {
		stats.Min = v
	}
	if stats.Max.IsNull() || types.Compare(t, v, stats.Max) > 0 {
		stats.Max = v
	}
}
