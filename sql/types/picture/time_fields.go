package picture

import (
	"cmp"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/datetime"
)

// fields is what a text gave. As in PostgreSQL, 0 counts as not given.
type fields struct {
	century, year, bc, month, day          int
	julian, yearDay, week, weekOfMonth     int
	hour, minute, second, secondOfDay, pm  int
	millis, micros, precision              int
	zoneSign, zoneHour, zoneMinute         int
	twelveHours, shortYear, iso, gregorian bool
	// weekday counts from 1 for Sunday.
	weekday int
}

// ParseDate reads a date.
func (t Time) ParseDate(text string) (datetime.Date, error) {
	_, day, _, err := t.read(text)
	if err != nil {
		return 0, err
	}
	date, err := datetime.NewDate(day.Days())
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return date, nil
}

// ParseTimestamp reads an instant, which is in zone unless the text gives an offset.
func (t Time) ParseTimestamp(text string, zone *time.Location) (datetime.Timestamp, error) {
	f, day, clock, err := t.read(text)
	if err != nil {
		return 0, err
	}
	if f.zoneSign != 0 {
		zone = time.FixedZone("", f.zoneSign*(f.zoneHour*3600+f.zoneMinute*60))
	}
	ts, err := datetime.Combine(day.Days(), clock, zone)
	return ts.Round(int32(cmp.Or(f.precision, datetime.MaxPrecision))), err
}

func (t Time) read(text string) (f fields, day datetime.Civil, clock datetime.Time, err error) {
	if f, err = t.scan(text); err != nil {
		return f, day, 0, err
	}
	clock, clockFits, clockErr := f.clock()
	day, dayErr := f.civil()
	switch {
	case clockErr != nil || dayErr != nil:
		err = cmp.Or(clockErr, dayErr)
	case !clockFits || !f.fits(day):
		err = pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case min(f.zoneHour, f.zoneMinute) < 0 || f.zoneHour > datetime.MaxOffsetHours || f.zoneMinute > 59:
		err = pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	}
	return f, day, clock, err
}

// fits checks a day against its month's length only if a year was given.
func (f fields) fits(day datetime.Civil) bool {
	if f.year == 0 && f.century == 0 && f.julian == 0 {
		return day.Month >= 1 && day.Month <= 12 && day.Day >= 1 && day.Day <= 31
	}
	return day.IsValid()
}

func (f fields) clock() (_ datetime.Time, fits bool, _ error) {
	hour := cmp.Or(f.hour, f.secondOfDay/3600)
	minute, second := cmp.Or(f.minute, f.secondOfDay/60%60), cmp.Or(f.second, f.secondOfDay%60)
	if f.twelveHours {
		if hour < 1 || hour > 12 {
			return 0, false, errScan(`hour "%d" is invalid for the 12-hour clock`, hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*f.pm
	}
	micros := f.millis*1000 + f.micros
	fits = min(hour, minute, second, micros) >= 0 && hour < 24 && minute < 60 && second < 60 && micros < datetime.Second
	return datetime.NewTime(hour, minute, second, micros), fits, nil
}

// civilYear has 0 for 1 BC, which is also the default.
func (f fields) civilYear() int {
	year, century := f.year, f.century
	if f.bc != 0 {
		year, century = -year, -century
	}
	switch within := f.year % 100; {
	case century == 0 || year != 0 && !f.shortYear:
		if year < 0 {
			return year + 1
		}
		return year
	case year == 0 && century > 0:
		return (century-1)*100 + 1
	case century < 0 && within != 0:
		return (century+1)*100 - within + 1
	case century < 0:
		return century*100 + 1
	default:
		return (century-1)*100 + cmp.Or(within, 100)
	}
}

func (f fields) civil() (datetime.Civil, error) {
	day := datetime.Civil{Year: f.civilYear(), Month: 1, Day: 1}
	if f.julian != 0 {
		day = datetime.CivilOf(int64(f.julian - datetime.UnixJulianDay))
	}
	switch {
	case f.week != 0 && f.iso:
		afterMonday := cmp.Or(f.weekday, 2) - 2
		if afterMonday < 0 {
			afterMonday = 6
		}
		day = datetime.CivilOf(datetime.ISOYearStart(day.Year) + int64((f.week-1)*7+afterMonday))
	case f.week != 0:
		f.yearDay = (f.week-1)*7 + 1
	}
	if f.weekOfMonth != 0 {
		f.day = (f.weekOfMonth-1)*7 + 1
	}
	day.Month, day.Day = cmp.Or(f.month, day.Month), cmp.Or(f.day, day.Day)
	if f.yearDay == 0 || day.Month > 1 && day.Day > 1 {
		return day, nil
	}
	return f.applyYearDay(day)
}

func (f fields) applyYearDay(day datetime.Civil) (datetime.Civil, error) {
	if day.Year == 0 && f.bc == 0 {
		return day, errScan("cannot calculate day of year without year information")
	}
	if f.iso {
		return datetime.CivilOf(datetime.ISOYearStart(day.Year) + int64(f.yearDay-1)), nil
	}
	// A day past the year's end lands in month 13, which is then refused.
	found := datetime.Civil{Year: day.Year, Month: 1, Day: f.yearDay}
	for found.Month <= 12 && found.Day > found.DaysInMonth() {
		found.Month, found.Day = found.Month+1, found.Day-found.DaysInMonth()
	}
	if day.Month > 1 {
		found.Month = day.Month
	}
	if day.Day > 1 {
		found.Day = day.Day
	}
	return found, nil
}
