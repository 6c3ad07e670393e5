package rewrite

import (
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func rowNumber() *functions.Func { return functions.Lookup("row_number") }

// sumOf returns the sum over a type that has one, and a column for its result.
func sumOf(t types.Type) (*functions.Func, *plan.Column) {
	sum := functions.Lookup("sum", t.OID)
	result := sum.Result.Type()
	if sum.Result == types.Numeric {
		result = functions.NumericResult(sum, []types.Type{t}, types.Null)
	}
	return sum, &plan.Column{Name: "sum", Type: result}
}

// countOf returns count(*) for no arguments and count(x) for one, and a column for its result.
func countOf(args int) (*functions.Func, *plan.Column) {
	count := plan.Keep(functions.Overloads("count"), func(f *functions.Func) bool { return len(f.Args) == args })[0]
	return count, &plan.Column{Name: "count", Type: types.Int8.Type()}
}

func castTo(e plan.Expr, to types.OID) plan.Expr {
	if to == types.Numeric && e.ResultType().OID != to {
		return &plan.Cast{Arg: e, Type: functions.AsNumeric(e.ResultType())}
	}
	return plan.Widened(e, to)
}

func orElse(count plan.Expr, absent int64) plan.Expr {
	return &plan.Coalesce{Args: []plan.Expr{count, bigint(absent)}, Type: count.ResultType()}
}

func bigint(n int64) plan.Expr { return &plan.Const{Value: types.NewInt(n), Type: types.Int8.Type()} }
