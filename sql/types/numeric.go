package types

import (
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/numeric"
)

// Int128 is a narrow numeric without its scale.
type Int128 = numeric.Int128

// errNarrow is what a client sees if the statement cannot run again.
var errNarrow = pgerr.New(pgerr.NumericValueOutOfRange, "numeric value is NaN or has more than %d digits", MaxNarrowPrecision).
	WithHint("Cast the value to numeric without a precision.").WithCause(ErrNeedsWide)

// NewNumeric returns a numeric.
func NewNumeric(n numeric.Number) Value { return NewStr(string(n)) }

// Numeric undoes NewNumeric.
func (v Value) Numeric() numeric.Number { return numeric.Number(v.str) }

// NewScaled returns the numeric x / 10^scale.
func NewScaled(x Int128, scale uint8) Value { return NewNumeric(numeric.FromScaled(x, int(scale))) }

// Scaled returns a numeric times 10^scale, if that is an integer of at most 38 digits.
func (v Value) Scaled(scale uint8) (Int128, bool) { return v.Numeric().Scaled(int(scale)) }

// AppendScaled appends NewScaled(x, scale).Str().
func AppendScaled(buf []byte, x Int128, scale uint8) []byte { return x.AppendNumber(buf, int(scale)) }

// AppendScaledText appends the text form of x / 10^scale.
func AppendScaledText(buf []byte, x Int128, scale uint8) []byte { return x.AppendText(buf, int(scale)) }

// AppendScaledBinary appends the binary form of x / 10^scale.
func AppendScaledBinary(buf []byte, x Int128, scale uint8) []byte {
	return x.AppendBinary(buf, int(scale))
}

// ParseScaledText reads a numeric's text form as Scaled would give it. What Scaled refuses is ErrNeedsWide.
func ParseScaledText(text []byte, scale uint8) (Int128, error) {
	return requireNarrow(numeric.ParseScaledText(text, int(scale)))
}

// ParseScaledBinary is ParseScaledText for the binary form.
func ParseScaledBinary(data []byte, scale uint8) (Int128, error) {
	return requireNarrow(numeric.ParseScaledBinary(data, int(scale)))
}

func requireNarrow(x Int128, fits bool, err error) (Int128, error) {
	if err == nil && !fits {
		return x, errNarrow
	}
	return x, err
}

// FitNarrow gives a numeric the scale of t's Digits. A value that they cannot hold is ErrNeedsWide.
func FitNarrow(t Type, v Value) (Value, error) {
	x, ok := v.Scaled(t.Digits.Scale)
	switch {
	case !ok:
		return Null, errNarrow
	case v.Numeric().Scale() == int(t.Digits.Scale):
		return v, nil
	}
	return NewScaled(x, t.Digits.Scale), nil
}

func fitNumeric(t Type, v Value) (Value, error) {
	precision, scale, _ := t.PrecisionScale()
	n, err := v.Numeric().Fit(precision, scale)
	if n == numeric.NaN && t.IsNarrow() {
		err = errNarrow
	}
	return NewNumeric(n), err
}

type numericCodec struct{}

func (numericCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	n, err := numeric.Parse(text)
	return NewNumeric(n), err
}

func (numericCodec) appendText(buf []byte, _ Type, v Value, _ *Format) []byte {
	return v.Numeric().AppendText(buf)
}

func (numericCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := numeric.ParseBinary(data)
	return NewNumeric(n), err
}

func (numericCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	return v.Numeric().AppendBinary(buf)
}

func (numericCodec) appendKey(buf []byte, _ Type, v Value) []byte {
	return append(buf, v.Numeric().Key()...)
}
