package picture

import (
	"strings"

	"fedproxy/sql/pgerr"
)

// Number is a template for numbers.
type Number struct {
	items []item
	// whole, decimals and shift count the digits before the point, after it, and after V.
	whole, decimals, shift int
	// With zeros, leading zeros show from the digit zeroStart on. zeroEnd counts the digits up to the last 0.
	zeroStart, zeroEnd int
	// signAt is how many digits stand before S.
	signAt int

	zeros, point, shifted, fill, blank, roman, scientific bool
	// signed is S; minus, plus and brackets are MI, PL and PR. SG is MI and PL at once.
	signed, signAfterPoint, minus, plus, brackets bool
}

var numberPatterns = strings.Fields(`, . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V`)

// CompileNumber reads a template. Whatever is no pattern is text.
func CompileNumber(template string) (*Number, error) {
	if len(template) > maxTemplateBytes {
		return nil, errLongTemplate
	}
	n := &Number{}
	for s := template; s != ""; {
		it, rest, found := cutPattern(s, numberPatterns)
		if !found {
			n.items, s = appendText(n.items, s)
			continue
		}
		if fault := n.fault(it.pattern); fault != "" {
			return nil, pgerr.New(pgerr.SyntaxError, "%s", fault)
		}
		n.add(it.pattern)
		n.items, s = append(n.items, it), rest
	}
	return n, nil
}

// fault says why a pattern cannot follow those before it, or nothing if it can.
func (n *Number) fault(pattern string) string {
	if n.scientific {
		return `"EEEE" must be the last pattern used`
	}
	otherSign := n.minus || n.plus || n.brackets
	switch isPoint := pattern == "." || pattern == "D"; {
	case (pattern == "9" || pattern == "0") && n.brackets:
		return `"` + pattern + `" must be ahead of "PR"`
	case isPoint && n.point:
		return "multiple decimal points"
	case isPoint && n.shifted, pattern == "V" && n.point:
		return `cannot use "V" and decimal point together`
	case pattern == "S" && n.signed:
		return `cannot use "S" twice`
	case pattern == "S" && otherSign:
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case (pattern == "MI" || pattern == "PL" || pattern == "SG") && n.signed:
		return `cannot use "S" and "` + pattern + `" together`
	case pattern == "PR" && (n.signed || n.minus || n.plus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case pattern == "EEEE" && (otherSign || n.signed || n.blank || n.fill || n.roman || n.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (n *Number) add(pattern string) {
	switch pattern {
	case "0":
		if !n.zeros && !n.point {
			n.zeros, n.zeroStart = true, n.whole
		}
		n.addDigit()
		n.zeroEnd = n.whole + n.decimals
	case "9":
		if n.shifted {
			n.shift++
		} else {
			n.addDigit()
		}
	case ".", "D":
		n.point = true
	case "B":
		n.blank = n.blank || n.whole+n.decimals == 0
	case "FM":
		n.fill = true
	case "S":
		n.signed, n.signAt, n.signAfterPoint = true, n.whole, n.point
	case "MI", "PL", "SG":
		n.minus, n.plus = n.minus || pattern != "PL", n.plus || pattern != "MI"
	case "PR":
		n.brackets = true
	case "RN":
		n.roman = true
	case "V":
		n.shifted = true
	case "EEEE":
		n.scientific = true
	}
}

func (n *Number) addDigit() {
	if n.point {
		n.decimals++
	} else {
		n.whole++
	}
}

func (it item) isPlace() bool {
	return it.pattern == "9" || it.pattern == "0" || it.pattern == "." || it.pattern == "D"
}
