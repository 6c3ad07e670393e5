package datetime

import (
	"strings"

	"fedproxy/sql/types/internal/ascii"
)

// readDate reads a date whose fields are joined by punctuation.
func (l *literal) readDate(s string) error {
	var numbers []string
	textMonth := false
	for s != "" {
		var field string
		if _, s = ascii.CutWhile(s, func(c byte) bool { return !alphanumericsAnd("")(c) }); s == "" {
			return errFormat
		}
		if ascii.IsDigit(s[0]) {
			field, s = ascii.CutDigits(s)
			numbers = append(numbers, field)
		} else {
			// A month's name is taken first, because it settles what the numbers are.
			field, s = ascii.CutWhile(s, ascii.IsLetter)
			if l.day.Month, textMonth = monthNames[field]; !textMonth || l.note(seenMonth) != nil {
				return errFormat
			}
		}
		s = s[min(1, len(s)):]
	}
	for _, number := range numbers {
		if err := l.readNumber(number, textMonth); err != nil {
			return err
		}
	}
	if l.seen&^(seenYearDay|seenZone) != seenDate {
		return errFormat
	}
	return nil
}

func (l *literal) readBareNumber(i int) error {
	s := l.tokens[i].text
	point := strings.IndexByte(s, '.')
	switch {
	case l.timeOnly && point >= 0 && l.opensWithDate(i), !l.timeOnly && point >= 0 && l.seen&seenDate == 0:
		return l.readDate(s)
	case l.timeOnly, point > 2, len(s) >= len("yymmdd") && (l.seen&seenDate == 0 || l.seen&seenClock == 0):
		return l.readRun(s, l.timeOnly)
	}
	return l.readNumber(s, l.textMonth)
}

// readNumber gives a number to the field that is next in the order month, day,
// year. One of three digits or more is a year wherever it stands.
func (l *literal) readNumber(s string, textMonth bool) error {
	n, rest, err := cutInt(s, 32)
	if err != nil {
		return err
	}
	if rest == s {
		return errFormat
	}
	if rest != "" {
		if l.clock.micros, err = parseMicros(rest); err != nil {
			return err
		}
	}
	long := len(s) >= 3
	switch have := l.seen & seenDate; {
	case have == seenYear && len(s) == 3 && n >= 1 && n <= 366:
		l.yearDay = n
		return l.note(seenYearDay | seenMonth | seenDay)
	case have == 0 && long, have == seenMonth && textMonth && long, have == seenMonth|seenDay:
		l.day.Year, l.shortYear = n, !long
		return l.note(seenYear)
	case have == 0, have == seenYear, have == seenDay:
		l.day.Month = n
		return l.note(seenMonth)
	case have == seenMonth, have == seenYear|seenMonth:
		l.day.Day = n
		return l.note(seenDay)
	case have == seenDate:
		return l.readRun(s, true)
	}
	return errFormat
}

// readRun reads fields that have nothing between them: yyyymmdd, hhmmss.f or hhmm.
func (l *literal) readRun(s string, mustBeClock bool) (err error) {
	digits, fraction := ascii.CutDigits(s)
	n := len(digits)
	if fraction != "" {
		if l.clock.micros, err = parseMicros(fraction); err != nil {
			return err
		}
	} else if !mustBeClock && !l.has(seenDate) && n >= len("yymmdd") {
		l.day.Month, l.day.Day, l.shortYear = fixedInt(digits[n-4:n-2]), fixedInt(digits[n-2:]), n == len("yymmdd")
		if l.day.Year, _, err = cutInt(digits[:n-4], 32); err != nil {
			return err
		}
		return l.note(seenDate)
	}
	if n != len("hhmmss") && n != len("hhmm") {
		return errFormat
	}
	l.clock.hour, l.clock.minute, l.clock.second = fixedInt(digits[:2]), fixedInt(digits[2:4]), fixedInt(digits[4:])
	return l.note(seenClock)
}

// readLabelled reads the number after a word such as the J of J2451187.
func (l *literal) readLabelled(s string) error {
	label := l.label
	l.label = 0
	if label == unitClock {
		return l.readRun(s, true)
	}
	n, rest, err := cutInt(s, 32)
	if err != nil {
		return err
	}
	switch {
	case label == UnitJulian:
		return l.readJulian(n, rest)
	case label == UnitSecond:
		l.clock.second = n
		if l.clock.micros, err = parseMicros(rest); err != nil {
			return err
		}
		return l.note(seenSecond)
	case rest != "":
		return errFormat
	case label == UnitYear:
		l.day.Year = n
		return l.note(seenYear)
	case label == UnitMinute, label == UnitMonth && l.has(seenMonth|seenHour):
		l.clock.minute = n
		return l.note(seenMinute)
	case label == UnitMonth:
		l.day.Month = n
		return l.note(seenMonth)
	case label == UnitDay:
		l.day.Day = n
		return l.note(seenDay)
	case label == UnitHour:
		l.clock.hour = n
		return l.note(seenHour)
	}
	return errFormat
}

func (l *literal) readJulian(number int, rest string) error {
	l.day, l.julian = CivilOf(int64(number-UnixJulianDay)), true
	if rest == "" {
		return l.note(seenDate)
	}
	fraction, err := parseFraction(rest)
	if err != nil {
		return err
	}
	l.setClock(Time(fraction * Day))
	return l.note(seenDate | seenClock)
}

func (l *literal) setClock(t Time) {
	l.clock.hour, l.clock.minute, l.clock.second, l.clock.micros = t.Clock()
}
