package datetime

import "strings"

// Unit names a field of a date, a time or an interval.
type Unit uint8

// The units. Those up to UnitMillennium are lengths, shortest first.
const (
	UnitMicrosecond Unit = iota + 1
	UnitMillisecond
	UnitSecond
	UnitMinute
	UnitHour
	UnitDay
	UnitWeek
	UnitMonth
	UnitQuarter
	UnitYear
	UnitDecade
	UnitCentury
	UnitMillennium
	UnitZone
	UnitZoneHour
	UnitZoneMinute
	UnitEpoch
	UnitJulian
	UnitWeekday
	UnitYearDay
	UnitISOWeekday
	UnitISOYear
	// unitClock is the T of ISO 8601.
	unitClock
)

// keywordLength is how much of a word counts.
const keywordLength = 10

// spanUnits are the words for units in intervals and in date_trunc.
var spanUnits = bySpelling(map[Unit]string{
	UnitMicrosecond: "us usec usecs usecond useconds microsecon",
	UnitMillisecond: "ms msec msecs msecond mseconds millisecon",
	UnitSecond:      "s sec secs second seconds",
	UnitMinute:      "m min mins minute minutes",
	UnitHour:        "h hr hrs hour hours",
	UnitDay:         "d day days",
	UnitWeek:        "w week weeks",
	UnitMonth:       "mon mons month months",
	UnitQuarter:     "qtr quarter",
	UnitYear:        "y yr yrs year years",
	UnitDecade:      "dec decs decade decades",
	UnitCentury:     "c cent century centuries",
	UnitMillennium:  "mil mils millennia millennium",
	UnitZone:        "timezone",
	UnitZoneHour:    "timezone_h",
	UnitZoneMinute:  "timezone_m",
})

// labelUnits are the words that label a number in a date. extract takes them too.
var labelUnits = bySpelling(map[Unit]string{
	UnitSecond: "s", UnitMinute: "mm", UnitHour: "h", UnitDay: "d", UnitMonth: "m", UnitYear: "y",
	UnitJulian: "j jd julian", UnitWeekday: "dow", UnitYearDay: "doy", UnitISOWeekday: "isodow", UnitISOYear: "isoyear",
})

func bySpelling[T comparable](spellings map[T]string) map[string]T {
	meanings := map[string]T{}
	for meaning, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}

// SpanUnit reads a unit of date_trunc, in lower case. It returns 0 for any other word.
func SpanUnit(word string) Unit { return spanUnits[word[:min(len(word), keywordLength)]] }

// FieldUnit reads a unit of extract, in lower case. It returns 0 for any other word.
func FieldUnit(word string) Unit {
	if unit := SpanUnit(word); unit != 0 {
		return unit
	}
	if word == "epoch" {
		return UnitEpoch
	}
	return labelUnits[word]
}

// Micros returns the length of a unit up to the hour.
func (u Unit) Micros() int64 {
	return [...]int64{UnitMicrosecond: 1, UnitMillisecond: 1000, UnitSecond: Second, UnitMinute: Minute, UnitHour: Hour}[u]
}

// Months returns the length of a unit from the month to the millennium.
func (u Unit) Months() int64 {
	return [...]int64{UnitMonth: 1, UnitQuarter: 3, UnitYear: 12, UnitDecade: 120, UnitCentury: 1200, UnitMillennium: 12000}[u]
}

// Field returns what extract gives for a unit of the calendar. There is no year, century or millennium 0.
func (c Civil) Field(unit Unit) int {
	switch unit {
	case UnitDay:
		return c.Day
	case UnitWeek:
		_, week := c.ISOWeek()
		return week
	case UnitMonth:
		return c.Month
	case UnitQuarter:
		return (c.Month + 2) / 3
	case UnitDecade:
		decade, _ := floorDiv(int64(c.Year), 10)
		return int(decade)
	case UnitJulian:
		return int(c.Days()) + UnixJulianDay
	case UnitWeekday:
		return int(c.Weekday())
	case UnitISOWeekday:
		return c.ISOWeekday()
	case UnitYearDay:
		return c.YearDay()
	case UnitISOYear:
		c.Year, _ = c.ISOWeek()
		unit = UnitYear
	}
	year, bc := c.EraYear()
	length := int(unit.Months() / monthsPerYear)
	if bc {
		return -((year + length - 1) / length)
	}
	return (year + length - 1) / length
}
