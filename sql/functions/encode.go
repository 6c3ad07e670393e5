package functions

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"fedproxy/sql/types"
)

func init() {
	define("encode", encodeBinary)
	define("decode", decodeBinary)
}

func unrecognizedEncoding(name types.Value) error {
	return invalidParameter(`unrecognized encoding: "%s"`, name.Str())
}

func encodeBinary(_ *Call, args []types.Value) (types.Value, error) {
	data := []byte(args[0].Str())
	switch strings.ToLower(args[1].Str()) {
	case "hex":
		return built(hex.AppendEncode(nil, data))
	case "base64":
		return built(encodeBase64(data))
	case "escape":
		return built(encodeEscapes(data))
	}
	return types.Null, unrecognizedEncoding(args[1])
}

func encodeBase64(data []byte) (out []byte) {
	const bytesPerLine = 57
	for line := range slices.Chunk(data, bytesPerLine) {
		if out = base64.StdEncoding.AppendEncode(out, line); len(line) == bytesPerLine {
			out = append(out, '\n')
		}
	}
	return out
}

func encodeEscapes(data []byte) (out []byte) {
	for _, b := range data {
		switch {
		case b == 0 || b >= 0x80:
			out = fmt.Appendf(out, `\%03o`, b)
		case b == '\\':
			out = append(out, b, b)
		default:
			out = append(out, b)
		}
	}
	return out
}

func decodeBinary(_ *Call, args []types.Value) (types.Value, error) {
	text := args[0].Str()
	switch strings.ToLower(args[1].Str()) {
	case "hex":
		return types.DecodeHex(text)
	case "base64":
		return decodeBase64(text)
	case "escape":
		return types.DecodeEscapes(text)
	}
	return types.Null, unrecognizedEncoding(args[1])
}

var withoutWhitespace = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "")

func decodeBase64(text string) (types.Value, error) {
	data, err := base64.StdEncoding.DecodeString(withoutWhitespace.Replace(text))
	if err != nil {
		return types.Null, invalidParameter("invalid base64 sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return built(data)
}
