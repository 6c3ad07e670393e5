package numeric

import (
	"fmt"
	"slices"

	"fedproxy/sql/pgerr"
)

// Round returns n rounded or padded to scale decimals. A negative scale rounds to tens, hundreds and so on.
func (n Number) Round(scale int) (Number, error) { return n.cut(scale, true) }

// Trunc is like Round, but toward zero.
func (n Number) Trunc(scale int) Number {
	// Only rounding away from zero can overflow.
	result, _ := n.cut(scale, false)
	return result
}

func (n Number) cut(scale int, round bool) (Number, error) {
	if !n.IsFinite() || scale == n.Scale() {
		return n, nil
	}
	scale = min(max(scale, -MaxIntegerDigits-1), MaxScale)
	var buf groupBuffer
	p := n.parts(&buf)
	// The last digit that stays is worth unit in the group of this weight.
	weight, unit := -scale>>2, uint16(wordPowers[-scale&3])
	up := round && p.group((-scale-1)>>2)/uint16(wordPowers[(-scale-1)&3])%10 >= 5
	// Two zeros in front take a carry, and stand for a kept digit above the first group.
	groups, top := slices.Insert(p.groups, 0, 0, 0), p.weight+2
	last := top - weight
	switch {
	case last < 0:
		groups = nil
	case last < len(groups):
		groups = groups[:last+1]
		groups[last] -= groups[last] % unit
	}
	if up {
		for groups[last] += unit; groups[last] == base; last-- {
			groups[last] = 0
			groups[last-1]++
		}
	}
	return finiteParts(p.class == classNegative, groups, top, max(scale, 0)).checked()
}

// Fit returns n as a numeric(precision, scale).
func (n Number) Fit(precision, scale int) (Number, error) {
	if n == NaN {
		return n, nil
	}
	if !n.IsFinite() {
		return "", errField.WithDetail("A field with precision %d, scale %d cannot hold an infinite value.", precision, scale)
	}
	rounded, err := n.Round(scale)
	if err != nil || rounded.Sign() == 0 || rounded.Exponent() < precision-scale {
		return rounded, err
	}
	limit := "1"
	if precision != scale {
		limit = fmt.Sprintf("10^%d", precision-scale)
	}
	return "", errField.WithDetail(
		"A field with precision %d, scale %d must round to an absolute value less than %s.", precision, scale, limit)
}

var errField = pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")

// Exponent returns the power of ten of a finite n's first digit, or 0 for zero.
func (n Number) Exponent() int {
	digit, weight := n.Leading()
	exponent := weight * groupDigits
	for ; digit >= 10; digit /= 10 {
		exponent++
	}
	return exponent
}

// MinScale returns the fewest decimals that show a finite n exactly.
func (n Number) MinScale() int {
	var buf groupBuffer
	p := n.parts(&buf)
	if len(p.groups) == 0 {
		return 0
	}
	last := len(p.groups) - 1
	scale := (last - p.weight) * groupDigits
	for group := p.groups[last]; group%10 == 0; group /= 10 {
		scale--
	}
	return max(scale, 0)
}
