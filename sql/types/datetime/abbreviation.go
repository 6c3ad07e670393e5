package datetime

import (
	_ "embed"
	"strings"
	"sync"
	"time"

	"fedproxy/sql/types/internal/ascii"
	"fedproxy/sql/types/internal/table"
)

//go:embed abbreviations.csv
var abbreviationsCSV string

// Region is a time zone that a literal or a function's argument names: a fixed
// offset, a zone, or an abbreviation whose meaning in its zone has changed.
type Region struct {
	zone         *time.Location
	abbreviation string
	offset       int
}

type abbreviation struct {
	offset int
	summer bool
	// zone is set if the offset has changed over time.
	zone string
}

var abbreviations = sync.OnceValue(func() map[string]abbreviation {
	all := map[string]abbreviation{}
	for row := range table.Rows(abbreviationsCSV) {
		all[row.Text("abbrev")] = abbreviation{row.Int("seconds"), row.Bool("is_dst"), row.Text("zone")}
	}
	return all
})

func (a abbreviation) region(name string) Region {
	if a.zone == "" {
		return Region{offset: a.offset}
	}
	return Region{zone: findZone(a.zone), abbreviation: name, offset: a.offset}
}

// FindRegion reads the zone of AT TIME ZONE. Abbreviations come before names.
func FindRegion(name string) (Region, error) {
	if a, ok := abbreviations()[ascii.ToLower(name)]; ok {
		return a.region(name), nil
	}
	if zone := findZone(name); zone != nil {
		return Region{zone: zone}, nil
	}
	return Region{}, errUnknownZone(name)
}

// FixedRegion is offset seconds east of UTC.
func FixedRegion(offset int) Region { return Region{offset: offset} }

// Zone returns the region's zone. That of an abbreviation knows of other offsets too.
func (r Region) Zone() *time.Location {
	if r.zone == nil {
		return time.FixedZone("", r.offset)
	}
	return r.zone
}

// Offset returns the seconds east of UTC at a finite instant.
func (r Region) Offset(ts Timestamp) int {
	if r.zone == nil {
		return r.offset
	}
	if offset, ok := r.meaningAt(ts.In(r.zone)); ok {
		return offset
	}
	return ts.Offset(r.zone)
}

// Combine returns the instant at which the region's clocks show a day and a time.
func (r Region) Combine(days int64, clock Time) (Timestamp, error) {
	return combineAt(days, clock, r.localOffset(days, clock))
}

func (r Region) localOffset(days int64, clock Time) int {
	if r.zone == nil {
		return r.offset
	}
	offset := LocalOffset(r.zone, days, clock)
	if meant, ok := r.meaningAt(Timestamp(days*Day + TimeTZ{clock, offset}.UTC()).In(r.zone)); ok {
		return meant
	}
	return offset
}

// meaningAt finds what the abbreviation last meant by the time at, or else what it came to mean first.
func (r Region) meaningAt(at time.Time) (offset int, found bool) {
	if r.abbreviation == "" {
		return 0, false
	}
	// Zones list their changes up to this year, and only repeat themselves after it.
	const lastListedYear = 2037
	for t := time.Date(1800, 1, 1, 0, 0, 0, 0, r.zone); !t.IsZero() && t.Year() <= lastListedYear; _, t = t.ZoneBounds() {
		if found && t.After(at) {
			break
		}
		if name, seconds := t.Zone(); strings.EqualFold(name, r.abbreviation) {
			offset, found = seconds, true
		}
	}
	return offset, found
}
