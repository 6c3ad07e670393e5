package datetime

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Zones returns the named zones, in order.
func Zones() (zones []*time.Location) {
	for _, name := range slices.Sorted(maps.Keys(namedZones())) {
		if zone := findZone(name); zone != nil {
			zones = append(zones, zone)
		}
	}
	return zones
}

// Abbreviation is the short name of a zone, with its seconds east of UTC.
type Abbreviation struct {
	Name   string
	Offset int
	Summer bool
}

// Abbreviations returns those that literals may use, in order.
func Abbreviations() (all []Abbreviation) {
	for _, name := range slices.Sorted(maps.Keys(abbreviations())) {
		a := abbreviations()[name]
		all = append(all, Abbreviation{strings.ToUpper(name), a.offset, a.summer})
	}
	return all
}
