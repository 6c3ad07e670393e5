package federate

import (
	"errors"
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// runGuardedSubqueries runs, each by itself, the uncorrelated subqueries that can
// fail and that a guard may keep every row from. In `CASE WHEN n > 0 THEN (SELECT 1 / x FROM t) END`
// a failure must wait for a row with n > 0, where a fragment's would end the statement at once.
func (x *execution) runGuardedSubqueries() (err error) {
	replaceGuarded := func(e plan.Expr) plan.Expr {
		return plan.Transform(e, func(e plan.Expr) plan.Expr {
			sub, ok := e.(*plan.Subquery)
			if !ok || err != nil || sub.Kind == plan.SubqueryAny || !plan.NodeCanFail(sub.Relation.Node) || !isClosed(sub.Relation.Node) {
				return e
			}
			e, err = x.outcomeOf(sub)
			return e
		})
	}
	before := x.remaining.Node
	x.remaining.Node = plan.BottomUp(before, func(n plan.Node) plan.Node {
		return plan.ReplaceExprs(n, func(e plan.Expr) plan.Expr { return mapGuarded(e, replaceGuarded) })
	})
	if err != nil || x.remaining.Node == before {
		return err
	}
	return x.simplify()
}

// mapGuarded replaces the operands that are evaluated only if earlier ones leave it open.
func mapGuarded(e plan.Expr, f func(plan.Expr) plan.Expr) plan.Expr {
	if !plan.HasSubquery(e) {
		return e
	}
	first := true
	guards := plan.Is[*plan.Case](e) || plan.Is[*plan.Coalesce](e) || plan.Is[*plan.Or](e)
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr {
		defer func() { first = false }()
		if guards && !first {
			return f(operand)
		}
		return mapGuarded(operand, f)
	})
}

// outcomeOf runs a subquery under the statement's snapshots.
func (x *execution) outcomeOf(sub *plan.Subquery) (plan.Expr, error) {
	options := x.options
	options.Snapshots = x.snapshots
	nested := &Statement{executor: x.executor, options: options, relation: firstTwoRows(sub)}
	stream, err := nested.Run(x.ctx)
	if err != nil {
		return subqueryValue(sub, nil, err)
	}
	rows, err := batch.Collect(stream)
	return subqueryValue(sub, rows, errors.Join(err, stream.Close()))
}

// firstTwoRows are all that it takes to know a subquery's value, or that it fails.
func firstTwoRows(sub *plan.Subquery) plan.Relation {
	if plan.AtMostOneRow(sub.Relation.Node) {
		return sub.Relation
	}
	return sub.Relation.Over(plan.NewLimit(sub.Relation.Node, 2))
}

// subqueryValue returns the constant that a subquery gave, or an expression that
// raises its error for the first row that asks.
func subqueryValue(sub *plan.Subquery, rows [][]types.Value, err error) (plan.Expr, error) {
	if err == nil && len(rows) > 1 && sub.Kind == plan.SubqueryScalar {
		err = functions.ErrSeveralRows
	}
	switch {
	case isDataError(err):
		return &plan.Call{Func: functions.Raising(err), Type: sub.Type}, nil
	case err != nil:
		return sub, err
	case sub.Kind == plan.SubqueryExists:
		return &plan.Const{Value: types.NewBool(len(rows) > 0), Type: sub.Type}, nil
	}
	return &plan.Const{Value: append(slices.Concat(rows...), types.Null)[0], Type: sub.Type}, nil
}
