package types

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

type floatCodec struct{}

// floatShape describes float4 or float8.
type floatShape struct {
	bits int
	// Every decimal of sureDigits digits survives a round trip. plainLimit is 10 to that power.
	sureDigits int
	plainLimit float64
	// From sparseFrom on, neighbouring floats are 2 or more apart.
	sparseFrom float64
}

func shapeOf(t Type) floatShape {
	if t.OID == Float4 {
		return floatShape{32, 6, 1e6, 1 << 24}
	}
	return floatShape{64, 15, 1e15, 1 << 53}
}

func (floatCodec) parse(t Type, text string, _ *Format) (Value, error) {
	number := ascii.ToLower(ascii.TrimSpace(text))
	negative, unsigned := ascii.CutSign(number)
	exponentMark := "e"
	switch {
	case unsigned == "nan":
		if negative {
			return NewFloat(math.Copysign(math.NaN(), -1)), nil
		}
		return NewFloat(math.NaN()), nil
	case strings.HasPrefix(unsigned, "0x"):
		if exponentMark = "p"; !strings.Contains(number, "p") {
			number += "p0"
		}
	}
	f, err := strconv.ParseFloat(number, shapeOf(t).bits)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(number, "_") {
		return Null, errSyntax(t, text)
	}
	mantissa, _, _ := strings.Cut(unsigned, exponentMark)
	if err != nil || f == 0 && strings.Trim(mantissa, "0.x") != "" {
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, text, t)
	}
	return NewFloat(f), nil
}

func (floatCodec) appendText(buf []byte, t Type, v Value, format *Format) []byte {
	f, shape := v.Float(), shapeOf(t)
	smallest := 1e-4
	if shape.bits == 32 {
		smallest = float64(float32(smallest))
	}
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	case format.ExtraFloatDigits <= 0:
		return strconv.AppendFloat(buf, f, 'g', max(shape.sureDigits+format.ExtraFloatDigits, 1), 64)
	case size == 0 || size >= smallest && size < shape.plainLimit:
		return strconv.AppendFloat(buf, f, 'f', -1, shape.bits)
	case size >= shape.sparseFrom && size < maxShortMidpoint:
		return append(buf, shape.shortestUntied(f)...)
	}
	return strconv.AppendFloat(buf, f, 'e', -1, shape.bits)
}

// maxShortMidpoint bounds the decimals of 17 digits that lie halfway between two floats.
const maxShortMidpoint = 1e41

// shortestUntied passes over a decimal halfway to the next float, which Go prints and PostgreSQL does not.
func (s floatShape) shortestUntied(f float64) string {
	text := strconv.FormatFloat(f, 'e', -1, s.bits)
	mantissa, _, _ := strings.Cut(text, "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	for decimals := len(fraction) + 1; s.isMidpoint(text); decimals++ {
		text = strconv.FormatFloat(f, 'e', decimals, 64)
	}
	return text
}

// isMidpoint reports whether a decimal takes exactly one bit more than the float has.
func (s floatShape) isMidpoint(text string) bool {
	const exactBits = 256
	exact, _ := new(big.Float).SetPrec(exactBits).SetString(text)
	return int(exact.MinPrec()) == math.Ilogb(s.sparseFrom)+1
}

func (floatCodec) parseBinary(t Type, data []byte) (Value, error) {
	bits, err := readInt(data, t.Layout().Width())
	if t.OID == Float4 {
		return NewFloat(float64(math.Float32frombits(uint32(bits)))), err
	}
	return NewInt(bits), err
}

func (floatCodec) appendBinary(buf []byte, t Type, v Value) []byte {
	// Go's NaN has a payload that C's has not.
	const plainNaN = 0x7ff8 << 48
	if math.IsNaN(v.Float()) {
		v = NewInt(v.bits&math.MinInt64 | plainNaN)
	}
	if t.OID == Float4 {
		return appendInt(buf, int64(math.Float32bits(float32(v.Float()))), 4)
	}
	return appendInt(buf, v.bits, 8)
}

func (floatCodec) appendKey(buf []byte, _ Type, v Value) []byte {
	return appendIntKey(buf, floatOrder(v.Float()))
}

// floatOrder makes the two zeros equal, and NaN the largest of all.
func floatOrder(f float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(f)))
	switch {
	case math.IsNaN(f):
		return math.MaxInt64
	case f < 0:
		return -magnitude
	}
	return magnitude
}
