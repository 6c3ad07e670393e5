package datetime

import "time"

// AddDays returns d plus a number of days.
func (d Date) AddDays(days int64) (Date, error) {
	if !d.IsFinite() {
		return d, nil
	}
	return NewDate(int64(d) + days)
}

// Add moves ts by months and then by days on zone's calendar, and then by time. A nil zone is UTC.
func (ts Timestamp) Add(iv Interval, zone *time.Location) (Timestamp, error) {
	if !ts.IsFinite() {
		return ts, nil
	}
	var err error
	if iv.Months != 0 {
		days, clock := ts.Split(zone)
		if ts, err = Combine(CivilOf(days).addMonths(iv.Months).Days(), clock.Time, zone); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		days, clock := ts.Split(zone)
		if ts, err = Combine(days+int64(iv.Days), clock.Time, zone); err != nil {
			return 0, err
		}
	}
	micros, ok := add64(int64(ts), iv.Micros)
	if !ok {
		return 0, ErrTimestampRange
	}
	return NewTimestamp(micros)
}

// addMonths stays within a month that is too short for the day.
func (c Civil) addMonths(months int32) Civil {
	years, month := floorDiv(int64(c.Month-1)+int64(months), monthsPerYear)
	c.Year, c.Month = c.Year+int(years), int(month)+1
	c.Day = min(c.Day, c.DaysInMonth())
	return c
}

// Sub returns the days and time from other to ts.
func (ts Timestamp) Sub(other Timestamp) (Interval, error) {
	if !ts.IsFinite() || !other.IsFinite() {
		return Interval{}, errRange("cannot subtract infinite timestamps")
	}
	micros, ok := add64(int64(ts), -int64(other))
	if !ok {
		return Interval{}, ErrIntervalRange
	}
	return Interval{Micros: micros}.JustifyHours()
}

// Age returns the months, days and time from other to ts, as zone's calendar and clocks show them.
func (ts Timestamp) Age(other Timestamp, zone *time.Location) (Interval, error) {
	if min(ts, other) == -TimestampInfinity {
		return Interval{}, ErrTimestampRange
	}
	if ts < other {
		age, _ := other.Age(ts, zone)
		return age.Neg()
	}
	end, endClock := ts.shown(zone)
	start, startClock := other.shown(zone)
	borrowed, micros := floorDiv(int64(endClock-startClock), Day)
	months, days := (end.Year-start.Year)*monthsPerYear+end.Month-start.Month, end.Day-start.Day+int(borrowed)
	for days < 0 {
		months, days = months-1, days+start.DaysInMonth()
	}
	return NewInterval(int64(months), int64(days), micros)
}

// shown takes infinity for the instant that its binary form spells, as PostgreSQL's age does.
func (ts Timestamp) shown(zone *time.Location) (Civil, Time) {
	beyond := int64(0)
	if ts == TimestampInfinity {
		ts, beyond = ts-daysPerCycle*Day+wireEpoch, daysPerCycle
	}
	days, clock := ts.Split(zone)
	return CivilOf(days + beyond), clock.Time
}

// Truncate returns the start of the unit, a length, that a finite ts lies in on zone's calendar.
func (ts Timestamp) Truncate(unit Unit, zone *time.Location) (Timestamp, error) {
	days, clock := ts.Split(zone)
	if unit < UnitDay {
		return NewTimestamp(int64(ts) - int64(clock.Time)%unit.Micros())
	}
	day := CivilOf(days)
	switch unit {
	case UnitDay:
	case UnitWeek:
		days -= int64(day.ISOWeekday() - 1)
	default:
		// Centuries and millennia start with the year 1, decades with the year 0.
		firstYear := 1
		if unit == UnitDecade {
			firstYear = 0
		}
		_, months := floorDiv(int64((day.Year-firstYear)*monthsPerYear+day.Month-1), unit.Months())
		day.Day = 1
		days = day.addMonths(int32(-months)).Days()
	}
	return Combine(days, 0, zone)
}

// Bin returns the last instant up to a finite ts that is a whole number of strides from origin.
func (ts Timestamp) Bin(stride int64, origin Timestamp) (Timestamp, error) {
	distance, ok := add64(int64(ts), -int64(origin))
	if !ok {
		return 0, ErrIntervalRange
	}
	_, rest := floorDiv(distance, stride)
	start, ok := add64(int64(ts), -rest)
	if !ok {
		return 0, ErrTimestampRange
	}
	return NewTimestamp(start)
}
