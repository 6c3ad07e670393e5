package types

import (
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
)

// maxBitLength bounds the modifier of a bit string.
const maxBitLength = 8 * maxCharLength

// bitCodec holds bit and varbit as the digits that they print as, which also sort as they do.
type bitCodec struct{ rawCodec }

// IsBitString reports whether t is bit or varbit.
func (t Type) IsBitString() bool { return t.OID == Bit || t.OID == Varbit }

// parse takes binary digits, with or without a leading b, or an x and hexadecimal ones.
func (bitCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	if text != "" && (text[0] == 'x' || text[0] == 'X') {
		return parseHexBits(text[1:])
	}
	if text != "" && (text[0] == 'b' || text[0] == 'B') {
		text = text[1:]
	}
	for _, digit := range text {
		if digit != '0' && digit != '1' {
			return Null, pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid binary digit`, digit)
		}
	}
	return NewStr(text), nil
}

func parseHexBits(text string) (Value, error) {
	const bitsPerDigit = 4
	if len(text) > MaxValueBytes/bitsPerDigit {
		return Null, errTooLarge
	}
	digits := make([]byte, 0, bitsPerDigit*len(text))
	for _, digit := range text {
		n, err := strconv.ParseInt(string(digit), 16, 8)
		if err != nil {
			return Null, pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid hexadecimal digit`, digit)
		}
		digits = appendBits(digits, n, bitsPerDigit)
	}
	return NewStr(string(digits)), nil
}

// NewBits returns the lowest bits of n. Those past the 64th repeat its sign.
func NewBits(n int64, length int) Value { return NewStr(string(appendBits(nil, n, length))) }

func appendBits(digits []byte, n int64, length int) []byte {
	for place := length - 1; place >= 0; place-- {
		digits = append(digits, '0'+byte(n>>place&1))
	}
	return digits
}

func (bitCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return append(buf, v.str...)
}

// parseBinary reads a count of bits, and then the bits from the top of each byte.
func (bitCodec) parseBinary(_ Type, data []byte) (Value, error) {
	const header = 4
	length, err := readInt(data[:min(len(data), header)], header)
	switch {
	case err != nil:
		return Null, err
	case length < 0:
		return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid length in external bit string")
	case length > MaxValueBytes:
		return Null, errTooLarge
	}
	if err := checkLength(data[header:], int(length+7)/8); err != nil {
		return Null, err
	}
	digits := make([]byte, 0, length+7)
	for _, b := range data[header:] {
		digits = appendBits(digits, int64(b), 8)
	}
	return NewStr(string(digits[:length])), nil
}

func (bitCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	buf = appendInt(buf, int64(len(v.str)), 4)
	for i := range len(v.str) {
		if i%8 == 0 {
			buf = append(buf, 0)
		}
		buf[len(buf)-1] |= (v.str[i] & 1) << (7 - i%8)
	}
	return buf
}

// fitBits cuts or pads on the right, which only an explicit cast may do.
func fitBits(t Type, digits string, explicit bool) (Value, error) {
	switch length := int(t.Mod); {
	case len(digits) == length, len(digits) < length && t.OID == Varbit:
		return NewStr(digits), nil
	case explicit && len(digits) > length:
		return NewStr(digits[:length]), nil
	case explicit:
		return NewStr(digits + strings.Repeat("0", length-len(digits))), nil
	case t.OID == Varbit:
		return Null, pgerr.New(pgerr.StringDataRightTruncation, "bit string too long for type %s", t)
	}
	return Null, pgerr.New(pgerr.StringDataLengthMismatch, "bit string length %d does not match type %s", len(digits), t)
}
