package numeric

import (
	"cmp"
	"math/bits"
)

// Int128 is a signed integer in two's complement, laid out as columns hold it.
type Int128 struct {
	Lo uint64
	Hi int64
}

// maxWordDigits is how many digits every int64 can have.
const maxWordDigits = 18

var wordPowers = func() (powers [maxWordDigits + 2]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 10
	}
	return powers
}()

// scaledLimit is 10^38.
var scaledLimit = Int128{Lo: 0x098a224000000000, Hi: 0x4b3b4ca85a86c47a}

// NewInt128 widens n.
func NewInt128(n int64) Int128 { return Int128{Lo: uint64(n), Hi: n >> 63} }

// Int64 narrows x, and reports whether it fits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Neg returns -x.
func (x Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	return Int128{Lo: lo, Hi: -x.Hi - int64(borrow)}
}

// Cmp returns -1, 0 or 1 as x is below, at or above y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Add returns x + y, and whether that has at most 38 digits, as x and y must.
func (x Int128) Add(y Int128) (Int128, bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	sum := Int128{Lo: lo, Hi: x.Hi + y.Hi + int64(carry)}
	// A sum that wraps lands beyond the limit of the other sign.
	return sum, sum.abs().inLimit()
}

func (x Int128) abs() Int128 { return x.negIf(x.Hi < 0) }

func (x Int128) negIf(negative bool) Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

func (x Int128) inLimit() bool { return x.Hi >= 0 && x.Cmp(scaledLimit) < 0 }

// mulAdd returns x*factor + addend for x >= 0, and whether that has at most 38 digits.
func (x Int128) mulAdd(factor, addend uint64) (Int128, bool) {
	carry, lo := bits.Mul64(x.Lo, factor)
	over, hi := bits.Mul64(uint64(x.Hi), factor)
	lo, low := bits.Add64(lo, addend, 0)
	hi, high := bits.Add64(hi, carry, low)
	result := Int128{Lo: lo, Hi: int64(hi)}
	return result, over|high == 0 && result.inLimit()
}

// shift returns x * 10^places for x >= 0, and whether that has at most 38 digits.
func (x Int128) shift(places int) (Int128, bool) {
	ok := true
	for ; places > 0 && ok; places -= maxWordDigits {
		x, ok = x.mulAdd(wordPowers[min(places, maxWordDigits)], 0)
	}
	return x, ok
}

// divide takes x as unsigned.
func (x Int128) divide(divisor uint64) (quotient Int128, remainder uint64) {
	lo, remainder := bits.Div64(uint64(x.Hi)%divisor, x.Lo, divisor)
	return Int128{Lo: lo, Hi: int64(uint64(x.Hi) / divisor)}, remainder
}

// digitBuffer has room for any Int128's digits, or for 38 decimals and a zero.
type digitBuffer [40]byte

// digits writes the magnitude of x, padded with zeros to at least width digits.
func (x Int128) digits(buf *digitBuffer, width int) []byte {
	x = x.abs()
	at := len(buf)
	for x.Hi != 0 {
		var word uint64
		x, word = x.divide(wordPowers[maxWordDigits])
		at = buf.put(at, word, at-maxWordDigits)
	}
	return buf[buf.put(at, x.Lo, len(buf)-width):]
}

// put writes word so that it ends at end and starts no later than start, and returns where it starts.
func (buf *digitBuffer) put(end int, word uint64, start int) int {
	for word != 0 || end > start {
		end--
		buf[end] = '0' + byte(word%10)
		word /= 10
	}
	return end
}
