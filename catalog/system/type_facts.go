package system

import (
	"slices"
	"strings"

	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

// What information_schema says of a type, in its view columns and through these functions.
func init() {
	for name, fact := range map[string]func(types.Type) types.Value{
		"_pg_char_max_length":         charMaxLength,
		"_pg_char_octet_length":       charOctetLength,
		"_pg_numeric_precision":       numericPrecision,
		"_pg_numeric_precision_radix": numericRadix,
		"_pg_numeric_scale":           numericScale,
		"_pg_datetime_precision":      datetimePrecision,
		"_pg_interval_type":           intervalType,
	} {
		functions.Define(name, func(_ *functions.Call, args []types.Value) (types.Value, error) {
			return fact(types.Type{OID: oidOf(args[0]), Mod: int32(args[1].Int())}), nil
		})
	}
	functions.DefineSet("_pg_expandarray", func(_ *functions.Call, args []types.Value, yield func(...types.Value) error) error {
		for i, elem := range args[0].Array().Elems {
			if err := yield(elem, number(i+1)); err != nil {
				return err
			}
		}
		return nil
	})
}

func charMaxLength(t types.Type) types.Value {
	if t.IsBitString() {
		return when(t.Mod != types.NoMod, number(int(t.Mod)))
	}
	n, ok := t.Length()
	return when(ok, number(n))
}

func charOctetLength(t types.Type) types.Value {
	const bytesPerCharacter, longest = 4, 1 << 30
	n, bounded := t.Length()
	isString := t.OID == types.Text || t.OID == types.Varchar || t.OID == types.Bpchar
	return when(isString, number(either(bounded, n*bytesPerCharacter, longest)))
}

var binaryDigits = map[types.OID]int{types.Int2: 16, types.Int4: 32, types.Int8: 64, types.Float4: 24, types.Float8: 53}

func numericPrecision(t types.Type) types.Value {
	if precision, _, ok := t.PrecisionScale(); ok {
		return number(precision)
	}
	return when(binaryDigits[t.OID] > 0, number(binaryDigits[t.OID]))
}

func numericRadix(t types.Type) types.Value {
	if t.OID == types.Numeric {
		return number(10)
	}
	return when(binaryDigits[t.OID] > 0, number(2))
}

func numericScale(t types.Type) types.Value {
	_, scale, ok := t.PrecisionScale()
	return when(ok || t.OID == types.Int2 || t.OID == types.Int4 || t.OID == types.Int8, number(scale))
}

func datetimePrecision(t types.Type) types.Value {
	// An interval's modifier has its precision in the low half. Where there is none, all bits are set.
	const full, precisionBits = 6, 0xffff
	if t.OID == types.Date {
		return number(0)
	}
	timed := []types.OID{types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval}
	return when(slices.Contains(timed, t.OID), number(min(int(t.Mod&precisionBits), full)))
}

func intervalType(t types.Type) types.Value {
	fields, ok := strings.CutPrefix(t.String(), "interval ")
	return when(ok, text(strings.ToUpper(fields)))
}
