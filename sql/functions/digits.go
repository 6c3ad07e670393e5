package functions

import "fedproxy/sql/types"

// AsNumeric returns the numeric type that t becomes when it is cast without a
// modifier: an integer is narrow with scale 0, and a numeric stays as it is.
func AsNumeric(t types.Type) types.Type {
	switch t.OID {
	case types.Numeric:
		return t
	case types.Int2:
		return narrow(5, 0)
	case types.Int4:
		return narrow(10, 0)
	case types.Int8:
		return narrow(19, 0)
	}
	return types.Numeric.Type()
}

// narrow returns the numeric with these digits before and after the point.
func narrow(whole, scale int) types.Type {
	t := types.Numeric.Type()
	if scale <= types.MaxNarrowPrecision {
		t.Digits = types.Digits{Precision: uint8(min(max(whole+scale, 1), types.MaxNarrowPrecision)), Scale: uint8(scale)}
	}
	return t
}

func digitsOf(t types.Type) (whole, scale int) {
	return int(t.Digits.Precision) - int(t.Digits.Scale), int(t.Digits.Scale)
}

func commonDigits(of []types.Type) types.Digits {
	common := AsNumeric(of[0]).Digits
	for _, t := range of {
		if t = AsNumeric(t); !t.IsNarrow() || t.Digits.Scale != common.Scale {
			return types.Digits{}
		}
		common.Precision = max(common.Precision, t.Digits.Precision)
	}
	return common
}

// NumericResult returns the type of a call of f, which is declared to return
// numeric, over arguments that are already coerced. The type is narrow where the
// result's scale follows from theirs. last is the last argument's value if that is
// a constant, which round and trunc need, and NULL otherwise.
func NumericResult(f *Func, args []types.Type, last types.Value) types.Type {
	if len(args) == 0 || !AsNumeric(args[0]).IsNarrow() {
		return types.Numeric.Type()
	}
	whole, scale := digitsOf(AsNumeric(args[0]))
	switch {
	case len(args) == 1:
		return unaryDigits(f.Name, whole, scale)
	case f.Name == "round" || f.Name == "trunc":
		if !last.IsNull() {
			return narrow(whole+1, int(max(last.Int(), 0)))
		}
	case len(args) == 2 && args[1].IsNarrow():
		return binaryDigits(f.Name, whole, scale, args[1])
	}
	return types.Numeric.Type()
}

func unaryDigits(name string, whole, scale int) types.Type {
	switch name {
	case "+", "-", "@", "abs", "min", "max":
		return narrow(whole, scale)
	case "sum":
		return narrow(types.MaxNarrowPrecision, scale)
	case "round", "ceil", "ceiling", "floor":
		return narrow(whole+1, 0)
	case "trunc":
		return narrow(whole, 0)
	case "sign":
		return narrow(1, 0)
	}
	return types.Numeric.Type()
}

func binaryDigits(name string, whole, scale int, right types.Type) types.Type {
	rightWhole, rightScale := digitsOf(right)
	switch name {
	case "+", "-":
		return narrow(max(whole, rightWhole)+1, max(scale, rightScale))
	case "*":
		return narrow(whole+rightWhole, scale+rightScale)
	case "%", "mod":
		return narrow(min(whole, rightWhole), max(scale, rightScale))
	}
	return types.Numeric.Type()
}
