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

func countOf() (*functions.Func, *plan.Column) {
	count := plan.Keep(functions.Overloads("count"), func(f *functions.Func) bool { return len(f.Args) == 1 })[0]
	return count, &plan.Column{Name: "count", Type: types.Int8.Type()}
}

func castTo(e plan.Expr, to types.OID) plan.Expr {
	if to == types.Numeric && e.ResultType().OID != to {
		return &plan.Cast{Arg: e, Type: functions.AsNumeric(e.ResultType())}
	}
	return plan.Widened(e, to)
}

func orElse(count plan.Expr, absent int64) plan.Expr {
	t := count.ResultType()
	return &plan.Coalesce{Args: []plan.Expr{count, &plan.Const{Value: types.NewInt(absent), Type: t}}, Type: t}
}
