package functions_test

import (
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

func BenchmarkPatterns(b *testing.B) {
	subject := types.NewStr("the quick brown fox jumps over the lazy dog, and back over the dog")
	for symbol, pattern := range map[string]string{"~~": "%fox%back%", "~": "fox.*back"} {
		b.Run(symbol, func(b *testing.B) {
			f, call := textCase(symbol, 2).Func, &functions.Call{Env: &functions.Env{Ctx: b.Context()}}
			args := []types.Value{subject, types.NewStr(pattern)}
			b.ReportAllocs()
			for b.Loop() {
				if matched, err := f.Scalar(call, args); err != nil || !matched.Bool() {
					b.Fatal("no match", err)
				}
			}
		})
	}
}

func BenchmarkSumOfNumerics(b *testing.B) {
	number := types.Numeric.Type()
	sum := functions.Lookup("sum", types.Numeric).Aggregate(&functions.Call{Args: []types.Type{number}, Result: number})
	args := []types.Value{types.NewScaled(types.Int128{Lo: 1234567}, 2)}
	b.ReportAllocs()
	for b.Loop() {
		if err := sum.Add(args); err != nil {
			b.Fatal(err)
		}
	}
}
