package picture

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/datetime"
	"fedproxy/sql/types/internal/ascii"
)

// timeScanner reads text by a template.
type timeScanner struct {
	fields
	input, rest string
	// exact is set by FX. Without it white space is free, and spare counts what was skipped unasked.
	exact bool
	spare int
	// current is the pattern at hand. If open, its number may have any length.
	current item
	open    bool
}

func (t Time) scan(text string) (fields, error) {
	s := timeScanner{input: text, rest: text}
	for i, it := range t.items {
		if s.rest == "" {
			break
		}
		if it.pattern != "FX" && (it.pattern != "" || i == 0) {
			s.skipSpace()
		}
		if it.pattern == "" {
			s.skipText(it)
			continue
		}
		s.current, s.open = it, it.fill || it.ordinal != "" || i+1 == len(t.items) || !t.items[i+1].isDigits()
		if err := cmp.Or(s.noteCalendar(), s.readPattern()); err != nil {
			return s.fields, err
		}
		s.spare = 0
		s.skipSpace()
	}
	return s.fields, nil
}

func (it item) isDigits() bool {
	switch it.pattern {
	case "":
		return ascii.IsDigit(it.text[0])
	case "AD", "BC", "A.D.", "B.C.", "AM", "PM", "A.M.", "P.M.", "MONTH", "MON", "RM", "DAY", "DY", "FX", "OF", "TZ", "TZH":
		return false
	}
	return true
}

func (s *timeScanner) skipSpace() {
	if !s.exact {
		rest := ascii.SkipSpace(s.rest)
		s.spare, s.rest = s.spare+len(s.rest)-len(rest), rest
	}
}

func (s *timeScanner) skipText(it item) {
	switch {
	case s.exact:
	case !it.quoted && isSeparator(it.text[0]):
		if s.rest == "" || !isSeparator(s.rest[0]) {
			s.spare--
			return
		}
	case s.spare > 0:
		s.spare--
		return
	}
	s.rest = skipChars(s.rest, 1)
}

