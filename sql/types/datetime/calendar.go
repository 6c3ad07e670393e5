package datetime

import (
	"math"
	"time"

	"fedproxy/sql/pgerr"
)

// Date counts days from 1970-01-01.
type Date int32

// Time counts microseconds from midnight, up to 24:00:00.
type Time int64

// TimeTZ is a time of day with its offset, in seconds east of UTC.
type TimeTZ struct {
	Time   Time
	Offset int
}

// Timestamp counts microseconds from 1970-01-01, in UTC if it stands for an instant.
type Timestamp int64

// The infinite values; their negations are -infinity.
const (
	DateInfinity      = math.MaxInt32
	TimestampInfinity = math.MaxInt64
)

// Lengths of time, in microseconds.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// UnixJulianDay is the Julian day number of 1970-01-01.
const UnixJulianDay = 2440588

const (
	monthsPerYear = 12
	daysPerMonth  = 30
	daysPerWeek   = 7

	// firstDay is 4714-11-24 BC, and endDate 5874898-01-01.
	firstDay = -UnixJulianDay
	endDate  = 2147483494 - UnixJulianDay
	// endTimestampDay is 294247-01-01. PostgreSQL counts from 2000, and so reaches 30 years further.
	endTimestampDay = 106751982
)

// The errors for results out of range.
var (
	ErrDateRange      = errRange("date out of range")
	ErrTimestampRange = errRange("timestamp out of range")
	ErrIntervalRange  = errRange("interval out of range")
)

func errRange(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}

// Civil is a day of the calendar. Year 0 is 1 BC.
type Civil struct{ Year, Month, Day int }

// The calendar repeats every 400 years. Cycles start on the first of March, which puts leap days last.
const (
	daysPerCycle     = 146097
	unixDayFromCycle = 719468
)

// Days counts from 1970-01-01. Day may lie outside the month.
func (c Civil) Days() int64 {
	year, month := int64(c.Year), int64(c.Month)-3
	if month < 0 {
		year, month = year-1, month+monthsPerYear
	}
	cycle, year := floorDiv(year, 400)
	sinceMarch := 7834*(month+4)/256 - 122 + int64(c.Day) - 1
	return cycle*daysPerCycle + year*365 + year/4 - year/100 + sinceMarch - unixDayFromCycle
}

// CivilOf undoes Days.
func CivilOf(days int64) Civil {
	cycle, day := floorDiv(days+unixDayFromCycle, daysPerCycle)
	year := (day - day/1460 + day/36524 - day/146096) / 365
	day -= 365*year + year/4 - year/100
	month := (5*day + 2) / 153
	c := Civil{Year: int(cycle*400 + year), Month: int(month) + 3, Day: int(day-(153*month+2)/5) + 1}
	if c.Month > monthsPerYear {
		c.Year, c.Month = c.Year+1, c.Month-monthsPerYear
	}
	return c
}

// IsValid reports whether the calendar has such a day.
func (c Civil) IsValid() bool {
	return c.Month >= 1 && c.Month <= monthsPerYear && c.Day >= 1 && c.Day <= c.DaysInMonth()
}

