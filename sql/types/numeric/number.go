package numeric

import (
	"encoding/binary"
	"strings"

	"fedproxy/sql/pgerr"
)

// Number is a numeric in the wide form: a key, then two bytes of display scale.
// Keys sort by value, and no key is the start of another.
//
// A key opens with a class. A finite value other than zero goes on with its
// weight and its digits in base 10000, two bytes each and inverted if it is
// negative. A digit is doubled, and made odd if another follows.
type Number string

// The values without digits.
const (
	NegativeInfinity Number = "\x01\x00\x00"
	Zero             Number = "\x03\x00\x00"
	Infinity         Number = "\x05\x00\x00"
	NaN              Number = "\x06\x00\x00"
)

type class byte

// The classes in sort order: as in PostgreSQL, NaN is above everything.
const (
	classNegativeInfinity class = iota + 1
	classNegative
	classZero
	classPositive
	classInfinity
	classNaN
)

// PostgreSQL's limits.
const (
	// MaxScale is the most digits after the decimal point.
	MaxScale = 0x3fff
	// MaxIntegerDigits is the most digits before it.
	MaxIntegerDigits = (maxWeight + 1) * groupDigits

	maxWeight = 0x7fff
)

const (
	base        = 10000
	groupDigits = 4
	weightBias  = 0x8000
	scaleBytes  = 2
)

// ErrOverflow is the error for a value with too many digits.
var ErrOverflow = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")

// Key returns the bytes that sort and hash by value alone.
func (n Number) Key() string { return string(n[:len(n)-scaleBytes]) }

// Scale returns how many decimals n prints with.
func (n Number) Scale() int { return n.word(len(n) - scaleBytes) }

// Cmp orders by value, with NaN equal to itself and above all others.
func (n Number) Cmp(other Number) int { return strings.Compare(n.Key(), other.Key()) }

// IsFinite reports whether n is neither NaN nor infinite.
func (n Number) IsFinite() bool { return n.class() >= classNegative && n.class() <= classPositive }

// Sign returns -1, 0 or 1. It is 1 for NaN.
func (n Number) Sign() int { return max(-1, min(1, int(n.class())-int(classZero))) }

// Leading returns the first digit of a finite n in base 10000 and its power of
// 10000, from which PostgreSQL estimates result scales. Both are 0 for zero.
func (n Number) Leading() (digit, weight int) {
	if n.class() == classZero {
		return 0, 0
	}
	mask := n.class().mask()
	return (n.word(3) ^ mask) >> 1, n.word(1) ^ mask - weightBias
}

func (n Number) class() class { return class(n[0]) }

func (n Number) word(at int) int { return int(n[at])<<8 | int(n[at+1]) }

func (c class) mask() int {
	if c == classNegative {
		return 0xffff
	}
	return 0
}

// parts is a Number taken apart. Its first and last groups are not zero.
type parts struct {
	class class
	// weight is the power of 10000 of the first group.
	weight int
	scale  int
	groups []uint16
}

// groupBuffer keeps the groups of all but huge numbers on the stack.
type groupBuffer [16]uint16

func (n Number) parts(buf *groupBuffer) parts {
	p := parts{class: n.class(), scale: n.Scale(), groups: buf[:0]}
	if p.class != classPositive && p.class != classNegative {
		return p
	}
	_, p.weight = n.Leading()
	for at := 3; at < len(n)-scaleBytes; at += 2 {
		p.groups = append(p.groups, uint16(n.word(at)^p.class.mask())>>1)
	}
	return p
}

// digitParts returns the value digits * 10^exponent.
func digitParts(buf *groupBuffer, negative bool, digits []byte, exponent, scale int) parts {
	power := len(digits) - 1 + exponent
	groups, weight := buf[:0], power>>2
	group := uint16(0)
	for _, digit := range digits {
		group += uint16(digit-'0') * uint16(wordPowers[power&3])
		if power&3 == 0 {
			groups, group = append(groups, group), 0
		}
		power--
	}
	return finiteParts(negative, append(groups, group), weight, scale)
}

// finiteParts drops the zeros at both ends of groups.
func finiteParts(negative bool, groups []uint16, weight, scale int) parts {
	for len(groups) > 0 && groups[0] == 0 {
		groups, weight = groups[1:], weight-1
	}
	for len(groups) > 0 && groups[len(groups)-1] == 0 {
		groups = groups[:len(groups)-1]
	}
	switch {
	case len(groups) == 0:
		return parts{class: classZero, scale: scale}
	case negative:
		return parts{classNegative, weight, scale, groups}
	}
	return parts{classPositive, weight, scale, groups}
}

func (p parts) appendNumber(buf []byte) []byte {
	buf = append(buf, byte(p.class))
	mask := uint16(p.class.mask())
	if len(p.groups) > 0 {
		buf = binary.BigEndian.AppendUint16(buf, uint16(p.weight+weightBias)^mask)
		for _, group := range p.groups {
			buf = binary.BigEndian.AppendUint16(buf, (group<<1|1)^mask)
		}
		buf[len(buf)-1] ^= 1
	}
	return binary.BigEndian.AppendUint16(buf, uint16(p.scale))
}

func (p parts) number() Number {
	var buf [48]byte
	return Number(p.appendNumber(buf[:0]))
}

func (p parts) checked() (Number, error) {
	if p.weight > maxWeight || p.scale > MaxScale {
		return "", ErrOverflow
	}
	return p.number(), nil
}

// group returns the digit that counts 10000^weight.
func (p parts) group(weight int) uint16 {
	if i := p.weight - weight; i >= 0 && i < len(p.groups) {
		return p.groups[i]
	}
	return 0
}
