package types

import (
	"bytes"
	"cmp"
	"strings"

	"fedproxy/sql/pgerr"
)

// MaxValueBytes bounds a value that is built from smaller ones.
const MaxValueBytes = 256 << 20

var errTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "value would take more than %d MB", MaxValueBytes>>20)

// codec is all that a family of types does with values that are not NULL. Its
// parsers leave the modifier to Fit.
type codec interface {
	parse(t Type, text string, f *Format) (Value, error)
	appendText(buf []byte, t Type, v Value, f *Format) []byte
	parseBinary(t Type, data []byte) (Value, error)
	appendBinary(buf []byte, t Type, v Value) []byte
	appendKey(buf []byte, t Type, v Value) []byte
}

// codec returns nil for a type that is not supported.
func (t Type) codec() codec {
	switch t.OID {
	case Bool:
		return boolCodec{}
	case Int2, Int4, Int8:
		return intCodec{}
	case Float4, Float8:
		return floatCodec{}
	case Numeric:
		return numericCodec{}
	case Text, Varchar, Bpchar, Name, Unknown:
		return textCodec{}
	case Char:
		return charCodec{}
	case Bytea:
		return byteaCodec{}
	case Bit, Varbit:
		return bitCodec{}
	case UUID:
		return uuidCodec{}
	case Date:
		return dateCodec{}
	case Time:
		return timeCodec{}
	case Timetz:
		return timetzCodec{}
	case Timestamp, Timestamptz:
		return timestampCodec{}
	case Interval:
		return intervalCodec{}
	case JSON:
		return jsonCodec{}
	case JSONB:
		return jsonbCodec{}
	case Record:
		return recordCodec{}
	case Void:
		return voidCodec{}
	case Int2Vector, OIDVector:
		return vectorCodec{}
	}
	switch {
	case t.isIdentifier():
		return identifierCodec{}
	case t.isOpaque():
		return textCodec{}
	case t.IsEnum():
		return enumCodec{}
	case t.IsArray() && t.Elem().Supported():
		return arrayCodec{}
	}
	return nil
}

// Supported reports whether this package can read, write and hold values of t.
// The functions that return no error take no other type.
func (t Type) Supported() bool { return t.codec() != nil }

// Portable reports whether t is Supported and its values mean the same in every
// database, as those of regclass do not. A source's other columns are read as text.
func (t Type) Portable() bool {
	if t.IsArray() {
		return t.Elem().Portable()
	}
	return t.Supported() && !t.NamesObject() && !t.isOpaque() && !t.Info().Pseudo
}

// Parse reads the text form of a value, and fits it to t's modifier as an assignment does.
func Parse(t Type, text string, f *Format) (Value, error) {
	c := t.codec()
	if c == nil {
		return Null, t.errUnsupported()
	}
	if err := CheckText(text); err != nil {
		return Null, err
	}
	v, err := c.parse(t, text, f)
	if err != nil {
		return Null, err
	}
	return Fit(t, v, false)
}

// ParseBinary is Parse for the binary form. It does not keep data.
func ParseBinary(t Type, data []byte) (Value, error) {
	c := t.codec()
	if c == nil {
		return Null, t.errUnsupported()
	}
	v, err := c.parseBinary(t, data)
	if err != nil {
		return Null, err
	}
	return Fit(t, v, false)
}

// AppendText appends the text form of a value that is not NULL.
func AppendText(buf []byte, t Type, v Value, f *Format) []byte {
	return t.codec().appendText(buf, t, v, f)
}

// AppendBinary appends the binary form of a value that is not NULL.
func AppendBinary(buf []byte, t Type, v Value) []byte { return t.codec().appendBinary(buf, t, v) }

// AppendKey appends bytes that sort and hash as a value that is not NULL does.
// No key is the start of another, so the keys of several values may be joined.
func AppendKey(buf []byte, t Type, v Value) []byte { return t.codec().appendKey(buf, t, v) }

// NeedsKey reports whether a column of t holds bytes that do not compare as the values do.
func (t Type) NeedsKey() bool {
	switch t.OID {
	case Numeric:
		return !t.IsNarrow()
	case Bpchar, JSONB, Record:
		return true
	}
	return t.IsEnum() || t.IsArray()
}

// Compare returns -1, 0 or 1 as a sorts before, with or after b. Neither is NULL.
func Compare(t Type, a, b Value) int {
	switch t.OID {
	case Float4, Float8:
		return cmp.Compare(floatOrder(a.Float()), floatOrder(b.Float()))
	case Numeric:
		return a.Numeric().Cmp(b.Numeric())
	case Bpchar:
		return strings.Compare(TrimPadding(a.str), TrimPadding(b.str))
	case Interval:
		return a.Span().Cmp(b.Span())
	}
	switch {
	case t.Layout().Width() > 0:
		return cmp.Compare(a.bits, b.bits)
	case t.NeedsKey():
		return bytes.Compare(AppendKey(nil, t, a), AppendKey(nil, t, b))
	}
	return strings.Compare(a.str, b.str)
}

// Fit makes a value of t's OID fit t's modifier. Only an explicit cast may cut a string short.
func Fit(t Type, v Value, explicit bool) (Value, error) {
	if t.Mod < 0 || v.IsNull() {
		return v, nil
	}
	switch t.OID {
	case Varchar, Bpchar:
		return fitString(t, v.str, explicit)
	case Bit, Varbit:
		return fitBits(t, v.str, explicit)
	case Numeric:
		return fitNumeric(t, v)
	case Time, Timetz, Timestamp, Timestamptz, Interval:
		return fitDateTime(t, v), nil
	}
	if !t.IsArray() {
		return v, nil
	}
	return MapArray(v, func(elem Value) (Value, error) { return Fit(t.Elem(), elem, explicit) })
}

func errSyntax(t Type, text string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.OID.Type(), text)
}

var (
	errShortBinary = pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

func checkLength(data []byte, want int) error {
	switch {
	case len(data) < want:
		return errShortBinary
	case len(data) > want:
		return errLongBinary
	}
	return nil
}
