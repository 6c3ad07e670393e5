package datetime

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fedproxy/sql/types/internal/ascii"
)

// ParseInterval reads an interval literal in PostgreSQL's, SQL's or ISO 8601's
// form. The modifier says what a number without a unit counts, and is not applied.
func ParseInterval(text string, mod IntervalMod) (Interval, error) {
	var sum spanSum
	err := sum.readTokens(text, mod)
	if errors.Is(err, errFormat) {
		sum = spanSum{}
		err = sum.readISO(text)
	}
	if errors.Is(err, errField) || err == nil && sum.overflow {
		err = errLongerField
	}
	if err != nil {
		return Interval{}, describe(err, "interval", text)
	}
	return NewInterval(sum.years*monthsPerYear+sum.months, sum.days, sum.micros)
}

// spanSum adds up the fields of an interval literal.
type spanSum struct {
	years, months, days, micros int64
	overflow                    bool
	// given has a bit for each Unit that was read.
	given uint32
}

// quantity is a number whose whole part is kept exact.
type quantity struct {
	whole    int64
	fraction float64
}

const (
	givenSeconds = 1<<UnitSecond | 1<<UnitMillisecond | 1<<UnitMicrosecond
	givenClock   = givenSeconds | 1<<UnitMinute | 1<<UnitHour
)

// readTokens goes from right to left, so that it meets each unit before its number.
func (s *spanSum) readTokens(text string, mod IntervalMod) error {
	tokens, err := tokenize(text)
	if err != nil {
		return err
	}
	unit, ago := mod.lastUnit(), false
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.text == "ago":
			unit, ago = 0, true
		case t.shape == shapeWord:
			if unit = SpanUnit(t.text); unit == 0 {
				err = errFormat
			}
		case t.shape != shapeDate && strings.Contains(t.text, ":"):
			unit, err = UnitDay, s.readClock(t, mod)
		default:
			unit, err = s.readNumber(t.text, unit)
		}
		if err != nil {
			return err
		}
		if s.overflow {
			return errField
		}
	}
	if s.given == 0 {
		return errFormat
	}
	if ago {
		s.overflow = s.micros == math.MinInt64 || min(s.years, s.months, s.days) == math.MinInt32
		s.years, s.months, s.days, s.micros = -s.years, -s.months, -s.days, -s.micros
	}
	return nil
}

func (s *spanSum) note(given uint32) error {
	if s.given&given != 0 {
		return errFormat
	}
	s.given |= given
	return nil
}

func (s *spanSum) readClock(t token, mod IntervalMod) error {
	negative, text := ascii.CutSign(t.text)
	clock, err := parseClock(text, mod.fields() == modMinute|modSecond)
	var sum spanSum
	sum.add(quantity{whole: int64(clock.hour)}, UnitHour)
	sum.addMicros(int64(NewTime(0, clock.minute, clock.second, clock.micros)), 1)
	switch {
	case (err != nil || sum.overflow) && t.shape == shapeSigned:
		return errFormat
	case err != nil:
		return err
	case negative:
		sum.micros = -sum.micros
	}
	// As in PostgreSQL, this replaces what a fraction of a day to its right has left.
	s.micros, s.overflow = sum.micros, sum.overflow
	return s.note(givenClock)
}

// readNumber reads 12, 1.5 or years-months, and returns the unit of a number to its left.
func (s *spanSum) readNumber(text string, unit Unit) (Unit, error) {
	whole, rest, err := cutInt(text, 64)
	if err != nil {
		return 0, err
	}
	q, sign := quantity{whole: int64(whole)}, 1
	if text[0] == '-' {
		sign = -1
	}
	if startsWithAny(rest, "-") {
		var months int
		months, rest, err = cutInt(rest[1:], 32)
		if err != nil || months < 0 || months >= monthsPerYear || !fitsInt32(q.whole) {
			return 0, errField
		}
		if rest != "" {
			return 0, errFormat
		}
		q.whole, unit = q.whole*monthsPerYear+int64(sign*months), UnitMonth
	}
	if q.fraction, err = parseFraction(rest); err != nil || unit == 0 || unit == UnitQuarter || unit > UnitMillennium {
		return 0, errFormat
	}
	q.fraction *= float64(sign)
	s.add(q, unit)
	switch {
	case s.overflow:
		return 0, errField
	case unit == UnitSecond && q.fraction != 0:
		return unit, s.note(givenSeconds)
	case unit == UnitHour:
		return UnitDay, s.note(1 << unit)
	}
	return unit, s.note(1 << unit)
}

