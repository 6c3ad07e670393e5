package datetime

import (
	"errors"
	"time"

	"fedproxy/sql/types/internal/ascii"
)

// Context is what a literal's meaning depends on.
type Context struct {
	// Zone is the TimeZone setting.
	Zone *time.Location
	// Now is the instant that 'now' and 'today' read.
	Now time.Time
}

func (c Context) now() (days int64, clock TimeTZ) { return Timestamp(c.Now.UnixMicro()).Split(c.Zone) }

// ParseDate reads a date literal.
func ParseDate(text string, c Context) (Date, error) {
	if days, ok := parseISODay(text); ok {
		return Date(days), nil
	}
	l, err := readLiteral(text, c, false)
	if err != nil {
		return 0, describe(err, "date", text)
	}
	if l.seen&seenConstant != 0 {
		return l.constant.Date(nil), nil
	}
	date, err := NewDate(l.day.Days())
	return date, describe(err, "date", text)
}

// ParseTimestamp reads a timestamp literal, and ignores its zone.
func ParseTimestamp(text string, c Context) (Timestamp, error) {
	if ts, ok := parseISOTimestamp(text); ok {
		return ts, nil
	}
	l, err := readLiteral(text, c, false)
	if err != nil {
		return 0, describe(err, "timestamp", text)
	}
	return l.instant(Region{}, text)
}

// ParseTimestamptz reads a timestamptz literal.
func ParseTimestamptz(text string, c Context) (Timestamp, error) {
	if ts, ok := parseISOTimestamp(text); ok {
		return ts.Instant(c.Zone)
	}
	l, err := readLiteral(text, c, false)
	if err != nil {
		return 0, describe(err, "timestamp with time zone", text)
	}
	return l.instant(l.region, text)
}

// ParseTime reads a time literal, and ignores its zone.
func ParseTime(text string, c Context) (Time, error) {
	l, err := readLiteral(text, c, true)
	return l.clock.time(), describe(err, "time", text)
}

// ParseTimeTZ reads a timetz literal. Without a date, a zone's offset is today's.
func ParseTimeTZ(text string, c Context) (TimeTZ, error) {
	l, err := readLiteral(text, c, true)
	if err != nil {
		return TimeTZ{}, describe(err, "time with time zone", text)
	}
	days, _ := c.now()
	if l.has(seenDate) {
		days = l.day.Days()
	}
	return TimeTZ{l.clock.time(), l.region.localOffset(days, l.clock.time())}, nil
}

// ParseRegion is FindRegion, but first tries for an offset east of UTC such as +05:30.
func ParseRegion(name string) (Region, error) {
	switch offset, err := parseOffset(name); {
	case err == nil:
		return FixedRegion(offset), nil
	case errors.Is(err, errZoneOffset), name != "" && ascii.IsDigit(name[0]):
		return Region{}, errUnknownZone(name)
	}
	return FindRegion(name)
}

func (l *literal) instant(region Region, text string) (Timestamp, error) {
	if l.seen&seenConstant != 0 {
		return l.constant, nil
	}
	ts, err := region.Combine(l.day.Days(), l.clock.time())
	return ts, describe(err, "timestamp", text)
}

// parseISODay reads yyyy-mm-dd, which is what sources send, without allocating.
func parseISODay(s string) (int64, bool) {
	if len(s) != len(time.DateOnly) || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	day := Civil{fixedInt(s[:4]), fixedInt(s[5:7]), fixedInt(s[8:])}
	return day.Days(), day.Year > 0 && day.IsValid()
}

// parseISOTimestamp does the same for yyyy-mm-dd hh:mm:ss.ffffff.
func parseISOTimestamp(s string) (Timestamp, bool) {
	if len(s) < len(time.DateTime) || s[10] != ' ' && s[10] != 'T' || s[13] != ':' || s[16] != ':' {
		return 0, false
	}
	r := reading{hour: fixedInt(s[11:13]), minute: fixedInt(s[14:16]), second: fixedInt(s[17:19])}
	if fraction := s[len(time.DateTime):]; fraction != "" {
		if fraction[0] != '.' || len(fraction) > 1+MaxPrecision {
			return 0, false
		}
		r.micros = fixedInt(fraction[1:])
		for range 1 + MaxPrecision - len(fraction) {
			r.micros *= 10
		}
	}
	days, ok := parseISODay(s[:len(time.DateOnly)])
	return Timestamp(days*Day) + Timestamp(r.time()), ok && min(r.hour, r.minute, r.second, r.micros) >= 0 && r.fitsDay()
}

// fixedInt reads a few digits, and gives -1 for anything else.
func fixedInt(s string) int {
	n := 0
	for i := range len(s) {
		if !ascii.IsDigit(s[i]) {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}
