package types

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
)

type byteaCodec struct{ rawCodec }

func (byteaCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		return DecodeHex(digits)
	}
	return DecodeEscapes(text)
}

func (byteaCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return hex.AppendEncode(append(buf, `\x`...), []byte(v.str))
}

// DecodeHex reads a bytea from pairs of hexadecimal digits, with any white space between the pairs.
func DecodeHex(text string) (Value, error) {
	data := make([]byte, 0, len(text)/2)
	for ; ; text = text[2:] {
		if text = strings.TrimLeft(text, " \n\t\r"); text == "" {
			return NewStr(string(data)), nil
		}
		pair := text[:min(len(text), 2)]
		b, err := strconv.ParseUint(pair, 16, 8)
		if err != nil {
			bad, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "0123456789abcdefABCDEF"))
			return Null, pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, bad)
		}
		if len(pair) < 2 {
			return Null, pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
		}
		data = append(data, byte(b))
	}
}

// DecodeEscapes reads a bytea in which a backslash is followed by another, or by three octal digits.
func DecodeEscapes(text string) (Value, error) {
	data := make([]byte, 0, len(text))
	for {
		plain, escape, found := strings.Cut(text, `\`)
		if data = append(data, plain...); !found {
			return NewStr(string(data)), nil
		}
		if text, found = strings.CutPrefix(escape, `\`); found {
			data = append(data, '\\')
			continue
		}
		const octalDigits = 3
		b, err := strconv.ParseUint(escape[:min(len(escape), octalDigits)], 8, 8)
		if err != nil || len(escape) < octalDigits {
			return Null, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		data, text = append(data, byte(b)), escape[octalDigits:]
	}
}

type uuidCodec struct{ rawCodec }

const uuidBytes = 16

// parse takes braces around the whole, and a hyphen after any four digits.
func (uuidCodec) parse(t Type, text string, _ *Format) (Value, error) {
	const groupDigits = 4
	rest, braced := strings.CutPrefix(text, "{")
	data := make([]byte, 0, uuidBytes)
	for len(data) < uuidBytes {
		if len(data) > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		group, err := strconv.ParseUint(rest[:min(len(rest), groupDigits)], 16, 16)
		if err != nil || len(rest) < groupDigits {
			return Null, errSyntax(t, text)
		}
		data, rest = appendInt(data, int64(group), 2), rest[groupDigits:]
	}
	if braced && rest != "}" || !braced && rest != "" {
		return Null, errSyntax(t, text)
	}
	return NewStr(string(data)), nil
}

func (uuidCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	start := 0
	for _, end := range [...]int{4, 6, 8, 10, uuidBytes} {
		buf = append(hex.AppendEncode(buf, []byte(v.str[start:end])), '-')
		start = end
	}
	return buf[:len(buf)-1]
}

func (uuidCodec) parseBinary(_ Type, data []byte) (Value, error) {
	return NewStr(string(data)), checkLength(data, uuidBytes)
}
