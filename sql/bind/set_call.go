package bind

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
)

// isSetCall reports whether e calls a set-returning function. Such a call stays
// within its expression until expandSets moves it to an Expand.
func isSetCall(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Func.ReturnsSet
}

func containsSetCall(e plan.Expr) bool { return plan.Any(e, isSetCall) }

func (s *selection) expandTargets() {
	exprs := plan.Map(s.targets, func(t *target) plan.Expr { return t.expr })
	s.node = expandSets(s.node, exprs)
	for i, t := range s.targets {
		t.expr = exprs[i]
	}
}

// expandSets moves the set-returning calls out of exprs, which it changes in
// place. Calls that are nested equally deep advance together.
func expandSets(input plan.Node, exprs []plan.Expr) plan.Node {
	for {
		x := expander{node: &plan.Expand{Input: input}}
		for i, e := range exprs {
			exprs[i] = x.takeInnermost(e)
		}
		if len(x.calls) == 0 {
			return input
		}
		input = x.node
	}
}

type expander struct {
	node *plan.Expand
	// calls are those that node makes, and values what stands for each.
	calls, values []plan.Expr
}

func (x *expander) takeInnermost(e plan.Expr) plan.Expr {
	call, ok := e.(*plan.Call)
	if !ok || !call.Func.ReturnsSet || slices.ContainsFunc(call.Args, containsSetCall) {
		return fieldInPlace(plan.MapOperands(e, x.takeInnermost))
	}
	if i := slices.Index(x.calls, e); i >= 0 {
		return x.values[i]
	}
	if i := plan.IndexOf(x.calls, e); i >= 0 && !plan.IsVolatile(e) {
		return x.values[i]
	}
	set := newSetCall(call, outputsOf(call), call.Func.Name)
	var value plan.Expr = set.Cols[0]
	if len(set.Cols) > 1 {
		value = newRow(columnsOf(set.Cols))
	}
	x.node.Calls = append(x.node.Calls, set)
	x.calls, x.values = append(x.calls, e), append(x.values, value)
	return value
}

// fieldInPlace turns a field of a call's row into the call's column.
func fieldInPlace(e plan.Expr) plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Func == functions.Field {
		if number, ok := call.Args[1].(*plan.Const); ok && rowColumns(call.Args[0]) != nil {
			return rowColumns(call.Args[0])[number.Value.Int()-1].expr
		}
	}
	return e
}

// newSetCall gives a call a column for each output, or one of that name if it has none.
func newSetCall(call *plan.Call, outputs []field, name string) plan.SetCall {
	if outputs == nil {
		outputs = []field{{Name: name, Type: call.Type}}
	}
	cols := plan.Map(outputs, func(f field) *plan.Column { return &plan.Column{Name: f.Name, Type: f.Type} })
	return plan.SetCall{Cols: cols, Func: call.Func, Args: call.Args}
}
