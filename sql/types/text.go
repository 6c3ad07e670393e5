package types

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
)

// MaxNameBytes is the length of the longest name.
const MaxNameBytes = 63

// CheckText returns an error for what text cannot hold: bytes that are not UTF-8, and NUL.
func CheckText(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, s[0])
		}
		s = s[size:]
	}
}

// TrimPadding drops the spaces that char(n) ignores.
func TrimPadding(s string) string { return strings.TrimRight(s, " ") }

// TruncateName cuts s to the whole characters that a name holds.
func TruncateName(s string) string {
	end := min(len(s), MaxNameBytes)
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

func fitString(t Type, s string, explicit bool) (Value, error) {
	missing, _ := t.Length()
	for at := range s {
		if missing == 0 {
			if !explicit && TrimPadding(s[at:]) != "" {
				return Null, pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s", t)
			}
			return NewStr(s[:at]), nil
		}
		missing--
	}
	if t.OID == Bpchar {
		s += strings.Repeat(" ", missing)
	}
	return NewStr(s), nil
}

// rawCodec is lent to the types whose binary form is the bytes that they are held as.
type rawCodec struct{}

func (rawCodec) parseBinary(_ Type, data []byte) (Value, error) { return NewStr(string(data)), nil }

func (rawCodec) appendBinary(buf []byte, _ Type, v Value) []byte { return append(buf, v.str...) }

// appendKey ends in two zeros, and follows each zero within by a one.
func (rawCodec) appendKey(buf []byte, _ Type, v Value) []byte {
	return append(append(buf, strings.ReplaceAll(v.str, "\x00", "\x00\x01")...), 0, 0)
}

type textCodec struct{ rawCodec }

func (textCodec) parse(t Type, text string, _ *Format) (Value, error) {
	if t.OID == Name {
		text = TruncateName(text)
	}
	return NewStr(text), nil
}

func (textCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return append(buf, v.str...)
}

// parseBinary serves every type whose binary form is its text.
func (textCodec) parseBinary(t Type, data []byte) (Value, error) {
	if t.OID == Name && len(data) > MaxNameBytes {
		return Null, pgerr.New(pgerr.NameTooLong, "identifier too long")
	}
	return Parse(t, string(data), nil)
}

func (textCodec) appendKey(buf []byte, t Type, v Value) []byte {
	if t.OID == Bpchar {
		v.str = TrimPadding(v.str)
	}
	return append(append(buf, v.str...), 0)
}

// charCodec holds "char" as its one byte.
type charCodec struct{ rawCodec }

// NewChar returns a "char".
func NewChar(c byte) Value { return NewStr(string([]byte{c})) }

func (charCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	if octal, ok := strings.CutPrefix(text, `\`); ok && len(octal) == 3 {
		if c, err := strconv.ParseUint(octal, 8, 16); err == nil {
			return NewChar(byte(c)), nil
		}
	}
	if text == "" {
		return NewChar(0), nil
	}
	return NewChar(text[0]), nil
}

func (charCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	if v.str >= "\x80" {
		return fmt.Appendf(buf, `\%03o`, v.str[0])
	}
	return append(buf, strings.TrimPrefix(v.str, "\x00")...)
}

func (charCodec) parseBinary(_ Type, data []byte) (Value, error) {
	return NewStr(string(data)), checkLength(data, 1)
}

type enumCodec struct{ textCodec }

func (enumCodec) parse(t Type, text string, _ *Format) (Value, error) {
	if !slices.Contains(t.Enum.Labels, text) {
		return Null, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t, text)
	}
	return NewStr(text), nil
}

func (enumCodec) appendKey(buf []byte, t Type, v Value) []byte {
	return appendInt(buf, int64(slices.Index(t.Enum.Labels, v.str)), 4)
}

type voidCodec struct{ textCodec }

func (voidCodec) parse(Type, string, *Format) (Value, error) { return NewStr(""), nil }
