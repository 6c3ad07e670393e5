package picture

import (
	"cmp"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
	"fedproxy/sql/types/numeric"
)

// numberScanner picks a number's sign and digits out of text.
type numberScanner struct {
	*Number
	rest string
	sign byte
	// read has the digits and the point.
	read                   []byte
	digitsRead, afterPoint int
	pointRead              bool
}

// Parse reads a number.
func (n *Number) Parse(text string) (numeric.Number, error) {
	switch {
	case n.scientific:
		return "", pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
	case n.roman:
		return "", pgerr.New(pgerr.FeatureNotSupported, `"RN" not supported for input`)
	}
	s := numberScanner{Number: n, rest: text}
	for _, it := range n.items {
		if s.rest != "" {
			s.scan(it)
		}
	}
	value, err := numeric.Parse(string(cmp.Or(s.sign, ' ')) + strings.TrimSuffix(string(s.read), "."))
	if err == nil {
		value, err = value.Fit(n.whole+n.shift+s.afterPoint, s.afterPoint)
	}
	if err != nil || !n.shifted {
		return value, err
	}
	factor, err := numeric.FromInt(1).DivScale(tenTo(min(n.shift, numeric.MaxScale)), numeric.MinSignificantDigits)
	if err != nil {
		return "", err
	}
	return value.Mul(factor)
}

func (s *numberScanner) scan(it item) {
	switch it.pattern {
	case "":
		s.rest = skipChars(s.rest, 1)
	case ",", "G":
		if !s.fill {
			s.rest = strings.TrimPrefix(s.rest, ",")
		}
	case "L":
		s.skipDecoration(1)
	case "TH":
		if !s.point {
			s.skipDecoration(len("th"))
		}
	case "MI", "PL", "SG":
		if c := s.rest[0]; c == '-' && it.pattern != "PL" || c == '+' && it.pattern != "MI" {
			s.sign, s.rest = c, s.rest[1:]
		} else {
			s.skipDecoration(1)
		}
	default:
		if it.isPlace() {
			s.scanPlace(it.pattern == "9" || it.pattern == "0")
			s.rest = s.rest[min(1, len(s.rest)):]
		}
	}
}

func (s *numberScanner) skipDecoration(count int) {
	for ; count > 0 && s.rest != "" && strings.IndexByte("0123456789.,+-", s.rest[0]) < 0; count-- {
		s.rest = skipChars(s.rest, 1)
	}
}

// takeSign notes a sign that stands at an offset in the rest.
func (s *numberScanner) takeSign(at int) bool {
	if s.sign != 0 || at >= len(s.rest) || s.rest[at] != '-' && s.rest[at] != '+' {
		return false
	}
	s.sign = s.rest[at]
	return true
}

// scanPlace stops on the last byte that belongs to the place.
func (s *numberScanner) scanPlace(isDigit bool) {
	s.rest = strings.TrimPrefix(s.rest, " ")
	if isDigit && s.digitsRead == 0 {
		if s.sign == 0 && s.brackets && strings.HasPrefix(s.rest, "<") {
			s.sign, s.rest = '-', s.rest[1:]
		} else if s.takeSign(0) {
			s.rest = s.rest[1:]
		}
	}
	switch {
	case s.rest == "":
		return
	case ascii.IsDigit(s.rest[0]):
		if s.pointRead && s.afterPoint == s.decimals {
			return
		}
		if s.digitsRead++; s.pointRead {
			s.afterPoint++
		}
	case s.rest[0] == '.' && s.point && !s.pointRead:
		s.pointRead = true
	default:
		if s.digitsRead > 0 && (s.plus || s.minus) {
			s.takeSign(0)
		}
		return
	}
	if s.read = append(s.read, s.rest[0]); s.digitsRead > 0 && s.signed && s.takeSign(1) {
		s.rest = s.rest[1:]
	}
}
