package numeric

import (
	"math"
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// Parse reads a numeric literal.
func Parse(text string) (Number, error) {
	var groups groupBuffer
	p, err := parseText(&groups, text)
	if err != nil {
		return "", err
	}
	return p.checked()
}

func parseText(buf *groupBuffer, text string) (parts, error) {
	negative, s := ascii.CutSign(ascii.TrimSpace(text))
	whole, s := ascii.CutDigits(s)
	var fraction string
	if rest, ok := strings.CutPrefix(s, "."); ok {
		fraction, s = ascii.CutDigits(rest)
	}
	if whole == "" && fraction == "" {
		return parseSpecial(text)
	}
	exponent := 0
	if s != "" {
		sign, unsigned := ascii.CutSign(ascii.SkipSpace(s[1:]))
		digits, rest := ascii.CutDigits(unsigned)
		// Atoi gives the largest int for too many digits.
		exponent, _ = strconv.Atoi(digits)
		switch marked := s[0]|0x20 == 'e'; {
		case marked && exponent >= math.MaxInt32/2:
			return parts{}, ErrOverflow
		case !marked || digits == "" || rest != "":
			return parts{}, errSyntax(text)
		case sign:
			exponent = -exponent
		}
	}
	exponent -= len(fraction)
	var scratch digitBuffer
	digits := append(append(scratch[:0], whole...), fraction...)
	return digitParts(buf, negative, digits, exponent, max(-exponent, 0)), nil
}

func parseSpecial(text string) (parts, error) {
	switch ascii.ToLower(ascii.TrimSpace(text)) {
	case "nan":
		return parts{class: classNaN}, nil
	case "infinity", "+infinity", "inf", "+inf":
		return parts{class: classInfinity}, nil
	case "-infinity", "-inf":
		return parts{class: classNegativeInfinity}, nil
	}
	return parts{}, errSyntax(text)
}

func errSyntax(text string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
}

// String returns the text form of n.
func (n Number) String() string { return string(n.AppendText(nil)) }

// AppendText appends the text form of n.
func (n Number) AppendText(buf []byte) []byte {
	var groups groupBuffer
	p := n.parts(&groups)
	switch p.class {
	case classNaN:
		return append(buf, "NaN"...)
	case classInfinity:
		return append(buf, "Infinity"...)
	case classNegativeInfinity:
		return append(buf, "-Infinity"...)
	case classNegative:
		buf = append(buf, '-')
	}
	weight := max(p.weight, 0)
	buf = strconv.AppendUint(buf, uint64(p.group(weight)), 10)
	for weight--; weight >= 0; weight-- {
		buf = appendGroup(buf, p.group(weight))
	}
	if p.scale == 0 {
		return buf
	}
	buf = append(buf, '.')
	end := len(buf) + p.scale
	for ; len(buf) < end; weight-- {
		buf = appendGroup(buf, p.group(weight))
	}
	return buf[:end]
}

func appendGroup(buf []byte, g uint16) []byte {
	return append(buf, '0'+byte(g/1000), '0'+byte(g/100%10), '0'+byte(g/10%10), '0'+byte(g%10))
}
