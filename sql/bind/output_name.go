package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// outputName returns the name that PostgreSQL gives an expression without an alias.
func (b *binder) outputName(n *pg.Node) string {
	if name, _ := b.suggestName(n); name != "" {
		return name
	}
	return "?column?"
}

// suggestName returns a name, or "". A name that is not firm gives way to that of a cast or a CASE around it.
func (b *binder) suggestName(n *pg.Node) (name string, firm bool) {
	switch n := n.GetNode().(type) {
	case *pg.Node_AIndirection:
		if name = lastWord(n.AIndirection.Indirection); name == "" {
			return b.suggestName(n.AIndirection.Arg)
		}
		return name, true
	case *pg.Node_CollateClause:
		return b.suggestName(n.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return b.firmNameOr(n.TypeCast.Arg, lastWord(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return b.firmNameOr(n.CaseExpr.Defresult, "case")
	case *pg.Node_SubLink:
		name = b.subqueryName(n.SubLink)
		return name, name != ""
	}
	name = ownName(n)
	return name, name != ""
}

func (b *binder) firmNameOr(n *pg.Node, fallback string) (name string, firm bool) {
	if name, firm = b.suggestName(n); firm {
		return name, true
	}
	return fallback, false
}

func (b *binder) subqueryName(link *pg.SubLink) string {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	default:
		return b.scalarNames[link]
	}
}

func ownName(n *pg.Node) string {
	switch n := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return lastWord(n.ColumnRef.Fields)
	case *pg.Node_FuncCall:
		return lastWord(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	case *pg.Node_GroupingFunc:
		return "grouping"
	case *pg.Node_AArrayExpr:
		return "array"
	case *pg.Node_RowExpr:
		return "row"
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
	case *pg.Node_SqlvalueFunction:
		return valueFunctionName(n.SqlvalueFunction)
	}
	return ""
}

func valueFunctionName(f *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(f.Op.String(), "SVFOP_"), "_N"))
}

// lastWord returns the last name in a list that may also hold stars and subscripts, or "".
func lastWord(list []*pg.Node) string {
	for _, n := range slices.Backward(list) {
		if word := n.GetString_(); word != nil {
			return word.Sval
		}
	}
	return ""
}
