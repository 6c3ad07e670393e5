package functions

import (
	"math"
	"math/rand/v2"

	"fedproxy/sql/functions/libm"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

const radiansPerDegree = 0.0174532925199432957692

var (
	errOverflow     = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow    = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
	errNegativeRoot = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	errLogOfZero    = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	errNegativeLog  = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	errPowerOfZero  = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	errComplexPower = pgerr.New(pgerr.InvalidArgumentForPowerFunction,
		"a negative number raised to a non-integer power yields a complex result")
)

func init() {
	const two = "(float4|float8, float4|float8)"
	define("+"+two, binaryFloat(addFloats))
	define("-"+two, binaryFloat(func(c *Call, a, b float64) (types.Value, error) { return addFloats(c, a, -b) }))
	define("*"+two, binaryFloat(multiplyFloats))
	define("/"+two, binaryFloat(divideFloats))
	define("^(float8, float8)", binaryFloat(powerOfFloat))
	define("-(float4|float8)", mapFloat(func(x float64) float64 { return -x }))
	define("@(float4|float8)", mapFloat(math.Abs))
	define("ceil(float8)", mapFloat(math.Ceil))
	define("floor(float8)", mapFloat(math.Floor))
	define("round(float8)", mapFloat(math.RoundToEven))
	define("trunc(float8)", mapFloat(math.Trunc))
	define("sign(float8)", mapFloat(signOfFloat))
	define("cbrt(float8)", mapFloat(libm.Cbrt))
	define("sqrt(float8)", unaryFloat(rootOfFloat))
	define("exp(float8)", unaryFloat(func(c *Call, x float64) (types.Value, error) {
		return fitFloat(c, libm.Exp(x), isInf(x), isInf(x))
	}))
	define("ln(float8)", logarithm(libm.Log))
	define("log(float8)", logarithm(libm.Log10))
	define("degrees", unaryFloat(func(c *Call, x float64) (types.Value, error) { return divideFloats(c, x, radiansPerDegree) }))
	define("radians", unaryFloat(func(c *Call, x float64) (types.Value, error) { return multiplyFloats(c, x, radiansPerDegree) }))
	define("pi", total(func([]types.Value) types.Value { return types.NewFloat(math.Pi) }))
	define("random", total(func([]types.Value) types.Value { return types.NewFloat(rand.Float64()) }))
	define("width_bucket(float8, float8, float8, int4)", bucketOfFloat)
}

func isInf(x float64) bool { return math.IsInf(x, 0) }

// fitFloat rounds x to the call's result type. An infinity or a zero is an error
// unless the arguments explain it.
func fitFloat(c *Call, x float64, mayBeInfinite, mayBeZero bool) (types.Value, error) {
	if c.Result.OID == types.Float4 {
		x = float64(float32(x))
	}
	switch {
	case isInf(x) && !mayBeInfinite:
		return types.Null, errOverflow
	case x == 0 && !mayBeZero:
		return types.Null, errUnderflow
	}
	return types.NewFloat(x), nil
}

func mapFloat(f func(float64) float64) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) { return types.NewFloat(f(args[0].Float())), nil }
}

func unaryFloat(f func(c *Call, x float64) (types.Value, error)) Scalar {
	return func(c *Call, args []types.Value) (types.Value, error) { return f(c, args[0].Float()) }
}

func binaryFloat(f func(c *Call, a, b float64) (types.Value, error)) Scalar {
	return func(c *Call, args []types.Value) (types.Value, error) { return f(c, args[0].Float(), args[1].Float()) }
}

func addFloats(c *Call, a, b float64) (types.Value, error) {
	return fitFloat(c, a+b, isInf(a) || isInf(b), true)
}

func multiplyFloats(c *Call, a, b float64) (types.Value, error) {
	return fitFloat(c, a*b, isInf(a) || isInf(b), a == 0 || b == 0)
}

func divideFloats(c *Call, a, b float64) (types.Value, error) {
	if b == 0 && !math.IsNaN(a) {
		return types.Null, numeric.ErrDivisionByZero
	}
	return fitFloat(c, a/b, isInf(a), a == 0 || isInf(b))
}

func powerOfFloat(c *Call, base, exponent float64) (types.Value, error) {
	switch {
	case base == 0 && exponent < 0:
		return types.Null, errPowerOfZero
	case base < 0 && math.Floor(exponent) != exponent && !math.IsNaN(exponent):
		return types.Null, errComplexPower
	}
	infinite := isInf(base) || isInf(exponent)
	return fitFloat(c, libm.Pow(base, exponent), infinite, infinite || base == 0)
}

func rootOfFloat(_ *Call, x float64) (types.Value, error) {
	if x < 0 {
		return types.Null, errNegativeRoot
	}
	return types.NewFloat(math.Sqrt(x)), nil
}

func signOfFloat(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return 0
	}
	return math.Copysign(1, x)
}

func logarithm(log func(float64) float64) Scalar {
	return unaryFloat(func(_ *Call, x float64) (types.Value, error) {
		switch {
		case x == 0:
			return types.Null, errLogOfZero
		case x < 0:
			return types.Null, errNegativeLog
		}
		return types.NewFloat(log(x)), nil
	})
}

// checkBuckets validates the arguments of width_bucket, for floats and numerics alike.
func checkBuckets(count int64, anyNaN, infiniteBound, equalBounds bool) error {
	const code = pgerr.InvalidArgumentForWidthBucketFunction
	switch {
	case count <= 0:
		return pgerr.New(code, "count must be greater than zero")
	case anyNaN:
		return pgerr.New(code, "operand, lower bound, and upper bound cannot be NaN")
	case infiniteBound:
		return pgerr.New(code, "lower and upper bounds must be finite")
	case equalBounds:
		return pgerr.New(code, "lower bound cannot equal upper bound")
	}
	return nil
}

func bucketOfFloat(c *Call, args []types.Value) (types.Value, error) {
	x, from, to, count := args[0].Float(), args[1].Float(), args[2].Float(), args[3].Int()
	anyNaN := math.IsNaN(x) || math.IsNaN(from) || math.IsNaN(to)
	if err := checkBuckets(count, anyNaN, isInf(from) || isInf(to), from == to); err != nil {
		return types.Null, err
	}
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case x < from:
		return types.NewInt(0), nil
	case x >= to:
		return fitInt(c, count+1, true)
	}
	bucket := float64(count)*(x-from)/(to-from) + 1
	return fitInt(c, int64(bucket), bucket <= math.MaxInt32+1)
}
