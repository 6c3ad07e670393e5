package window

import (
	"math"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// isPlainBound reports whether a bound has no offset, or a constant one that is finite and not negative.
func isPlainBound(c plan.WindowCall, b plan.FrameBound) bool {
	if b.Offset == nil {
		return true
	}
	offset, ok := b.Offset.(*plan.Const)
	if !ok || offset.Value.IsNull() || c.Frame.Unit == plan.FrameRange && !plan.IsCopyable(c.OrderBy[0].Expr) {
		return false
	}
	switch v := offset.Value; offset.Type.OID {
	case types.Float8:
		return v.Float() >= 0 && !math.IsInf(v.Float(), 1)
	case types.Numeric:
		return v.Numeric().IsFinite() && v.Numeric().Sign() >= 0
	case types.Interval:
		// PostgreSQL ignores the days of a distance between times.
		s := v.Span()
		return s.Months >= 0 && s.Days >= 0 && s.Micros >= 0 && (c.OrderBy[0].Expr.ResultType().OID != types.Time || s.Months == 0 && s.Days == 0)
	default:
		return v.Int() >= 0
	}
}

// reach finds how far the key of a row's frame goes.
type reach struct {
	// key and offset are places among the operands.
	key, offset int
	typ         types.Type
	shift       func(key, offset types.Value) (types.Value, error)
}

func (p *Program) reach(b plan.FrameBound) *reach {
	key, offset := roomy(p.order[0].Expr), roomy(b.Offset)
	symbol, typ := "+", key.ResultType().OID.Type()
	if (b.Kind == plan.Preceding) != p.order[0].Desc {
		symbol = "-"
	}
	site := &functions.Call{Env: p.env, Args: []types.Type{typ, offset.ResultType()}, Result: typ}
	operator, args := functions.Lookup(symbol, typ.OID, offset.ResultType().OID), make([]types.Value, 2)
	return &reach{p.add(key), p.add(offset), typ, func(key, offset types.Value) (types.Value, error) {
		args[0], args[1] = key, offset
		return operator.Scalar(site, args)
	}}
}

// roomy returns e in a type whose sums neither overflow nor wrap around.
func roomy(e plan.Expr) plan.Expr {
	switch e.ResultType().OID {
	case types.Int2, types.Int4, types.Int8:
		return &plan.Cast{Arg: e, Type: functions.AsNumeric(e.ResultType())}
	case types.Float4:
		return plan.Widened(e, types.Float8)
	case types.Date:
		return plan.Widened(e, types.Timestamp)
	case types.Time:
		return plan.Widened(e, types.Interval)
	}
	return e
}

func (w *Partition) reachingEdge(b bound) func() (int, error) {
	r, order, read, edge := b.reach, w.order[0], w.newReader(), 0
	isBefore := func(key, limit types.Value) bool {
		switch {
		case key.IsNull():
			return order.NullsFirst
		case order.Desc:
			return types.Compare(r.typ, limit, key) < b.past
		}
		return types.Compare(r.typ, key, limit) < b.past
	}
	return func() (int, error) {
		row := w.current(w.row)
		if row[r.key].IsNull() {
			return w.peersOfRow().edge(b), nil
		}
		limit, err := r.shift(row[r.key], row[r.offset])
		for err == nil && edge < w.rows && isBefore(read(edge)[r.key], limit) {
			edge++
		}
		return edge, err
	}
}
