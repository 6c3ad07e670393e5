package emit

import (
	"fmt"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// FragmentFunction is the engine's table function that takes a fragment's
// site. Its columns have the EngineType of each of Fetched.Cols, under any
// names. A fragment without columns has one of any type.
const FragmentFunction = "fragment"

// CallbackKind says how the engine calls back. Each kind has a function for
// every layout of result. It takes the site, as Engine describes, and then the
// arguments, and sees NULLs. A narrow numeric arrives as its EngineType, and is
// returned without its scale, as a BIGINT or a HUGEINT.
type CallbackKind uint8

// The kinds of Callback.
const (
	// ScalarCallback evaluates Expr over Params.
	ScalarCallback CallbackKind = iota
	// VolatileCallback does too, and the engine may neither fold nor share it.
	VolatileCallback
	// AggregateCallback runs Func.Aggregate. Its arguments come as the fields of
	// one STRUCT, and it gives NULL for no rows.
	AggregateCallback
	// SetCallback runs Func.Set and returns the LIST of the values of one Output.
	SetCallback
)

var layoutNames = [...]string{
	types.LayoutBytes: "bytes", types.LayoutText: "text", types.LayoutBool: "bool",
	types.LayoutInt16: "int16", types.LayoutInt32: "int32", types.LayoutInt64: "int64",
	types.LayoutFloat32: "float32", types.LayoutFloat64: "float64",
	types.LayoutDecimal64: "decimal64", types.LayoutDecimal128: "decimal128",
	types.LayoutDate: "date", types.LayoutTime: "time", types.LayoutTimestamp: "timestamp",
	types.LayoutInterval: "interval",
}

// Function names the engine's function of this kind that returns the layout.
func (k CallbackKind) Function(result types.Layout) string {
	return [...]string{"call_", "volatile_", "aggregate_", "set_"}[k] + layoutNames[result]
}

// Callback is one place in a statement where the engine calls Go.
type Callback struct {
	Kind CallbackKind
	// Params stand for the arguments that follow the site.
	Params []*plan.Column
	// Result is the type of the value, or of a list's elements.
	Result types.Type
	// Expr is set for the scalar kinds.
	Expr plan.Expr
	// Func is set for the others. Its Call has the types of Params and Result.
	Func *functions.Func
	// Output picks a column of Func.Set's rows.
	Output int
}

var engineTypes = [...]string{
	types.LayoutBytes: "BLOB", types.LayoutText: "VARCHAR", types.LayoutBool: "BOOLEAN",
	types.LayoutInt16: "SMALLINT", types.LayoutInt32: "INTEGER", types.LayoutInt64: "BIGINT",
	types.LayoutFloat32: "FLOAT", types.LayoutFloat64: "DOUBLE",
	types.LayoutDate: "DATE", types.LayoutTime: "TIME", types.LayoutTimestamp: "TIMESTAMP",
	types.LayoutInterval: "INTERVAL",
}

// EngineType names the engine's type for t. A decimal has the greatest precision of its layout.
func EngineType(t types.Type) string {
	switch layout := t.Layout(); layout {
	case types.LayoutDecimal64:
		return fmt.Sprintf("DECIMAL(%d,%d)", types.MaxDecimal64Precision, t.Digits.Scale)
	case types.LayoutDecimal128:
		return fmt.Sprintf("DECIMAL(%d,%d)", types.MaxNarrowPrecision, t.Digits.Scale)
	default:
		return engineTypes[layout]
	}
}
