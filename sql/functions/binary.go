package functions

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io"
	"math/bits"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func init() {
	define("md5", mapText(func(s string) string { return hex.EncodeToString(digest(md5.New(), s)) }))
	for name, start := range map[string]func() hash.Hash{
		"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	} {
		define(name, mapText(func(s string) string { return string(digest(start(), s)) }))
	}
	define("btrim(bytea, bytea)", trimBytes(true, true))
	define("ltrim(bytea, bytea)", trimBytes(true, false))
	define("rtrim(bytea, bytea)", trimBytes(false, true))
	define("bit_count(bytea)", measureText(countBits))
	define("get_byte", bitField(8).get)
	define("set_byte", bitField(8).set)
	define("get_bit(bytea, int8)", bitField(1).get)
	define("set_bit(bytea, int8, int4)", bitField(1).set)
}

func digest(h hash.Hash, s string) []byte {
	_, _ = io.WriteString(h, s) // a hash never fails
	return h.Sum(nil)
}

func trimBytes(left, right bool) Scalar {
	return total(func(args []types.Value) types.Value {
		s, cutset := args[0].Str(), args[1].Str()
		for left && s != "" && strings.IndexByte(cutset, s[0]) >= 0 {
			s = s[1:]
		}
		for right && s != "" && strings.IndexByte(cutset, s[len(s)-1]) >= 0 {
			s = s[:len(s)-1]
		}
		return types.NewStr(s)
	})
}

func countBits(s string) (n int) {
	for i := range len(s) {
		n += bits.OnesCount8(s[i])
	}
	return n
}

// bitField is the width of the fields that a binary string is read in, from the low bits of its first byte.
type bitField int64

func (width bitField) locate(args []types.Value) (at int64, shift, mask byte, err error) {
	n, count := args[1].Int(), int64(len(args[0].Str()))*8/int64(width)
	if n < 0 || n >= count {
		return 0, 0, 0, pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", n, count-1)
	}
	bit := n * int64(width)
	return bit / 8, byte(bit % 8), 0xff >> (8 - width), nil
}

func (width bitField) get(_ *Call, args []types.Value) (types.Value, error) {
	at, shift, mask, err := width.locate(args)
	if err != nil {
		return types.Null, err
	}
	return types.NewInt(int64(args[0].Str()[at] >> shift & mask)), nil
}

func (width bitField) set(_ *Call, args []types.Value) (types.Value, error) {
	at, shift, mask, err := width.locate(args)
	field := args[2].Int()
	switch {
	case err != nil:
		return types.Null, err
	case width == 1 && field&^1 != 0:
		return types.Null, invalidParameter("new bit must be 0 or 1")
	}
	data := []byte(args[0].Str())
	data[at] = data[at]&^(mask<<shift) | byte(field)<<shift
	return built(data)
}
