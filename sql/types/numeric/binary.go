package numeric

import (
	"encoding/binary"

	"fedproxy/sql/pgerr"
)

// The sign field of the binary form.
const (
	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xc000
	signInfinity         = 0xd000
	signNegativeInfinity = 0xf000
)

const (
	binaryHeaderBytes = 8
	// infinityScale is what PostgreSQL happens to send as the scale of an infinity.
	infinityScale = 32
)

var signOfClass = [...]uint16{
	classNegativeInfinity: signNegativeInfinity,
	classNegative:         signNegative,
	classInfinity:         signInfinity,
	classNaN:              signNaN,
}

// AppendBinary appends the binary form of n.
func (n Number) AppendBinary(buf []byte) []byte {
	var groups groupBuffer
	return n.parts(&groups).appendBinary(buf)
}

func (p parts) appendBinary(buf []byte) []byte {
	if p.class == classInfinity || p.class == classNegativeInfinity {
		p.scale = infinityScale
	}
	for _, field := range [...]uint16{uint16(len(p.groups)), uint16(p.weight), signOfClass[p.class], uint16(p.scale)} {
		buf = binary.BigEndian.AppendUint16(buf, field)
	}
	for _, group := range p.groups {
		buf = binary.BigEndian.AppendUint16(buf, group)
	}
	return buf
}

// ParseBinary reads the binary form. Digits that the display scale hides are dropped.
func ParseBinary(data []byte) (Number, error) {
	var groups groupBuffer
	p, err := parseBinary(&groups, data)
	return p.number(), err
}

func parseBinary(buf *groupBuffer, data []byte) (parts, error) {
	field := func(i int) uint16 { return binary.BigEndian.Uint16(data[2*i:]) }
	if len(data) < binaryHeaderBytes || len(data) != binaryHeaderBytes+2*int(field(0)) {
		return parts{}, errBinary("length")
	}
	weight, sign, scale := int(int16(field(1))), field(2), int(field(3))
	switch {
	case sign == signNaN:
		return parts{class: classNaN}, nil
	case sign == signInfinity:
		return parts{class: classInfinity}, nil
	case sign == signNegativeInfinity:
		return parts{class: classNegativeInfinity}, nil
	case sign != signPositive && sign != signNegative:
		return parts{}, errBinary("sign")
	case scale > MaxScale:
		return parts{}, errBinary("scale")
	}
	groups := buf[:0]
	for i := range int(field(0)) {
		group := field(binaryHeaderBytes/2 + i)
		if group >= base {
			return parts{}, errBinary("digit")
		}
		if hidden := (i-weight)*groupDigits - scale; hidden > 0 {
			group -= group % uint16(wordPowers[min(hidden, groupDigits)])
		}
		groups = append(groups, group)
	}
	return finiteParts(sign == signNegative, groups, weight, scale), nil
}

func errBinary(field string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, field)
}
