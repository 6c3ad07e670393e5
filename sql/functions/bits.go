package functions

import (
	"strconv"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// A bit string is held as its digits.
func init() {
	define("length bit_length(bit)", measureText(func(digits string) int { return len(digits) }))
	define("octet_length(bit)", measureText(func(digits string) int { return (len(digits) + 7) / 8 }))
	define("bit_count(bit)", measureText(func(digits string) int { return strings.Count(digits, "1") }))
	define("~(bit)", mapText(strings.NewReplacer("0", "1", "1", "0").Replace))
	define("&(bit, bit)", combineBits("AND", func(a, b byte) byte { return a & b }))
	define("|(bit, bit)", combineBits("OR", func(a, b byte) byte { return a | b }))
	define("#(bit, bit)", combineBits("XOR", func(a, b byte) byte { return a ^ b }))
	define("||(varbit, varbit)", func(_ *Call, args []types.Value) (types.Value, error) {
		return built([]byte(args[0].Str() + args[1].Str()))
	})
}

func combineBits(verb string, combine func(a, b byte) byte) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) {
		digits, other := []byte(args[0].Str()), args[1].Str()
		if len(digits) != len(other) {
			return types.Null, pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", verb)
		}
		for i := range digits {
			digits[i] = '0' | combine(digits[i], other[i])
		}
		return types.NewStr(string(digits)), nil
	}
}

// castBits reads a bit string as an integer in two's complement.
func castBits(v types.Value, _, to types.Type) (types.Value, error) {
	if len(v.Str()) > 8*to.Layout().Width() {
		return types.Null, errCastRange(to)
	}
	n, _ := strconv.ParseUint(v.Str(), 2, 64) // only an empty string fails, and that is 0
	if to.OID == types.Int4 {
		return types.NewInt(int64(int32(n))), nil
	}
	return types.NewInt(int64(n)), nil
}
