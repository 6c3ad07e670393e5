package plan

import (
	"slices"

	"fedproxy/sql/functions"
)

// IsNullWith reports whether e is certainly NULL when all of the columns are.
func IsNullWith(e Expr, nulls ColumnSet) bool {
	isNull := func(operand Expr) bool { return IsNullWith(operand, nulls) }
	switch e := e.(type) {
	case *Column:
		return nulls[e]
	case *Const:
		return e.Value.IsNull()
	case *Call:
		return e.Func.Strict && e.Func.Kind != functions.KindSyntax && slices.ContainsFunc(e.Args, isNull)
	case *Compare:
		return e.Op.IsStrict() && (isNull(e.Left) || isNull(e.Right))
	case *Cast, *Not, *In:
		return isNull(e.Operands()[0])
	}
	return false
}

// Rejects reports whether cond cannot be true when all of the columns are NULL.
func Rejects(cond Expr, nulls ColumnSet) bool {
	switch cond := cond.(type) {
	case *And:
		return slices.ContainsFunc(cond.Args, func(e Expr) bool { return Rejects(e, nulls) })
	case *Or:
		return All(cond.Args, func(e Expr) bool { return Rejects(e, nulls) })
	case *Not:
		if test, ok := cond.Arg.(*IsNull); ok {
			return IsNullWith(test.Arg, nulls)
		}
	}
	return IsNullWith(cond, nulls)
}

// All reports whether every element passes the test.
func All[T any](all []T, test func(T) bool) bool {
	return !slices.ContainsFunc(all, func(v T) bool { return !test(v) })
}

// NeverNull reports whether e is known not to be NULL on any row of n.
func NeverNull(e Expr, n Node) bool {
	switch e := e.(type) {
	case *Const:
		return !e.Value.IsNull()
	case *IsNull:
		return true
	case *Coalesce:
		return slices.ContainsFunc(e.Args, func(arg Expr) bool { return NeverNull(arg, n) })
	}
	col := PlainColumn(e)
	return col != nil && columnNeverNull(col, n)
}

func columnNeverNull(col *Column, n Node) bool {
	switch n := n.(type) {
	case *Scan:
		i := slices.Index(n.Cols, col)
		return i >= 0 && n.Table.Columns[n.Ordinals[i]].NotNull
	case *Filter:
		return Rejects(n.Cond, ColumnSet{col: true}) || columnNeverNull(col, n.Input)
	case *Project:
		e := Definition(n.Items, col)
		return e != nil && NeverNull(e, n.Input)
	case *Aggregate:
		e := Definition(n.Groups, col)
		return e != nil && n.Sets == nil && NeverNull(e, n.Input)
	case *Join:
		return n.Kind != FullJoin && columnNeverNull(col, n.Left) || n.Kind == InnerJoin && columnNeverNull(col, n.Right)
	case *Sort, *Limit, *Window, *Expand:
		return columnNeverNull(col, n.Inputs()[0])
	}
	return false
}

// Definition returns the expression that the items give col, or nil.
func Definition(items []Assignment, col *Column) Expr {
	for _, item := range items {
		if item.Col == col {
			return item.Expr
		}
	}
	return nil
}