// add puts a fraction of a year into months, and any other into days and time.
func (s *spanSum) add(q quantity, unit Unit) {
	switch unit {
	case UnitDay:
		s.addField(&s.days, q.whole, 1)
		s.addFraction(q.fraction, Day)
	case UnitWeek:
		s.addField(&s.days, q.whole, daysPerWeek)
		s.addDays(q.fraction * daysPerWeek)
	case UnitMonth:
		s.addField(&s.months, q.whole, 1)
		s.addDays(q.fraction * daysPerMonth)
	case UnitYear, UnitDecade, UnitCentury, UnitMillennium:
		years := unit.Months() / monthsPerYear
		s.addField(&s.years, q.whole, years)
		s.addField(&s.months, int64(math.RoundToEven(q.fraction*float64(years)*monthsPerYear)), 1)
	default:
		s.addMicros(q.whole, unit.Micros())
		s.addFraction(q.fraction, unit.Micros())
	}
}

func (s *spanSum) addField(field *int64, n, factor int64) {
	*field += n * factor
	s.overflow = s.overflow || !fitsInt32(n) || !fitsInt32(n*factor) || !fitsInt32(*field)
}

func (s *spanSum) addMicros(n, factor int64) {
	sum, ok := add64(s.micros, n*factor)
	s.micros, s.overflow = sum, s.overflow || !ok || n*factor/factor != n
}

func (s *spanSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.addField(&s.days, int64(whole), 1)
	s.addFraction(fraction, Day)
}

// addFraction rounds halves toward zero.
func (s *spanSum) addFraction(fraction float64, unit int64) {
	micros, rest := math.Modf(fraction * float64(unit))
	if math.Abs(rest) > 0.5 {
		micros += math.Copysign(1, rest)
	}
	s.addMicros(int64(micros), 1)
}

// isoPart describes one side of the T in an ISO 8601 duration.
type isoPart struct {
	designators string
	units       []Unit
	// The other form has three fields, run together in so many digits or with a separator between them.
	runLength int
	separator string
}

var (
	isoDate   = isoPart{"YMDW", []Unit{UnitYear, UnitMonth, UnitDay, UnitWeek}, len("yyyymmdd"), "-"}
	isoClock  = isoPart{"HMS", []Unit{UnitHour, UnitMinute, UnitSecond}, len("hhmmss"), ":"}
	isoNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
)

func (s *spanSum) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errFormat
	}
	date, clock, _ := strings.Cut(text[1:], "T")
	if err := s.readISOPart(date, isoDate); err != nil {
		return err
	}
	return s.readISOPart(clock, isoClock)
}

func (s *spanSum) readISOPart(text string, part isoPart) error {
	for first := true; text != ""; first = false {
		q, rest, err := cutISONumber(text)
		if err != nil {
			return err
		}
		if !startsWithAny(rest, part.designators) {
			if !first {
				return errFormat
			}
			return s.readISOFields(text, part)
		}
		s.add(q, part.units[strings.IndexByte(part.designators, rest[0])])
		text = rest[1:]
	}
	return nil
}

func (s *spanSum) readISOFields(text string, part isoPart) error {
	digits, _ := ascii.CutDigits(strings.TrimPrefix(text, "-"))
	for i, unit := range part.units[:3] {
		q, rest, err := cutISONumber(text)
		if err != nil {
			return err
		}
		if i == 0 && rest == "" && len(digits) == part.runLength {
			s.add(quantity{whole: q.whole / 10000}, unit)
			s.add(quantity{whole: q.whole / 100 % 100}, part.units[1])
			if unit == UnitHour {
				// PostgreSQL reads the fraction of hhmmss.f as one of a microsecond.
				q.fraction /= Second
			}
			s.add(quantity{q.whole % 100, q.fraction}, part.units[2])
			return nil
		}
		if s.add(q, unit); rest == "" {
			return nil
		}
		if !startsWithAny(rest, part.separator) {
			break
		}
		text = rest[1:]
	}
	return errFormat
}

func cutISONumber(text string) (quantity, string, error) {
	const limit = 1e15
	number := isoNumber.FindString(text)
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return quantity{}, "", errFormat
	}
	if math.Abs(f) > limit {
		return quantity{}, "", errField
	}
	whole, fraction := math.Modf(f)
	return quantity{int64(whole), fraction}, text[len(number):], nil
}
