package rewrite

import (
	"time"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// unwrapCast compares a column with a constant in the column's own type, so that
// a source can use its index and need not know the time zone:
// `day::timestamp < '2024-03-01 12:00'` becomes `day <= '2024-03-01'`.
//
// The cast must keep order and tell all values apart. Then the constant, cast
// back, is either itself or its nearest neighbour among the column's values.
func (s simplifier) unwrapCast(c *plan.Compare) plan.Expr {
	cast, isCast := c.Left.(*plan.Cast)
	constant, isConst := c.Right.(*plan.Const)
	if !isCast || !isConst || constant.Value.IsNull() || !s.isStrictlyMonotonic(cast) {
		return c
	}
	nearest, err := s.convert(constant, cast.Arg.ResultType().OID)
	if err != nil {
		return c
	}
	back, err := s.convert(nearest, cast.Type.OID)
	if err != nil {
		return c
	}
	op := c.Op
	if order := types.Compare(cast.Type, back.Value, constant.Value); order != 0 {
		if !op.IsOrdering() {
			return c
		}
		op = againstNeighbour(op, order < 0)
	}
	return s.unwrapCast(&plan.Compare{Op: op, Left: cast.Arg, Right: nearest})
}

func againstNeighbour(op plan.CompareOp, neighbourIsLower bool) plan.CompareOp {
	wantsLower := op == plan.Lt || op == plan.Le
	switch {
	case wantsLower && neighbourIsLower:
		return plan.Le
	case wantsLower:
		return plan.Lt
	case neighbourIsLower:
		return plan.Gt
	}
	return plan.Ge
}

func (s simplifier) isStrictlyMonotonic(cast *plan.Cast) bool {
	from, to := cast.Arg.ResultType(), cast.Type
	switch {
	case to.Mod != types.NoMod:
		return false
	case from.OID == types.Date:
		return to.OID == types.Timestamp || to.OID == types.Timestamptz
	case from.OID == types.Timestamp:
		// Elsewhere the clocks go back, and two local times can be one instant.
		return to.OID == types.Timestamptz && s.env.Format.Zone.String() == time.UTC.String()
	}
	return plan.Family(from) == types.Int8 && plan.IsWidening(cast)
}

func (s simplifier) convert(c *plan.Const, to types.OID) (*plan.Const, error) {
	value, err := plan.Evaluate(&plan.Cast{Arg: c, Type: to.Type()}, s.env)
	return &plan.Const{Value: value, Type: to.Type()}, err
}
