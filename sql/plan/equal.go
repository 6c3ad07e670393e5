package plan

import "slices"

// Equal reports whether two expressions are the same tree; either may be nil.
// Subqueries are equal only to themselves.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	return a != nil && b != nil && sameHead(a, b) && slices.EqualFunc(a.Operands(), b.Operands(), Equal)
}

// IndexOf returns the place of the first expression Equal to e, or -1.
func IndexOf(exprs []Expr, e Expr) int {
	return slices.IndexFunc(exprs, func(other Expr) bool { return Equal(other, e) })
}

// EqualKeys reports whether two sort orders are the same.
func EqualKeys(a, b []SortKey) bool {
	return slices.EqualFunc(a, b, func(a, b SortKey) bool {
		return a.Desc == b.Desc && a.NullsFirst == b.NullsFirst && Equal(a.Expr, b.Expr)
	})
}

// ComputesSameAs reports whether two calls over one input give the same value.
func (c AggregateCall) ComputesSameAs(other AggregateCall) bool {
	return c.Func == other.Func && c.Distinct == other.Distinct && c.WithinGroup == other.WithinGroup &&
		slices.EqualFunc(c.Args, other.Args, Equal) && Equal(c.Filter, other.Filter) &&
		EqualKeys(c.OrderBy, other.OrderBy)
}

func sameHead(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		return alike(b, func(b *Const) bool { return *a == *b })
	case *Param:
		return alike(b, func(b *Param) bool { return a.Number == b.Number })
	case *Call:
		return alike(b, func(b *Call) bool { return a.Func == b.Func && a.Type == b.Type })
	case *Cast:
		return alike(b, func(b *Cast) bool { return a.Type == b.Type && (a.Explicit == b.Explicit || a.Type.Mod < 0) })
	case *Compare:
		return alike(b, func(b *Compare) bool { return a.Op == b.Op })
	case *In:
		return alike(b, func(b *In) bool { return slices.Equal(a.Values, b.Values) })
	case *Quantified:
		return alike(b, func(b *Quantified) bool { return a.Op == b.Op && a.Func == b.Func && a.All == b.All })
	case *InKeys:
		return alike(b, func(b *InKeys) bool { return a.Keys == b.Keys })
	case *And:
		return Is[*And](b)
	case *Or:
		return Is[*Or](b)
	case *Not:
		return Is[*Not](b)
	case *IsNull:
		return Is[*IsNull](b)
	case *Case:
		return Is[*Case](b) && a.Type == b.ResultType()
	case *Coalesce:
		return Is[*Coalesce](b) && a.Type == b.ResultType()
	}
	return false
}

// Is reports whether e is of the kind T.
func Is[T Expr](e Expr) bool {
	_, ok := e.(T)
	return ok
}

func alike[T Expr](e Expr, test func(T) bool) bool {
	typed, ok := e.(T)
	return ok && test(typed)
}
