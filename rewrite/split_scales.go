package rewrite

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// splitScales sums each scale of a CASE or COALESCE by itself, which keeps the rows
// on the narrow path and lets MySQL sum them:
//
//	sum(CASE WHEN paid THEN price ELSE 0 END)
//	coalesce(a + b, a, b) of a = sum(CASE WHEN paid THEN price END), b = sum(CASE WHEN paid THEN NULL ELSE 0 END)
//
// Giving the 0 two decimals would not do: with nothing paid the sum is 0, not 0.00.
func splitScales(n plan.Node) plan.Node {
	original, ok := n.(*plan.Aggregate)
	if !ok {
		return n
	}
	aggregate := *original
	aggregate.Calls = nil
	var totals []plan.Assignment
	for _, call := range original.Calls {
		parts := partsByScale(call)
		if len(parts) != 2 {
			aggregate.Calls = append(aggregate.Calls, call)
			continue
		}
		sums := plan.Map(parts, func(part plan.Expr) plan.Expr {
			sum, col := sumOf(part.ResultType())
			aggregate.Calls = append(aggregate.Calls, plan.AggregateCall{Col: col, Func: sum, Args: []plan.Expr{part}, Filter: call.Filter})
			return col
		})
		both := &plan.Call{Func: functions.Lookup("+", types.Numeric, types.Numeric), Args: sums, Type: call.Col.Type}
		totals = append(totals, plan.Assignment{Col: call.Col, Expr: &plan.Coalesce{Args: []plan.Expr{both, sums[0], sums[1]}, Type: call.Col.Type}})
	}
	if len(totals) == 0 {
		return n
	}
	return plan.Extend(&aggregate, totals...)
}

// partsByScale returns a sum's argument once for each scale, with NULL in the branches of the others.
func partsByScale(call plan.AggregateCall) []plan.Expr {
	if call.Func.Name != "sum" || call.Distinct || !plan.IsCopyable(call.Args[0]) || call.Filter != nil && !plan.IsCopyable(call.Filter) {
		return nil
	}
	whens := branches(call.Args[0])
	var scales []types.Type
	for _, when := range whens {
		t := when.Then.ResultType()
		i := slices.IndexFunc(scales, func(other types.Type) bool { return other.Digits.Scale == t.Digits.Scale })
		switch {
		case plan.IsConst(when.Then, types.Null):
		case !t.IsNarrow():
			return nil
		case i < 0:
			scales = append(scales, types.Type{OID: types.Numeric, Mod: types.NoMod, Digits: t.Digits})
		default:
			scales[i].Digits.Precision = max(scales[i].Digits.Precision, t.Digits.Precision)
		}
	}
	return plan.Map(scales, func(t types.Type) plan.Expr {
		own := plan.Map(whens, func(when plan.When) plan.When {
			if then := when.Then.ResultType(); !then.IsNarrow() || then.Digits.Scale != t.Digits.Scale {
				when.Then = &plan.Const{Type: t}
			}
			return when
		})
		last := len(own) - 1
		return &plan.Case{Whens: own[:last], Else: own[last].Then, Type: t}
	})
}

// branches lists the outcomes of a CASE or COALESCE. The last is taken if no other is.
func branches(e plan.Expr) []plan.When {
	switch e := e.(type) {
	case *plan.Case:
		return append(slices.Clip(e.Whens), plan.When{Then: e.Else})
	case *plan.Coalesce:
		return plan.Map(e.Args, func(arg plan.Expr) plan.When {
			return plan.When{Cond: &plan.Not{Arg: &plan.IsNull{Arg: arg}}, Then: arg}
		})
	}
	return nil
}