func (s *timeScanner) noteCalendar() error {
	switch pattern := s.current.pattern; {
	case pattern[0] == 'I':
		s.iso = true
	case pattern[0] == 'Y', pattern[0] == 'W', slices.Contains([]string{"D", "DD", "DDD", "MM", "MON", "MONTH", "RM"}, pattern):
		s.gregorian = true
	}
	if s.iso && s.gregorian {
		return errScan("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	return nil
}

func errScan(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func (s *timeScanner) readPattern() error {
	switch it := s.current; it.pattern {
	case "FX":
		s.exact = true
		return nil
	case "TZ", "OF":
		return pgerr.New(pgerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, it.text)
	case "AM", "PM", "A.M.", "P.M.":
		s.twelveHours = true
		return s.readWord(&s.pm, 0, 1, func(i int) string { return it.choice(i == 1, "AM", "PM") })
	case "AD", "BC", "A.D.", "B.C.":
		return s.readWord(&s.bc, 0, 1, func(i int) string { return it.choice(i == 1, "AD", "BC") })
	case "MONTH", "MON":
		return s.readWord(&s.month, 1, 12, func(i int) string { return it.name(time.Month(i).String()) })
	case "DAY", "DY":
		err := s.readWord(&s.weekday, 0, 6, func(i int) string { return it.name(time.Weekday(i).String()) })
		s.weekday++
		return err
	case "RM":
		return s.readWord(&s.month, 1, 12, roman)
	case "TZH":
		s.readZoneSign()
		_, err := s.readNumber(&s.zoneHour, 2)
		return err
	}
	err := s.readNumeric()
	if s.current.ordinal != "" {
		s.rest = skipChars(s.rest, len("th"))
	}
	return err
}

// readWord takes the longest of the words from first to last that matches, in any case.
func (s *timeScanner) readWord(field *int, first, last int, word func(int) string) error {
	found, length := 0, 0
	for i := first; i <= last; i++ {
		w := strings.TrimSpace(word(i))
		if len(w) > length && len(w) <= len(s.rest) && strings.EqualFold(s.rest[:len(w)], w) {
			found, length = i, len(w)
		}
	}
	if length == 0 {
		given, _, _ := strings.Cut(s.rest, " ")
		return s.errValue(given).WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.rest = s.rest[length:]
	return s.set(field, found)
}

func (s *timeScanner) readZoneSign() {
	s.zoneSign = 1
	if s.rest != "" && strings.IndexByte("+- ", s.rest[0]) >= 0 {
		s.rest = s.rest[1:]
	} else if s.spare <= 0 {
		return
	}
	// The minus may also have been skipped as a separator.
	if strings.HasSuffix(s.input[:len(s.input)-len(s.rest)], "-") {
		s.zoneSign = -1
	}
}

func (s *timeScanner) readNumeric() (err error) {
	field, width := new(int), len(s.current.pattern)
	switch s.current.pattern {
	case "HH", "HH12":
		field, width, s.twelveHours = &s.hour, 2, true
	case "HH24":
		field, width = &s.hour, 2
	case "MI":
		field = &s.minute
	case "SS":
		field = &s.second
	case "SSSS", "SSSSS":
		field = &s.secondOfDay
	case "TZM":
		field, width, s.zoneSign = &s.zoneMinute, 2, cmp.Or(s.zoneSign, 1)
	case "MM":
		field = &s.month
	case "DD":
		field = &s.day
	case "DDD", "IDDD":
		field, width = &s.yearDay, 3
	case "D":
		field = &s.weekday
	case "ID":
		_, err = s.readNumber(&s.weekday, 1)
		if s.weekday++; s.weekday > 7 {
			s.weekday = 1
		}
		return err
	case "WW", "IW":
		field = &s.week
	case "W":
		field = &s.weekOfMonth
	case "CC":
		field = &s.century
	case "J":
		field = &s.julian
	case "Q":
		// A quarter does not say which of its days is meant, so it is dropped.
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		return s.readFraction()
	case "Y,YYY":
		return s.readGroupedYear()
	default:
		return s.readYear(width)
	}
	_, err = s.readNumber(field, width)
	return err
}

func (s *timeScanner) readFraction() error {
	field, places := &s.micros, datetime.MaxPrecision
	switch s.current.pattern[0] {
	case 'M':
		field, places = &s.millis, 3
	case 'F':
		s.precision = s.current.fractionDigits()
	}
	length, err := s.readNumber(field, s.current.fractionDigits())
	*field *= powerOfTen(max(places-length, 0))
	return err
}

// readYear takes a year that is cut short for the nearest to 2020.
func (s *timeScanner) readYear(width int) error {
	length, err := s.readNumber(&s.year, width)
	switch s.shortYear = width <= 2; {
	case width == 4 || length >= 4:
	case s.year < 100:
		s.year = datetime.NearestYear(s.year)
	case s.year < 520:
		s.year += 2000
	case s.year < 1000:
		s.year += 1000
	}
	return err
}

func (s *timeScanner) readGroupedYear() error {
	first, rest := cutInteger(s.rest)
	rest, comma := strings.CutPrefix(rest, ",")
	second, _ := cutInteger(rest[:min(len(rest), 3)])
	thousands, err := strconv.ParseInt(strings.TrimSpace(first), 10, 32)
	units, unitsErr := strconv.Atoi(strings.TrimSpace(second))
	if err != nil || unitsErr != nil || !comma {
		return errScan(`invalid input string for "Y,YYY"`)
	}
	s.rest, s.shortYear = rest[len(second):], false
	return s.set(&s.year, int(thousands)*1000+units)
}

// cutInteger takes white space, a sign and digits, or nothing if there are no digits.
func cutInteger(s string) (integer, rest string) {
	_, rest = ascii.CutSign(ascii.SkipSpace(s))
	digits, rest := ascii.CutDigits(rest)
	if digits == "" {
		return "", s
	}
	return s[:len(s)-len(rest)], rest
}

// readNumber returns how many bytes it took. Before another number it takes exactly width.
func (s *timeScanner) readNumber(field *int, width int) (int, error) {
	start := ascii.SkipSpace(s.rest)
	source := start
	if !s.open {
		if len(start) < width {
			return 0, errScan(`source string too short for "%s" formatting field`, s.current.text)
		}
		source = start[:width]
	}
	integer, _ := cutInteger(source)
	if integer == "" || !s.open && len(integer) < width {
		return 0, s.errValue(strings.ToValidUTF8(start[:min(len(start), width)], "")).WithDetail("Value must be an integer.")
	}
	n, err := strconv.ParseInt(integer, 10, 32)
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, s.current.text)
	}
	length := len(s.rest) - len(start) + len(integer)
	s.rest = start[len(integer):]
	return length, s.set(field, int(n))
}

func (s *timeScanner) errValue(given string) *pgerr.Error {
	return errScan(`invalid value "%s" for "%s"`, given, s.current.text)
}

func (s *timeScanner) set(field *int, value int) error {
	if *field != 0 && *field != value {
		return errScan(`conflicting values for "%s" field in formatting string`, s.current.text)
	}
	*field = value
	return nil
}
