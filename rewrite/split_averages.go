package rewrite

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// splitAverages computes avg as sum / count, which is how PostgreSQL does it.
// Every source and the engine can sum and count exactly; none averages as it does.
func splitAverages(n plan.Node) plan.Node {
	var quotients []plan.Assignment
	var split plan.Node
	switch n := n.(type) {
	case *plan.Aggregate:
		aggregate := *n
		aggregate.Calls = nil
		for _, call := range n.Calls {
			if !isSplittable(call.Func, call.Args, call.Filter) {
				aggregate.Calls = append(aggregate.Calls, call)
			}
		}
		for _, call := range plan.Keep(n.Calls, func(c plan.AggregateCall) bool { return isSplittable(c.Func, c.Args, c.Filter) }) {
			quotients = append(quotients, average(call.Col, call.Args[0], func(f *functions.Func, col *plan.Column, arg plan.Expr) *plan.Column {
				return withCall(&aggregate, plan.AggregateCall{Col: col, Func: f, Args: []plan.Expr{arg}, Distinct: call.Distinct, Filter: call.Filter})
			}))
		}
		split = &aggregate
	case *plan.Window:
		averages, others := plan.Partition(n.Calls, func(c plan.WindowCall) bool {
			return isSplittable(c.Func, c.Args, c.Filter) && plan.All(plan.Exprs(&plan.Window{Calls: []plan.WindowCall{c}}), plan.IsCopyable)
		})
		window := &plan.Window{Input: n.Input, Calls: others}
		for _, call := range averages {
			quotients = append(quotients, average(call.Col, call.Args[0], func(f *functions.Func, col *plan.Column, arg plan.Expr) *plan.Column {
				call.Col, call.Func, call.Args = col, f, []plan.Expr{arg}
				window.Calls = append(window.Calls, call)
				return col
			}))
		}
		split = window
	}
	if len(quotients) == 0 {
		return n
	}
	return plan.Extend(split, quotients...)
}

func isSplittable(f *functions.Func, args []plan.Expr, filter plan.Expr) bool {
	return f.Name == "avg" && f.Result != types.Interval && plan.IsCopyable(args[0]) && (filter == nil || plan.IsCopyable(filter))
}

// withCall returns the column of the call, adding the call unless n computes that already.
func withCall(n *plan.Aggregate, call plan.AggregateCall) *plan.Column {
	if i := slices.IndexFunc(n.Calls, call.ComputesSameAs); i >= 0 {
		return n.Calls[i].Col
	}
	n.Calls = append(n.Calls, call)
	return call.Col
}

// average defines col through the two calls that it has add make. Over no
// values the sum is NULL, so the count of zero never divides.
func average(col *plan.Column, arg plan.Expr, add func(*functions.Func, *plan.Column, plan.Expr) *plan.Column) plan.Assignment {
	result := col.Type.OID
	if result == types.Float8 {
		arg = castTo(arg, result)
	}
	sum, total := sumOf(arg.ResultType())
	count, number := countOf(1)
	operands := []plan.Expr{castTo(add(sum, total, arg), result), castTo(add(count, number, arg), result)}
	return plan.Assignment{Col: col, Expr: &plan.Call{Func: functions.Lookup("/", result, result), Args: operands, Type: col.Type}}
}
