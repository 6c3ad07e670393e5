package rewrite

import "fedproxy/sql/plan"

// scalarSubqueriesToJoins turns a correlated scalar subquery into a left join
// with its aggregate for each key, or with the one row that a unique key finds.
// The aggregate can then run in its source, for just the keys that are needed.
func scalarSubqueriesToJoins(n plan.Node) plan.Node {
	if !plan.IsNode[*plan.Filter](n) && !plan.IsNode[*plan.Project](n) || len(plan.Subqueries(n)) == 0 {
		return n
	}
	input := n.Inputs()[0]
	n = n.MapExprs(func(e plan.Expr) plan.Expr {
		return plan.Transform(e, func(e plan.Expr) plan.Expr {
			sub, ok := e.(*plan.Subquery)
			if !ok || sub.Kind != plan.SubqueryScalar {
				return e
			}
			join, value := joinScalar(input, sub)
			if join == nil {
				return e
			}
			input = join
			return withType(value, sub.Type)
		})
	})
	return n.WithInputs([]plan.Node{input})
}

// joinScalar returns the join and the subquery's value over it, or nil.
func joinScalar(input plan.Node, sub *plan.Subquery) (plan.Node, plan.Expr) {
	outer := plan.SetOf(input.Columns())
	rows := sub.Relation.Node
	if !outer.HasAny(plan.FreeColumns(rows)) || plan.HasVolatile(rows) {
		return nil, nil
	}
	var value plan.Expr = sub.Relation.Cols[0]
	if project, ok := rows.(*plan.Project); ok {
		rows, value = project.Input, plan.Definitions(project.Items).Apply(value)
	}
	var right plan.Node
	var ties []plan.Expr
	var ok bool
	if total, isAggregate := rows.(*plan.Aggregate); isAggregate && len(total.Groups) == 0 && total.Sets == nil {
		right, ties, ok = groupByTies(total, outer)
		ok = ok && plan.All(total.Calls, func(c plan.AggregateCall) bool { return !c.WithinGroup })
		value = countsFromZero(total).Apply(value)
	} else {
		right, ties = hoistTies(rows, outer)
		ok = plan.MatchesAtMostOnce(right, plan.AllOf(ties...)) && plan.IsNullWith(value, plan.SetOf(right.Columns()))
	}
	// The join runs for every row, where the subquery may have stood behind a guard.
	if !ok || outer.HasAny(plan.FreeColumns(right)) || !plan.All(ties, isMovable) || plan.NodeCanFail(right) {
		return nil, nil
	}
	return &plan.Join{Kind: plan.LeftJoin, Left: input, Right: right, On: plan.AllOf(ties...)}, value
}

// countsFromZero gives counts their value for no rows. Other aggregates are then NULL, as the join makes them.
func countsFromZero(n *plan.Aggregate) plan.Substitution {
	counts := plan.Substitution{}
	for _, call := range n.Calls {
		if call.Func.Name == "count" || call.Func.Name == "regr_count" {
			counts[call.Col] = orElse(call.Col, 0)
		}
	}
	return counts
}
