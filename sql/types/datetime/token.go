package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// The ways in which a literal is wrong. describe turns them into what a client sees.
var (
	errFormat      = errors.New("bad format")
	errField       = errors.New("field out of range")
	errMonthOrDay  = errors.New("month or day out of range")
	errZoneOffset  = errors.New("zone offset out of range")
	errLongerField = errors.New("interval field out of range")
)

func describe(err error, typeName, text string) error {
	const fieldRange = `date/time field value out of range: "%s"`
	switch {
	case errors.Is(err, errFormat):
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case errors.Is(err, errField):
		return errRange(fieldRange, text)
	case errors.Is(err, errMonthOrDay):
		return errRange(fieldRange, text).WithHint(`Perhaps you need a different "datestyle" setting.`)
	case errors.Is(err, errZoneOffset):
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	case errors.Is(err, errLongerField):
		return pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, ErrDateRange), errors.Is(err, ErrTimestampRange):
		return errRange(`%s: "%s"`, err, text)
	}
	return err
}

// shape is what a token looks like. What it means depends on its neighbours.
type shape uint8

const (
	shapeNumber shape = iota // 20240229, 1.5
	shapeClock               // 12:30:05.5
	shapeDate                // 2024-02-29, 29/feb/24, europe/paris
	shapeSigned              // +05:30, -3
	shapeWord                // pm, -infinity
)

type token struct {
	shape shape
	text  string
}

const (
	maxTokens     = 25
	maxTokenBytes = 256
)

// tokenize splits a literal into tokens in lower case.
func tokenize(text string) ([]token, error) {
	tokens, size := make([]token, 0, 4), 0
	for s := ascii.ToLower(text); s != ""; {
		var next token
		switch c := s[0]; {
		case ascii.IsDigit(c):
			next, s = cutNumeric(s)
		case c == '.':
			next, s = cutToken(shapeNumber, s, 1, digitsAnd(""))
		case ascii.IsLetter(c):
			next, s = cutWord(s)
		case c == '+' || c == '-':
			if next, s = cutSigned(s); len(next.text) == 1 {
				return nil, errFormat
			}
		case ascii.IsSpace(c) || c > ' ' && c <= '~':
			s = s[1:]
			continue
		default:
			return nil, errFormat
		}
		tokens, size = append(tokens, next), size+len(next.text)+1
		if len(tokens) > maxTokens || size > maxTokenBytes {
			return nil, errFormat
		}
	}
	return tokens, nil
}

// cutToken takes the first bytes of s, and those after them that match.
func cutToken(shape shape, s string, first int, match func(byte) bool) (token, string) {
	_, rest := ascii.CutWhile(s[first:], match)
	return token{shape, s[:len(s)-len(rest)]}, rest
}

func digitsAnd(others string) func(byte) bool {
	return func(c byte) bool { return ascii.IsDigit(c) || strings.IndexByte(others, c) >= 0 }
}

func alphanumericsAnd(others string) func(byte) bool {
	return func(c byte) bool { return ascii.IsLetter(c) || digitsAnd(others)(c) }
}

func startsWithAny(s, chars string) bool { return s != "" && strings.IndexByte(chars, s[0]) >= 0 }

func cutNumeric(s string) (token, string) {
	digits, rest := ascii.CutDigits(s)
	if startsWithAny(rest, ":") {
		return cutToken(shapeClock, s, 0, digitsAnd(":."))
	}
	if !startsWithAny(rest, "-/.") {
		return token{shapeNumber, digits}, rest
	}
	separator := rest[:1]
	second, rest := ascii.CutDigits(rest[1:])
	switch {
	case second == "":
		return cutToken(shapeDate, s, 0, alphanumericsAnd(separator))
	case separator == "." && !startsWithAny(rest, "."):
		return token{shapeNumber, s[:len(s)-len(rest)]}, rest
	}
	return cutToken(shapeDate, s, 0, digitsAnd(separator))
}

