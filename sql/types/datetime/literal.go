package datetime

import (
	"strings"
	"time"

	"fedproxy/sql/types/internal/ascii"
)

// seen is a set of the things that a literal may give once each.
type seen uint32

const (
	seenYear seen = 1 << iota
	seenMonth
	seenDay
	seenYearDay
	seenHour
	seenMinute
	seenSecond
	seenZone
	seenSummer
	seenChangingZone
	seenMeridiem
	seenEra
	seenWeekday
	seenConstant

	seenDate  = seenYear | seenMonth | seenDay
	seenClock = seenHour | seenMinute | seenSecond
)

// literal gathers the fields of a date, time or timestamp, token by token.
type literal struct {
	context  Context
	tokens   []token
	timeOnly bool

	seen seen
	// label is the unit that the last word gave to the next number.
	label    Unit
	day      Civil
	yearDay  int
	clock    reading
	region   Region
	constant Timestamp

	textMonth, shortYear, julian, bc, pm, summerShift bool
}

func readLiteral(text string, c Context, timeOnly bool) (*literal, error) {
	l := &literal{context: c, timeOnly: timeOnly, region: Region{zone: c.Zone}}
	var err error
	if l.tokens, err = tokenize(text); err != nil {
		return l, err
	}
	for i := range l.tokens {
		if err := l.readToken(i); err != nil {
			return l, err
		}
	}
	return l, l.finish()
}

func (l *literal) has(all seen) bool { return l.seen&all == all }

// note records what a token gave, which no earlier one may have.
func (l *literal) note(given seen) error {
	if l.seen&given != 0 {
		return errFormat
	}
	l.seen |= given
	return nil
}

func (l *literal) readToken(i int) error {
	switch t := l.tokens[i]; {
	case t.shape == shapeWord:
		return l.readWord(i)
	case t.shape == shapeSigned:
		return l.readOffset(t.text)
	case t.shape == shapeClock:
		return l.readClock(t.text)
	case t.shape == shapeDate:
		return l.readDateShape(i)
	case l.label != 0:
		return l.readLabelled(t.text)
	}
	return l.readBareNumber(i)
}

func (l *literal) readOffset(s string) error {
	offset, err := parseOffset(s)
	if err != nil {
		return err
	}
	l.region = FixedRegion(offset)
	return l.note(seenZone)
}

func (l *literal) readClock(s string) (err error) {
	if err := l.takeClockLabel(); err != nil {
		return err
	}
	if l.clock, err = parseClock(s, false); err != nil {
		return err
	}
	if !l.clock.fitsDay() {
		return errField
	}
	return l.note(seenClock)
}

func (l *literal) takeClockLabel() error {
	switch {
	case l.timeOnly:
	case l.label != 0 && l.label != unitClock:
		return errFormat
	default:
		l.label = 0
	}
	return nil
}

// readDateShape reads a date, a zone's name, or a run of digits with an offset after it.
func (l *literal) readDateShape(i int) error {
	s := l.tokens[i].text
	isDate := l.label == 0 && !l.has(seenMonth|seenDay)
	if l.timeOnly {
		isDate = l.opensWithDate(i) || i == 0 && len(l.tokens) > 1 && l.tokens[1].shape == shapeClock
	}
	switch {
	case isDate:
		return l.readDate(s)
	case l.label == UnitJulian && !l.timeOnly:
		digits, offset := ascii.CutDigits(s)
		if err := l.readOffset(offset); err != nil {
			return err
		}
		return l.readLabelled(digits + ".")
	case (l.label == 0 || l.timeOnly) && !ascii.IsDigit(s[0]):
		return l.readZoneName(s, errUnknownZone(s))
	}
	minus := strings.IndexByte(s, '-')
	if l.takeClockLabel() != nil || minus < 0 || l.has(seenClock) {
		return errFormat
	}
	if err := l.readOffset(s[minus:]); err != nil {
		return err
	}
	return l.readRun(s[:minus], l.timeOnly)
}

// opensWithDate reports whether a time literal has a date first and a zone's name last.
func (l *literal) opensWithDate(i int) bool {
	return i == 0 && len(l.tokens) > 1 && l.tokens[len(l.tokens)-1].shape == shapeDate
}

func (l *literal) readZoneName(name string, unknown error) error {
	if l.region = (Region{zone: findZone(name)}); l.region.zone == nil {
		return unknown
	}
	return l.note(seenZone)
}

func (l *literal) finish() error {
	if err := l.checkDay(); err != nil {
		return err
	}
	if l.has(seenMeridiem) {
		if l.clock.hour > 12 {
			return errField
		}
		if l.clock.hour %= 12; l.pm {
			l.clock.hour += 12
		}
	}
	if l.summerShift {
		if l.region.zone != nil {
			return errFormat
		}
		l.region.offset += 3600
	}
	if l.timeOnly {
		return l.finishTime()
	}
	if !l.has(seenDate) && !l.has(seenConstant) {
		return errFormat
	}
	return nil
}

func (l *literal) finishTime() error {
	if !l.clock.fitsDay() {
		return errField
	}
	// A zone that was named needs a date, unless its offset has never changed.
	named := l.has(seenZone) && l.region.zone != nil && l.region.abbreviation == ""
	if !l.has(seenClock) || named && !l.has(seenDate) && !isFixed(l.region.zone) {
		return errFormat
	}
	return nil
}

func isFixed(zone *time.Location) bool {
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return start.IsZero() && end.IsZero()
}

func (l *literal) checkDay() error {
	if l.has(seenYear) && !l.julian {
		switch {
		case l.shortYear && !l.bc:
			l.day.Year = NearestYear(l.day.Year)
		case l.day.Year <= 0:
			return errField
		case l.bc:
			l.day.Year = 1 - l.day.Year
		}
	}
	if l.has(seenYearDay) {
		l.day = CivilOf(Civil{l.day.Year, 1, l.yearDay}.Days())
	}
	switch {
	case l.has(seenMonth) && (l.day.Month < 1 || l.day.Month > monthsPerYear),
		l.has(seenDay) && (l.day.Day < 1 || l.day.Day > 31):
		return errMonthOrDay
	case l.has(seenDate) && !l.day.IsValid():
		return errField
	}
	return nil
}

// NearestYear puts a year of two digits between 1970 and 2069.
func NearestYear(year int) int {
	if year < 70 {
		return year + 2000
	}
	return year + 1900
}
