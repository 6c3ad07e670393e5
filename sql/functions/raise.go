package functions

import (
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// ErrSeveralRows is the error of a scalar subquery that gives a second row.
var ErrSeveralRows = pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

// Raising returns a function that raises err for any arguments, but only when a row calls it.
func Raising(err error) *Func {
	return &Func{
		Name: "raise", Volatility: Volatile, CanFail: true,
		Scalar: func(*Call, []types.Value) (types.Value, error) { return types.Null, err },
	}
}
