package functions

import (
	"math"
	"math/bits"
	"strconv"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

func init() {
	const single, two = "(int2|int4|int8)", "(int2|int4|int8, int2|int4|int8)"
	define("+"+two, checkedInts(addInts))
	define("-"+two, checkedInts(subtractInts))
	define("*"+two, checkedInts(multiplyInts))
	define("/"+two, divideInts)
	define("%"+two, moduloInts)
	define("+(int2|int4|int8|float4|float8|numeric)", total(func(a []types.Value) types.Value { return a[0] }))
	define("-"+single, negateInt)
	define("@"+single, absInt)
	define("gcd"+two, checkedInts(gcdInts))
	define("lcm"+two, checkedInts(lcmInts))

	define("&"+two, bitwise(func(a, b int64) int64 { return a & b }))
	define("|"+two, bitwise(func(a, b int64) int64 { return a | b }))
	define("#"+two, bitwise(func(a, b int64) int64 { return a ^ b }))
	define("~"+single, total(func(a []types.Value) types.Value { return types.NewInt(^a[0].Int()) }))
	// A shift count wraps at the width of the machine word that PostgreSQL shifts.
	define("<<(int2, int4)", bitwise(func(a, n int64) int64 { return int64(int16(a << (n & 31))) }))
	define("<<(int4, int4)", bitwise(func(a, n int64) int64 { return int64(int32(a << (n & 31))) }))
	define("<<(int8, int4)", bitwise(func(a, n int64) int64 { return a << (n & 63) }))
	define(">>(int2|int4, int4)", bitwise(func(a, n int64) int64 { return a >> (n & 31) }))
	define(">>(int8, int4)", bitwise(func(a, n int64) int64 { return a >> (n & 63) }))

	define("to_hex(int4)", toHex(math.MaxUint32))
	define("to_hex(int8)", toHex(math.MaxUint64))
}

// fitInt returns n as an integer of the call's result type. exact is false if n has overflowed already.
func fitInt(c *Call, n int64, exact bool) (types.Value, error) {
	switch c.Result.OID {
	case types.Int2:
		exact = exact && n == int64(int16(n))
	case types.Int4:
		exact = exact && n == int64(int32(n))
	}
	if !exact {
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", c.Result)
	}
	return types.NewInt(n), nil
}

func checkedInts(op func(a, b int64) (int64, bool)) Scalar {
	return func(c *Call, args []types.Value) (types.Value, error) {
		n, exact := op(args[0].Int(), args[1].Int())
		return fitInt(c, n, exact)
	}
}

func bitwise(op func(a, b int64) int64) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) {
		return types.NewInt(op(args[0].Int(), args[1].Int())), nil
	}
}

func addInts(a, b int64) (int64, bool)      { return a + b, (a+b > a) == (b > 0) }
func subtractInts(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

func multiplyInts(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitudeOf(a), magnitudeOf(b))
	if (a < 0) != (b < 0) {
		return a * b, high == 0 && low <= 1<<63
	}
	return a * b, high == 0 && low < 1<<63
}

func magnitudeOf(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func divideInts(c *Call, args []types.Value) (types.Value, error) {
	a, b := args[0].Int(), args[1].Int()
	if b == 0 {
		return types.Null, numeric.ErrDivisionByZero
	}
	return fitInt(c, a/b, a != math.MinInt64 || b != -1)
}

func moduloInts(_ *Call, args []types.Value) (types.Value, error) {
	if args[1].Int() == 0 {
		return types.Null, numeric.ErrDivisionByZero
	}
	return types.NewInt(args[0].Int() % args[1].Int()), nil
}

func negateInt(c *Call, args []types.Value) (types.Value, error) {
	return fitInt(c, -args[0].Int(), args[0].Int() != math.MinInt64)
}

func absInt(c *Call, args []types.Value) (types.Value, error) {
	if args[0].Int() < 0 {
		return negateInt(c, args)
	}
	return args[0], nil
}

func gcdInts(a, b int64) (int64, bool) {
	x, y := magnitudeOf(a), magnitudeOf(b)
	for y != 0 {
		x, y = y, x%y
	}
	return int64(x), x <= math.MaxInt64
}

func lcmInts(a, b int64) (int64, bool) {
	if a == 0 || b == 0 {
		return 0, true
	}
	divisor, _ := gcdInts(a, b) // if that overflows, so does the product
	n, exact := multiplyInts(a/divisor, b)
	return max(n, -n), exact && n != math.MinInt64
}

func toHex(mask uint64) Scalar {
	return total(func(a []types.Value) types.Value {
		return types.NewStr(strconv.FormatUint(uint64(a[0].Int())&mask, 16))
	})
}