func cutWord(s string) (token, string) {
	word, rest := ascii.CutWhile(s, ascii.IsLetter)
	// A digit or a plus after a word that is no keyword continues a POSIX zone.
	if startsWithAny(rest, "-/.") || startsWithAny(rest, "+0123456789") && !IsKeyword(word) {
		return cutToken(shapeDate, s, 0, alphanumericsAnd("+-/_.:"))
	}
	return token{shapeWord, word}, rest
}

func cutSigned(s string) (next token, rest string) {
	if rest = ascii.SkipSpace(s[1:]); rest != "" && ascii.IsDigit(rest[0]) {
		next, rest = cutToken(shapeSigned, rest, 0, digitsAnd(":.-"))
	} else {
		next, rest = cutToken(shapeWord, rest, 0, ascii.IsLetter)
	}
	next.text = s[:1] + next.text
	return next, rest
}

// cutInt reads the integer that s starts with. Without one it gives 0 and all of s.
func cutInt(s string, bits int) (n int, rest string, err error) {
	_, unsigned := ascii.CutSign(s)
	digits, rest := ascii.CutDigits(unsigned)
	if digits == "" {
		return 0, s, nil
	}
	parsed, err := strconv.ParseInt(s[:len(s)-len(rest)], 10, bits)
	if err != nil {
		return 0, rest, errField
	}
	return int(parsed), rest, nil
}

// parseFraction reads nothing at all, or a point and digits.
func parseFraction(s string) (float64, error) {
	if s == "" || s == "." {
		return 0, nil
	}
	if s[0] != '.' || !ascii.IsDigits(s[1:]) {
		return 0, errFormat
	}
	return strconv.ParseFloat(s, 64)
}

func parseMicros(s string) (int, error) {
	fraction, err := parseFraction(s)
	return int(math.RoundToEven(fraction * Second)), err
}

// reading is a time as it was written, before its fields are checked against a day.
type reading struct{ hour, minute, second, micros int }

// parseClock reads h:m, h:m:s.f or m:s.f. With minutesFirst, two fields are m:s.
func parseClock(s string, minutesFirst bool) (r reading, err error) {
	if r.hour, s, err = cutInt(s, 64); err != nil {
		return r, err
	}
	if !startsWithAny(s, ":") {
		return r, errFormat
	}
	if r.minute, s, err = cutInt(s[1:], 32); err != nil {
		return r, err
	}
	if startsWithAny(s, ":") {
		if r.second, s, err = cutInt(s[1:], 32); err != nil {
			return r, err
		}
	} else if s != "" || minutesFirst {
		r = reading{minute: r.hour, second: r.minute}
	}
	if r.micros, err = parseMicros(s); err != nil {
		return r, err
	}
	if r.minute < 0 || r.minute > 59 || r.second < 0 || r.second > 60 {
		return r, errField
	}
	return r, nil
}

func (r reading) time() Time { return NewTime(r.hour, r.minute, r.second, r.micros) }

func (r reading) fitsDay() bool {
	return r.hour <= 24 && r.minute < 60 && r.second <= 60 && r.time() <= Day
}

// MaxOffsetHours bounds an offset that a literal gives by number.
const MaxOffsetHours = 15

// parseOffset reads +h, +hhmm, +h:m or +h:m:s as seconds east of UTC.
func parseOffset(s string) (int, error) {
	if !startsWithAny(s, "+-") {
		return 0, errFormat
	}
	var minute, second int
	hour, rest, err := cutInt(s[1:], 32)
	if err == nil && startsWithAny(rest, ":") {
		if minute, rest, err = cutInt(rest[1:], 32); err == nil && startsWithAny(rest, ":") {
			second, rest, err = cutInt(rest[1:], 32)
		}
	} else if rest == "" && len(s) > len("+hh") {
		hour, minute = hour/100, hour%100
	}
	switch {
	case err != nil || min(hour, minute, second) < 0 || hour > MaxOffsetHours || minute > 59 || second > 59:
		return 0, errZoneOffset
	case rest != "":
		return 0, errFormat
	case s[0] == '-':
		return -(hour*3600 + minute*60 + second), nil
	}
	return hour*3600 + minute*60 + second, nil
}
