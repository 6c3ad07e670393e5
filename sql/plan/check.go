package plan

import (
	"fmt"
	"maps"
	"slices"

	"fedproxy/sql/types"
)

// Check verifies what always holds of a plan without outer references.
func Check(n Node) error {
	c := checker{defined: ColumnSet{}}
	c.node(n, nil)
	return c.err
}

type checker struct {
	defined ColumnSet
	err     error
}

func (c *checker) require(holds bool, n Node, format string, args ...any) {
	if !holds && c.err == nil {
		c.err = fmt.Errorf("invalid plan: %T: %s", n, fmt.Sprintf(format, args...))
	}
}

func (c *checker) node(n Node, outer ColumnSet) {
	visible := ColumnSet{}
	maps.Copy(visible, outer)
	for _, input := range n.Inputs() {
		if join, ok := n.(*Join); ok && join.Lateral {
			c.node(input, visible)
		} else {
			c.node(input, outer)
		}
		visible.Add(input.Columns()...)
	}
	for _, e := range Exprs(n) {
		Visit(e, func(e Expr) { c.expr(n, e, visible) })
	}
	for _, r := range InputRelations(n) {
		c.relation(n, r)
	}
	for _, col := range Defined(n) {
		c.require(!c.defined[col], n, "column %q is defined twice", col.Name)
		c.defined.Add(col)
	}
	switch n := n.(type) {
	case *Project:
		c.items(n, n.Input, n.Items)
	case *Aggregate:
		c.items(n, n.Input, n.Groups)
	case *SetOp:
		for _, b := range n.Branches {
			c.require(slices.EqualFunc(b.Cols, n.Cols, sameOID), n, "a branch has other types")
		}
	}
}

func sameOID(a, b *Column) bool { return a.Type.OID == b.Type.OID }

func (c *checker) items(n, input Node, items []Assignment) {
	available := SetOf(input.Columns())
	for _, item := range items {
		c.require(item.Computes() || available[item.Col], n, "column %q is passed on, but is not an input", item.Col.Name)
		c.require(item.Col.Type.OID == item.Expr.ResultType().OID, n, "column %q differs in type from its expression", item.Col.Name)
	}
}

func (c *checker) relation(n Node, r Relation) {
	c.require(SetOf(r.Node.Columns()).HasAll(r.Cols), n, "a relation lists a column that its node lacks")
}

func (c *checker) expr(n Node, e Expr, visible ColumnSet) {
	switch e := e.(type) {
	case *Column:
		c.require(visible[e], n, "column %q is not in scope", e.Name)
	case *Compare:
		c.require(e.Left.ResultType().OID == e.Right.ResultType().OID, n, "%s compares two types", e.Op)
	case *In:
		c.require(len(e.Values) > 0 && !slices.Contains(e.Values, types.Null), n, "an IN list is empty or holds NULL")
	case *Subquery:
		c.node(e.Relation.Node, visible)
		c.relation(n, e.Relation)
	}
}
