// Package batchtest makes seeded rows of every layout, for tests of code that moves batches.
package batchtest

import (
	"math/rand/v2"
	"strings"

	"fedproxy/sql/types"
)

// Types has a type of each layout.
func Types() []types.Type {
	narrow := func(precision, scale uint8) types.Type {
		return types.Type{OID: types.Numeric, Mod: types.NoMod, Digits: types.Digits{Precision: precision, Scale: scale}}
	}
	all := []types.Type{narrow(12, 2), narrow(30, 4)}
	for _, oid := range []types.OID{
		types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Text,
		types.Bytea, types.Date, types.Time, types.Timestamp, types.Interval,
	} {
		all = append(all, oid.Type())
	}
	return all
}

// Rows returns n rows of Types, always the same, in which about one value in seven is NULL.
func Rows(n int) [][]types.Value {
	random := rand.New(rand.NewPCG(1, 2))
	columns := Types()
	rows := make([][]types.Value, n)
	for i := range rows {
		rows[i] = make([]types.Value, len(columns))
		for j, t := range columns {
			if random.IntN(7) > 0 {
				rows[i][j] = value(random, t)
			}
		}
	}
	return rows
}

func value(random *rand.Rand, t types.Type) types.Value {
	n := random.Int64N(60000) - 30000
	switch t.Layout() {
	case types.LayoutBool:
		return types.NewBool(n > 0)
	case types.LayoutFloat32, types.LayoutFloat64:
		return types.NewFloat(float64(n) / 4)
	case types.LayoutDecimal64:
		return types.NewScaled(types.Int128{Lo: uint64(n), Hi: n >> 63}, t.Digits.Scale)
	case types.LayoutDecimal128:
		return types.NewScaled(types.Int128{Lo: random.Uint64(), Hi: n}, t.Digits.Scale)
	case types.LayoutTime:
		return types.NewInt(n * n)
	case types.LayoutInterval:
		return types.NewSpan(types.Span{Months: int32(n % 50), Days: int32(n % 31), Micros: n * 1000})
	case types.LayoutText:
		return types.NewStr(strings.Repeat("é", random.IntN(4)) + "abcdefghijklmnopqrstuvwxyz"[random.IntN(27):])
	case types.LayoutBytes:
		return types.NewStr(strings.Repeat("\x00\xff\x01", random.IntN(8)))
	default:
		return types.NewInt(n)
	}
}
