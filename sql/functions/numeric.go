package functions

import (
	"math/big"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

var one = numeric.FromInt(1)

func init() {
	const two = "(numeric, numeric)"
	define("+"+two, binaryNumeric(numeric.Number.Add))
	define("-"+two, binaryNumeric(numeric.Number.Sub))
	define("*"+two, binaryNumeric(numeric.Number.Mul))
	define("/"+two, binaryNumeric(numeric.Number.Div))
	define("%"+two, binaryNumeric(numeric.Number.Mod))
	define("div"+two, binaryNumeric(numeric.Number.DivTrunc))
	define("gcd"+two, binaryNumeric(gcdNumeric))
	define("lcm"+two, binaryNumeric(lcmNumeric))
	define("-(numeric)", mapNumeric(numeric.Number.Neg))
	define("@(numeric)", mapNumeric(numeric.Number.Abs))
	define("sign(numeric)", mapNumeric(signOfNumeric))
	define("ceil(numeric)", unaryNumeric(toWhole(1)))
	define("floor(numeric)", unaryNumeric(toWhole(-1)))
	define("round(numeric)", roundNumeric)
	define("round(numeric, int4)", roundNumeric)
	define("trunc(numeric)", total(truncNumeric))
	define("trunc(numeric, int4)", total(truncNumeric))
	define("scale", measureNumeric(numeric.Number.Scale))
	define("min_scale", measureNumeric(numeric.Number.MinScale))
	define("trim_scale", mapNumeric(func(n numeric.Number) numeric.Number { return n.Trunc(n.MinScale()) }))
	define("factorial", factorial)
	define("width_bucket(numeric, numeric, numeric, int4)", bucketOfNumeric)
}

func numericValue(n numeric.Number, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewNumeric(n), nil
}

func mapNumeric(f func(numeric.Number) numeric.Number) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) {
		return types.NewNumeric(f(args[0].Numeric())), nil
	}
}

func unaryNumeric(f func(numeric.Number) (numeric.Number, error)) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) { return numericValue(f(args[0].Numeric())) }
}

func binaryNumeric(f func(a, b numeric.Number) (numeric.Number, error)) Scalar {
	return func(_ *Call, args []types.Value) (types.Value, error) {
		return numericValue(f(args[0].Numeric(), args[1].Numeric()))
	}
}

func measureNumeric(f func(numeric.Number) int) Scalar {
	return total(func(args []types.Value) types.Value {
		if n := args[0].Numeric(); n.IsFinite() {
			return newCount(f(n))
		}
		return types.Null
	})
}

// calculation chains numeric operations and keeps the first error. After one, all results are NaN.
type calculation struct{ err error }

func (k *calculation) of(n numeric.Number, err error) numeric.Number {
	if k.err == nil {
		k.err = err
	}
	if k.err != nil {
		return numeric.NaN
	}
	return n
}

func signOfNumeric(n numeric.Number) numeric.Number {
	if n == numeric.NaN {
		return n
	}
	return numeric.FromInt(int64(n.Sign()))
}

// toWhole rounds up for direction 1 and down for -1.
func toWhole(direction int) func(numeric.Number) (numeric.Number, error) {
	return func(n numeric.Number) (numeric.Number, error) {
		whole := n.Trunc(0)
		if n.Cmp(whole) != direction {
			return whole, nil
		}
		return whole.Add(numeric.FromInt(int64(direction)))
	}
}

func roundNumeric(_ *Call, args []types.Value) (types.Value, error) {
	return numericValue(args[0].Numeric().Round(intOr(args, 1, 0)))
}

func truncNumeric(args []types.Value) types.Value {
	return types.NewNumeric(args[0].Numeric().Trunc(intOr(args, 1, 0)))
}

func gcdNumeric(a, b numeric.Number) (numeric.Number, error) {
	if !a.IsFinite() || !b.IsFinite() {
		return numeric.NaN, nil
	}
	scale := max(a.Scale(), b.Scale())
	var k calculation
	x, y := k.of(a.Round(scale)).Decimal(), k.of(b.Round(scale)).Decimal()
	x.Coeff.GCD(nil, nil, &x.Coeff, &y.Coeff)
	x.Negative = false
	return k.of(numeric.FromDecimal(x, scale)), k.err
}

func lcmNumeric(a, b numeric.Number) (numeric.Number, error) {
	var k calculation
	divisor := k.of(gcdNumeric(a, b))
	if divisor.Sign() == 0 {
		return divisor, nil
	}
	multiple := k.of(k.of(a.DivTrunc(divisor)).Mul(b))
	return k.of(multiple.Abs().Round(divisor.Scale())), k.err
}

func factorial(_ *Call, args []types.Value) (types.Value, error) {
	const largest = 32177 // the next has too many digits
	switch n := args[0].Int(); {
	case n < 0:
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return types.Null, numeric.ErrOverflow
	default:
		return numericValue(numeric.Parse(new(big.Int).MulRange(1, n).String()))
	}
}

func bucketOfNumeric(c *Call, args []types.Value) (types.Value, error) {
	x, from, to, count := args[0].Numeric(), args[1].Numeric(), args[2].Numeric(), args[3].Int()
	anyNaN := x == numeric.NaN || from == numeric.NaN || to == numeric.NaN
	direction := to.Cmp(from)
	switch err := checkBuckets(count, anyNaN, !from.IsFinite() || !to.IsFinite(), direction == 0); {
	case err != nil:
		return types.Null, err
	case from.Cmp(x) == direction:
		return types.NewInt(0), nil
	case to.Cmp(x) != direction:
		return fitInt(c, count+1, true)
	}
	var k calculation
	offset := k.of(k.of(x.Sub(from)).Mul(numeric.FromInt(count)))
	bucket, _ := k.of(offset.Div(k.of(to.Sub(from)))).Trunc(0).Int64()
	if k.err != nil {
		return types.Null, k.err
	}
	return fitInt(c, bucket+1, true)
}
