package numeric

import (
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"
)

// FromDecimal returns a finite d, rounded or padded to scale decimals.
func FromDecimal(d *apd.Decimal, scale int) (Number, error) {
	var coefficient apd.BigInt
	coefficient.Set(&d.Coeff)
	if d.Negative {
		coefficient.Neg(&coefficient)
	}
	return fromBig(&coefficient, -int(d.Exponent), scale)
}

// Decimal returns a finite n with its scale as the exponent.
func (n Number) Decimal() *apd.Decimal {
	return apd.NewWithBigInt(n.big(n.Scale()), int32(-n.Scale()))
}

// FromFloat keeps the digits that a float of the given size is sure to have: 6 or 15.
func FromFloat(f float64, bitSize int) Number {
	digits := 15
	if bitSize == 32 {
		digits = 6
	}
	// Every float prints as a valid numeric, the infinities and NaN included.
	n, _ := Parse(strconv.FormatFloat(f, 'g', digits, 64))
	return n
}

// Float returns the nearest float of the given size, and whether n is in its range.
func (n Number) Float(bitSize int) (float64, bool) {
	const exactLimit = 1 << 53
	if x, ok := n.word64(n.Scale()); ok && bitSize == 64 && n.Scale() <= maxWordDigits && -exactLimit < x && x < exactLimit {
		return float64(x) / float64(wordPowers[n.Scale()]), true
	}
	var buf [48]byte
	f, err := strconv.ParseFloat(string(n.AppendText(buf[:0])), bitSize)
	return f, err == nil && (f != 0 || n.Sign() == 0)
}

// Int64 rounds n to an integer, and reports whether that is finite and fits.
func (n Number) Int64() (int64, bool) {
	rounded, err := n.Round(0)
	if err != nil {
		return 0, false
	}
	x, ok := rounded.Scaled(0)
	i, fits := x.Int64()
	return i, ok && fits
}

// word64 is Scaled for results whose magnitude fits an int64.
func (n Number) word64(scale int) (int64, bool) {
	x, ok := n.Scaled(scale)
	i, fits := x.Int64()
	return i, ok && fits && i != math.MinInt64
}

// big returns a finite n * 10^scale, for a scale that drops no digit.
func (n Number) big(scale int) *apd.BigInt {
	if x, ok := n.word64(scale); ok {
		return apd.NewBigInt(x)
	}
	var groups groupBuffer
	p := n.parts(&groups)
	digits := make([]byte, 0, len(p.groups)*groupDigits)
	for _, group := range p.groups {
		digits = appendGroup(digits, group)
	}
	x, _ := new(apd.BigInt).SetString(string(digits), 10)
	if p.class == classNegative {
		x.Neg(x)
	}
	places := (p.weight-len(p.groups)+1)*groupDigits + scale
	if places < 0 {
		return x.Quo(x, powerOfTen(-places))
	}
	return x.Mul(x, powerOfTen(places))
}

// fromBig returns x / 10^scale rounded to shown decimals, which may be fewer than none. It spoils x.
func fromBig(x *apd.BigInt, scale, shown int) (Number, error) {
	if drop := scale - shown; drop > x.BitLen() {
		x.SetInt64(0)
	} else if drop > 0 {
		x, scale = divideRounding(x, powerOfTen(drop)), shown
	}
	negative := x.Sign() < 0
	var groups groupBuffer
	return digitParts(&groups, negative, x.Abs(x).Append(nil, 10), -scale, max(shown, 0)).checked()
}

func powerOfTen(exponent int) *apd.BigInt {
	if exponent <= maxWordDigits {
		return apd.NewBigInt(int64(wordPowers[exponent]))
	}
	return new(apd.BigInt).Exp(apd.NewBigInt(10), apd.NewBigInt(int64(exponent)), nil)
}

func divideRounding(x, y *apd.BigInt) *apd.BigInt {
	var quotient, remainder apd.BigInt
	quotient.QuoRem(x, y, &remainder)
	if remainder.Lsh(&remainder, 1).CmpAbs(y) >= 0 {
		quotient.Add(&quotient, apd.NewBigInt(int64(x.Sign()*y.Sign())))
	}
	return &quotient
}
