package plan

import (
	"slices"

	"fedproxy/sql/types"
)

// Classes groups columns that conjuncts make equal. The zero value has none.
type Classes struct {
	of map[*Column]*[]*Column
}

// ColumnEquality returns the columns that e equates, if a value of one is also a value of the other's class.
func ColumnEquality(e Expr) (a, b *Column, ok bool) {
	eq, ok := e.(*Compare)
	if !ok || eq.Op != Eq {
		return nil, nil, false
	}
	a, b = PlainColumn(eq.Left), PlainColumn(eq.Right)
	return a, b, a != nil && b != nil && a != b && Family(a.Type) == Family(b.Type)
}

// Family returns the widest type whose Values include those of t unchanged.
func Family(t types.Type) types.OID {
	switch t.OID {
	case types.Int2, types.Int4:
		return types.Int8
	case types.Varchar:
		return types.Text
	}
	return t.OID
}

// Widened returns e as the given type of its Family.
func Widened(e Expr, to types.OID) Expr {
	if e.ResultType().OID == to {
		return e
	}
	return &Cast{Arg: e, Type: to.Type()}
}

// Equate compares two columns of one class.
func Equate(a, b *Column) Expr {
	common := a.Type.OID
	if common != b.Type.OID || common == types.Varchar {
		common = Family(a.Type)
	}
	return &Compare{Eq, Widened(a, common), Widened(b, common)}
}

// Learn takes in e if it is a ColumnEquality, and reports whether it was.
func (c *Classes) Learn(e Expr) bool {
	a, b, ok := ColumnEquality(e)
	if !ok {
		return false
	}
	if c.of == nil {
		c.of = map[*Column]*[]*Column{}
	}
	if !slices.Contains(c.Of(a), b) {
		merged := slices.Concat(c.Of(a), c.Of(b))
		for _, member := range merged {
			c.of[member] = &merged
		}
	}
	return true
}

// Of returns the columns equal to col, itself included. A class has one order for all its members.
func (c *Classes) Of(col *Column) []*Column {
	if class := c.of[col]; class != nil {
		return *class
	}
	return []*Column{col}
}

// EqualMeansSame reports whether one of a column's values can stand for all
// that equal it. Not so for 2.5 and 2.50, 0 and -0, or '1 day' and '24 hours'.
func EqualMeansSame(col *Column) bool {
	switch t := col.Type; t.OID {
	case types.Float4, types.Float8, types.Interval, types.JSON:
		return false
	case types.Bpchar:
		return t.Mod != types.NoMod
	default:
		return !t.NeedsKey() || t.IsEnum()
	}
}
