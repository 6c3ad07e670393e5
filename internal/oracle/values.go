package oracle

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// A likeness says whether two different spellings are one value. Nil means never.
type likeness func(want, got string) bool

// rowMatcher has a likeness for each column.
type rowMatcher []likeness

func matcherFor(columns []Column, roundedNumerics bool) rowMatcher {
	m := make(rowMatcher, len(columns))
	for i, column := range columns {
		switch {
		case column.Type == pgtype.Float8OID:
			m[i] = floatWithin(1e-10)
		case column.Type == pgtype.Float4OID:
			m[i] = floatWithin(1e-5)
		case column.Type == pgtype.NumericOID && roundedNumerics:
			m[i] = rounded
		}
	}
	return m
}

// floatWithin allows a relative error, but not a second spelling of the same number.
func floatWithin(tolerance float64) likeness {
	return func(want, got string) bool {
		a, b, ok := parseFloats(want, got)
		return ok && a != b && math.Abs(a-b) <= tolerance*min(math.Abs(a), math.Abs(b))
	}
}

// rounded allows an error in the last decimal that got shows.
func rounded(want, got string) bool {
	a, b, ok := parseFloats(want, got)
	_, decimals, _ := strings.Cut(got, ".")
	return ok && math.Abs(a-b) <= max(math.Pow10(-len(decimals)), 1e-9*math.Abs(a))
}

func parseFloats(x, y string) (a, b float64, ok bool) {
	a, errX := strconv.ParseFloat(x, 64)
	b, errY := strconv.ParseFloat(y, 64)
	return a, b, errX == nil && errY == nil
}

func (m rowMatcher) sameAt(column int, want, got Row) bool {
	return want[column] == got[column] || m[column] != nil && m[column](want[column], got[column])
}

func (m rowMatcher) same(want, got Row) bool {
	for column := range m {
		if !m.sameAt(column, want, got) {
			return false
		}
	}
	return true
}

// stranger returns a row of got that is left when each has taken its own row of pool, or nil.
func (m rowMatcher) stranger(pool, got []Row) Row {
	pool, got = withoutIdentical(pool, got)
	buckets := map[string][]Row{}
	for _, row := range pool {
		key := m.exactPart(row)
		buckets[key] = append(buckets[key], row)
	}
	for _, row := range got {
		key := m.exactPart(row)
		i := slices.IndexFunc(buckets[key], func(candidate Row) bool { return m.same(candidate, row) })
		if i < 0 {
			return row
		}
		buckets[key] = slices.Delete(buckets[key], i, i+1)
	}
	return nil
}

func (m rowMatcher) exactPart(row Row) string {
	var part Row
	for column, like := range m {
		if like == nil {
			part = append(part, row[column])
		}
	}
	return part.String()
}

// withoutIdentical takes away the rows that a and b have in common.
func withoutIdentical(a, b []Row) (onlyA, onlyB []Row) {
	surplus := map[string]int{}
	for _, row := range a {
		surplus[row.String()]++
	}
	for _, row := range b {
		if surplus[row.String()]--; surplus[row.String()] < 0 {
			onlyB = append(onlyB, row)
		}
	}
	for _, row := range a {
		if surplus[row.String()]--; surplus[row.String()] >= 0 {
			onlyA = append(onlyA, row)
		}
	}
	return onlyA, onlyB
}

// String spells the row so that different rows look different.
func (r Row) String() string {
	fields := make([]string, len(r))
	for i, value := range r {
		if fields[i] = strconv.Quote(value); value == Null {
			fields[i] = "NULL"
		}
	}
	return "(" + strings.Join(fields, ", ") + ")"
}
