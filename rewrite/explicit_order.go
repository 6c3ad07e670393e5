package rewrite

import (
	"slices"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// makeOrderExplicit moves each ORDER BY to what observes it: the result, a
// LIMIT, an aggregate such as string_agg, or row_number() OVER (). PostgreSQL
// carries a subquery's order outwards by accident of its executor; other
// engines do not. A sort that nothing observes is dropped.
func makeOrderExplicit(n plan.Node) plan.Node { return liftOrder(n).sorted() }

// ordered is a node and the order that its rows should be seen in.
type ordered struct {
	node plan.Node
	// keys are columns of node.
	keys []plan.SortKey
	// delivered is set if node gives its rows in that order already.
	delivered bool
}

func (o ordered) sorted() plan.Node {
	if o.delivered {
		return o.node
	}
	return plan.Sorted(o.node, o.keys)
}

func withoutOrder(n plan.Node) plan.Node { return liftOrder(n).node }

func liftOrder(n plan.Node) ordered {
	n = plan.MapSubqueries(n, func(s *plan.Subquery) plan.Relation {
		return s.Relation.Over(withoutOrder(s.Relation.Node))
	})
	switch n := n.(type) {
	case *plan.Sort:
		return orderByColumns(withoutOrder(n.Input), n.Keys)
	case *plan.Project:
		in := liftOrder(n.Input)
		items := plan.Passing(n.Items, in.node, plan.References(plan.KeyExprs(in.keys)...))
		return ordered{&plan.Project{Input: in.node, Items: items}, in.keys, in.delivered && len(plan.Subqueries(n)) == 0}
	case *plan.Filter:
		in := liftOrder(n.Input)
		return ordered{node: &plan.Filter{Input: in.node, Cond: n.Cond}, keys: in.keys}
	case *plan.Limit:
		in := liftOrder(n.Input)
		return ordered{n.WithInputs([]plan.Node{plan.Sorted(in.node, in.keys)}), in.keys, true}
	case *plan.With:
		body := liftOrder(n.Body)
		body.node = n.WithInputs([]plan.Node{withoutOrder(n.Def.Node), body.node})
		return body
	case *plan.Expand:
		return orderExpansion(n, liftOrder(n.Input))
	case *plan.Aggregate:
		return ordered{node: orderAggregates(n, liftOrder(n.Input))}
	case *plan.Window:
		return orderWindow(n, liftOrder(n.Input))
	case *plan.SetOp:
		if n.Kind == plan.UnionAll {
			return ordered{node: plan.MapInputs(n, makeOrderExplicit)}
		}
	}
	return ordered{node: plan.MapInputs(n, withoutOrder)}
}

// orderByColumns computes the keys once, so that they can be sorted by in several places.
func orderByColumns(input plan.Node, keys []plan.SortKey) ordered {
	own := plan.SetOf(input.Columns())
	var items []plan.Assignment
	keys = plan.Keep(keys, func(k plan.SortKey) bool {
		return !plan.IsCopyable(k.Expr) || own.HasAny(plan.References(k.Expr))
	})
	keys = plan.MapKeys(keys, func(e plan.Expr) plan.Expr {
		item := plan.Assign("sort_key", e)
		items = append(items, item)
		return item.Col
	})
	return ordered{node: plan.Extend(input, items...), keys: keys}
}

func orderExpansion(n *plan.Expand, in ordered) ordered {
	expand := &plan.Expand{Input: in.node, Calls: n.Calls, Ordinality: n.Ordinality}
	if len(in.keys) == 0 {
		return ordered{node: expand}
	}
	// Without the row's number, the expansions of tied rows would interleave.
	numbered, number := numberRows(in)
	expand.Input = numbered
	if expand.Ordinality == nil {
		expand.Ordinality = &plan.Column{Name: "ordinality", Type: types.Int8.Type()}
	}
	return ordered{node: expand, keys: []plan.SortKey{{Expr: number}, {Expr: expand.Ordinality}}}
}

func numberRows(in ordered) (plan.Node, *plan.Column) {
	number := &plan.Column{Name: "row_number", Type: types.Int8.Type()}
	call := plan.WindowCall{Col: number, Func: rowNumber(), OrderBy: in.keys, Frame: plan.DefaultFrame}
	return &plan.Window{Input: in.node, Calls: []plan.WindowCall{call}}, number
}

var (
	orderedAggregates = []string{"array_agg", "string_agg", "json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg"}
	// These window functions ignore frames and peers, so an order changes nothing else.
	positionalWindows = []string{"row_number", "lag", "lead", "ntile"}
)

func orderAggregates(n *plan.Aggregate, in ordered) plan.Node {
	aggregate := *n
	aggregate.Input = in.node
	aggregate.Calls = plan.Map(n.Calls, func(call plan.AggregateCall) plan.AggregateCall {
		if len(call.OrderBy) == 0 && !call.Distinct && slices.Contains(orderedAggregates, call.Func.Name) {
			call.OrderBy = in.keys
		}
		return call
	})
	return &aggregate
}

func orderWindow(n *plan.Window, in ordered) ordered {
	isPlain := func(call plan.WindowCall) bool { return len(call.OrderBy) == 0 && len(call.Partition) == 0 }
	if len(in.keys) == 0 || !plan.All(n.Calls, isPlain) {
		return ordered{node: &plan.Window{Input: in.node, Calls: n.Calls}}
	}
	numbered, number := numberRows(in)
	keys := []plan.SortKey{{Expr: number}}
	calls := plan.Map(n.Calls, func(call plan.WindowCall) plan.WindowCall {
		if call.Frame.Unit == plan.FrameRows || slices.Contains(positionalWindows, call.Func.Name) {
			call.OrderBy = keys
		}
		return call
	})
	return ordered{node: &plan.Window{Input: numbered, Calls: calls}, keys: keys}
}
