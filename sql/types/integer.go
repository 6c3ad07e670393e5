package types

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// intCodec also lends its keys and binary form to the other types that are held as an integer.
type intCodec struct{}

func (intCodec) parse(t Type, text string, _ *Format) (Value, error) {
	n, err := strconv.ParseInt(ascii.TrimSpace(text), 10, 8*t.Layout().Width())
	return NewInt(n), describeIntError(t, text, err)
}

func describeIntError(t Type, text string, err error) error {
	switch {
	case errors.Is(err, strconv.ErrRange):
		return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
	case err != nil:
		return errSyntax(t, text)
	}
	return nil
}

func (intCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return strconv.AppendInt(buf, v.bits, 10)
}

func (intCodec) parseBinary(t Type, data []byte) (Value, error) {
	n, err := readInt(data, t.Layout().Width())
	return NewInt(n), err
}

func (intCodec) appendBinary(buf []byte, t Type, v Value) []byte {
	return appendInt(buf, v.bits, t.Layout().Width())
}

func (intCodec) appendKey(buf []byte, _ Type, v Value) []byte { return appendIntKey(buf, v.bits) }

// readInt reads all of data as a big-endian integer of width bytes.
func readInt(data []byte, width int) (int64, error) {
	if err := checkLength(data, width); err != nil {
		return 0, err
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n, nil
}

func appendInt(buf []byte, n int64, width int) []byte {
	switch width {
	case 1:
		return append(buf, byte(n))
	case 2:
		return binary.BigEndian.AppendUint16(buf, uint16(n))
	case 4:
		return binary.BigEndian.AppendUint32(buf, uint32(n))
	}
	return binary.BigEndian.AppendUint64(buf, uint64(n))
}

func appendIntKey(buf []byte, n int64) []byte { return appendInt(buf, n^math.MinInt64, 8) }

type boolCodec struct{ intCodec }

func (boolCodec) parse(t Type, text string, _ *Format) (Value, error) {
	word := ascii.ToLower(ascii.TrimSpace(text))
	abbreviates := func(whole string) bool { return word != "" && strings.HasPrefix(whole, word) }
	switch {
	case word == "1", word == "on", abbreviates("true"), abbreviates("yes"):
		return NewBool(true), nil
	case word == "0", word == "of", word == "off", abbreviates("false"), abbreviates("no"):
		return NewBool(false), nil
	}
	return Null, errSyntax(t, text)
}

func (boolCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	if v.Bool() {
		return append(buf, 't')
	}
	return append(buf, 'f')
}

func (boolCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := readInt(data, 1)
	return NewBool(n != 0), err
}
