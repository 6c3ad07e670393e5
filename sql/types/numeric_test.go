package types_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

var wide = types.Numeric.Type()

func TestNarrowFormsAgreeWithWide(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		x, scale := types.Int128{Lo: random.Uint64(), Hi: random.Int64N(1<<62) >> random.IntN(63)}, uint8(random.IntN(39))
		if random.IntN(2) == 0 {
			x = numeric.NewInt128(random.Int64() >> random.IntN(64))
		}
		if random.IntN(2) == 0 {
			x = x.Neg()
		}
		v := types.NewScaled(x, scale)
		text, binary := types.AppendScaledText(nil, x, scale), types.AppendScaledBinary(nil, x, scale)
		if string(text) != string(types.AppendText(nil, wide, v, nil)) || string(binary) != string(types.AppendBinary(nil, wide, v)) ||
			string(types.AppendScaled(nil, x, scale)) != v.Str() {
			t.Fatalf("%s is written otherwise in the wide form", text)
		}
		if parsed, err := types.Parse(wide, string(text), nil); err != nil || parsed != v {
			t.Fatalf("%s is read as another value: %v", text, err)
		}
		fromText, textErr := types.ParseScaledText(text, scale)
		fromBinary, binaryErr := types.ParseScaledBinary(binary, scale)
		if fromValue, ok := v.Scaled(scale); !ok || fromValue != x || fromText != x || fromBinary != x {
			t.Fatalf("%s does not come back: %v, %v", text, textErr, binaryErr)
		}
	}
}

func TestNarrowFormRefusesWhatItCannotHold(t *testing.T) {
	for _, text := range []string{"NaN", "-Infinity", "1e36", "0.001", "1.00000001"} {
		if _, err := types.ParseScaledText([]byte(text), 2); !errors.Is(err, types.ErrNeedsWide) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// hotPaths are what sources and the wire do for each value.
func hotPaths() map[string]func() {
	buf, format, price := make([]byte, 0, 64), types.DefaultFormat(), numeric.NewInt128(1234567)
	text, binary := types.AppendScaledText(nil, price, 2), types.AppendScaledBinary(nil, price, 2)
	write := func(oid types.OID, v types.Value) func() {
		return func() { types.AppendText(buf, oid.Type(), v, format) }
	}
	return map[string]func(){
		"write int":           write(types.Int8, types.NewInt(1234567)),
		"write float":         write(types.Float8, types.NewFloat(12345.67)),
		"write date":          write(types.Date, types.NewInt(19000)),
		"write timestamp":     write(types.Timestamptz, types.NewInt(1_700_000_000_123_456)),
		"write wide":          write(types.Numeric, types.NewScaled(price, 2)),
		"write narrow":        func() { types.AppendScaledText(buf, price, 2) },
		"write narrow binary": func() { types.AppendScaledBinary(buf, price, 2) },
		"widen":               func() { types.AppendScaled(buf, price, 2) },
		"read narrow":         func() { _, _ = types.ParseScaledText(text, 2) },
		"read narrow binary":  func() { _, _ = types.ParseScaledBinary(binary, 2) },
		"read timestamp":      func() { _, _ = types.Parse(types.Timestamp.Type(), "2024-02-29 10:11:12.5", format) },
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	for name, run := range hotPaths() {
		if allocations := testing.AllocsPerRun(10, run); allocations != 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}

func BenchmarkHotPaths(b *testing.B) {
	for name, run := range hotPaths() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