// DaysInMonth returns the length of c's month.
func (c Civil) DaysInMonth() int {
	if c.Month == 2 && c.Year%4 == 0 && (c.Year%100 != 0 || c.Year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[c.Month-1]
}

// EraYear returns the year as it is written, and whether it is BC.
func (c Civil) EraYear() (year int, bc bool) {
	if c.Year <= 0 {
		return 1 - c.Year, true
	}
	return c.Year, false
}

// YearDay counts the days of the year from 1.
func (c Civil) YearDay() int { return int(c.Days()-Civil{c.Year, 1, 1}.Days()) + 1 }

// Weekday returns the day of the week.
func (c Civil) Weekday() time.Weekday {
	_, day := floorDiv(c.Days()+int64(time.Thursday), daysPerWeek)
	return time.Weekday(day)
}

// ISOWeekday counts from 1 for Monday.
func (c Civil) ISOWeekday() int { return (int(c.Weekday())+6)%daysPerWeek + 1 }

// ISOWeek returns the year and the week by ISO 8601: those of the week's Thursday.
func (c Civil) ISOWeek() (year, week int) {
	thursday := CivilOf(c.Days() + int64(int(time.Thursday)-c.ISOWeekday()))
	return thursday.Year, (thursday.YearDay()-1)/daysPerWeek + 1
}

// ISOYearStart returns the Monday of an ISO year's first week, in days from 1970-01-01.
func ISOYearStart(year int) int64 {
	fourth := Civil{year, 1, 4}
	return fourth.Days() - int64(fourth.ISOWeekday()-1)
}

// NewDate checks a count of days.
func NewDate(days int64) (Date, error) {
	if days < firstDay || days >= endDate {
		return 0, ErrDateRange
	}
	return Date(days), nil
}

// IsFinite reports whether d is neither infinity.
func (d Date) IsFinite() bool { return d != DateInfinity && d != -DateInfinity }

// Civil returns the day that a finite d is.
func (d Date) Civil() Civil { return CivilOf(int64(d)) }

// Timestamp returns the instant at which d starts in zone, or in no zone if that is nil.
func (d Date) Timestamp(zone *time.Location) (Timestamp, error) {
	if !d.IsFinite() {
		return Timestamp(d/DateInfinity) * TimestampInfinity, nil
	}
	ts, err := Combine(int64(d), 0, zone)
	if err != nil {
		return 0, errRange("date out of range for timestamp")
	}
	return ts, nil
}

// NewTime returns the time that a clock shows.
func NewTime(hour, minute, second, micros int) Time {
	return Time(hour*Hour + minute*Minute + second*Second + micros)
}

// Clock undoes NewTime.
func (t Time) Clock() (hour, minute, second, micros int) {
	return int(t / Hour), int(t / Minute % 60), int(t / Second % 60), int(t % Second)
}

// Add goes around the clock.
func (t Time) Add(micros int64) Time {
	_, rest := floorDiv(int64(t)+micros, Day)
	return Time(rest)
}

// UTC returns the same moment at offset 0. It may lie outside the day.
func (t TimeTZ) UTC() int64 { return int64(t.Time) - int64(t.Offset)*Second }

// NewTimestamp checks a count of microseconds.
func NewTimestamp(micros int64) (Timestamp, error) {
	if micros < firstDay*Day || micros >= endTimestampDay*Day {
		return 0, ErrTimestampRange
	}
	return Timestamp(micros), nil
}

// Combine returns the instant at which zone's clocks show a day and a time. A nil zone is UTC.
func Combine(days int64, clock Time, zone *time.Location) (Timestamp, error) {
	return combineAt(days, clock, LocalOffset(zone, days, clock))
}

func combineAt(days int64, clock Time, offset int) (Timestamp, error) {
	if days < firstDay-daysPerMonth || days > endTimestampDay {
		return 0, ErrTimestampRange
	}
	return NewTimestamp(days*Day + TimeTZ{clock, offset}.UTC())
}

// IsFinite reports whether ts is neither infinity.
func (ts Timestamp) IsFinite() bool { return ts != TimestampInfinity && ts != -TimestampInfinity }

// Split returns the day and time that zone's clocks show at a finite ts, and their offset. A nil zone is UTC.
func (ts Timestamp) Split(zone *time.Location) (days int64, clock TimeTZ) {
	offset := ts.Offset(zone)
	days, micros := floorDiv(int64(ts)+int64(offset)*Second, Day)
	return days, TimeTZ{Time(micros), offset}
}

// Date returns the day that it is in zone at ts.
func (ts Timestamp) Date(zone *time.Location) Date {
	if !ts.IsFinite() {
		return Date(ts/TimestampInfinity) * DateInfinity
	}
	days, _ := ts.Split(zone)
	return Date(days)
}

// Local returns what zone's clocks show at the instant ts.
func (ts Timestamp) Local(zone *time.Location) (Timestamp, error) {
	if !ts.IsFinite() {
		return ts, nil
	}
	return NewTimestamp(int64(ts) + int64(ts.Offset(zone))*Second)
}

// Instant returns the instant at which zone's clocks show ts.
func (ts Timestamp) Instant(zone *time.Location) (Timestamp, error) {
	if !ts.IsFinite() {
		return ts, nil
	}
	days, clock := ts.Split(nil)
	return Combine(days, clock.Time, zone)
}

// floorDiv leaves a remainder that is never negative.
func floorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}
