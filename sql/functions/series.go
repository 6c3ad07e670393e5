package functions

import (
	"iter"

	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

var errZeroStep = invalidParameter("step size cannot equal zero")

func init() {
	defineSet("generate_series(int4|int8, int4|int8)", integerSeries)
	defineSet("generate_series(int4|int8, int4|int8, int4|int8)", integerSeries)
	defineSet("generate_series(numeric, numeric)", numericSeries)
	defineSet("generate_series(numeric, numeric, numeric)", numericSeries)
	defineSet("generate_subscripts", generateSubscripts)
}

func counting(from, to, step int64) iter.Seq[types.Value] {
	return func(yield func(types.Value) bool) {
		for n, exact := from, true; exact && (step > 0 && n <= to || step < 0 && n >= to); n, exact = addInts(n, step) {
			if !yield(types.NewInt(n)) {
				return
			}
		}
	}
}

func integerSeries(_ *Call, args []types.Value, yield func(...types.Value) error) error {
	step := int64(intOr(args, 2, 1))
	if step == 0 {
		return errZeroStep
	}
	return yieldEach(counting(args[0].Int(), args[1].Int(), step), yield)
}

func numericSeries(_ *Call, args []types.Value, yield func(...types.Value) error) error {
	for i, v := range args {
		role := [...]string{"start value", "stop value", "step size"}[i]
		if v.Numeric() == numeric.NaN {
			return invalidParameter("%s cannot be NaN", role)
		} else if !v.Numeric().IsFinite() {
			return invalidParameter("%s cannot be infinity", role)
		}
	}
	step := one
	if len(args) > 2 {
		step = args[2].Numeric()
	}
	if step.Sign() == 0 {
		return errZeroStep
	}
	var k calculation
	for n := args[0].Numeric(); k.err == nil && n.Cmp(args[1].Numeric()) != step.Sign(); n = k.of(n.Add(step)) {
		k.err = yield(types.NewNumeric(n))
	}
	return k.err
}

func generateSubscripts(_ *Call, args []types.Value, yield func(...types.Value) error) error {
	dims, n := arrayOrEmpty(args[0]).Dims, int(args[1].Int())
	if n < 1 || n > len(dims) {
		return nil
	}
	lower, upper := int64(dims[n-1].Lower), int64(upperBound(dims[n-1]))
	if len(args) > 2 && args[2].Bool() {
		return yieldEach(counting(upper, lower, -1), yield)
	}
	return yieldEach(counting(lower, upper, 1), yield)
}
