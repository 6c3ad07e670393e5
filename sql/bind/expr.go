package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// operand is a bound expression with its syntax, which errors point at. The node may be nil.
type operand struct {
	expr plan.Expr
	node *pg.Node
}

func (o operand) typ() types.Type { return o.expr.ResultType() }
func (o operand) at() int32       { return start(o.node) }
func (o operand) isUnknown() bool { return o.typ().OID == types.Unknown }

func exprsOf(operands []operand) []plan.Expr {
	return plan.Map(operands, func(o operand) plan.Expr { return o.expr })
}

func (b *binder) expr(n *pg.Node) (operand, error) {
	e, err := b.lower(n)
	return operand{e, n}, err
}

// exprIn binds an expression under the rules of a clause.
func (b *binder) exprIn(c clause, n *pg.Node) (operand, error) {
	defer b.switchClause(c)()
	return b.expr(n)
}

// switchClause puts a clause's rules in force, and returns the function that restores the earlier ones.
func (b *binder) switchClause(c clause) (restore func()) {
	l, earlier := b.level, b.level.clause
	l.clause = c
	return func() { l.clause = earlier }
}

// pair binds two operands, left first.
func (b *binder) pair(l, r *pg.Node) (left, right operand, err error) {
	if left, err = b.expr(l); err == nil {
		right, err = b.expr(r)
	}
	return left, right, err
}

// exprsWithStars binds a list in which name.* stands for several values.
func (b *binder) exprsWithStars(list []*pg.Node) ([]operand, error) {
	operands := make([]operand, 0, len(list))
	for _, n := range list {
		columns, isStar, err := b.star(n)
		if !isStar {
			var o operand
			o, err = b.expr(n)
			operands = append(operands, o)
		}
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			operands = append(operands, operand{c.expr, n})
		}
	}
	return operands, nil
}

func (b *binder) lower(node *pg.Node) (plan.Expr, error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		c, err := b.columnRef(n.ColumnRef)
		return c.expr, err
	case *pg.Node_AConst:
		return b.literal(n.AConst)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_AExpr:
		return b.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.logic(n.BoolExpr)
	case *pg.Node_FuncCall:
		return b.call(n.FuncCall)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_SubLink:
		return b.subLink(n.SubLink)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr)
	case *pg.Node_NullTest:
		return b.nullTest(n.NullTest)
	}
	return b.lowerRare(node)
}

func (b *binder) lowerRare(node *pg.Node) (plan.Expr, error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_MinMaxExpr:
		return b.minMax(n.MinMaxExpr)
	case *pg.Node_AArrayExpr:
		return b.array(n.AArrayExpr, nil)
	case *pg.Node_RowExpr:
		return b.row(n.RowExpr)
	case *pg.Node_AIndirection:
		o, err := b.indirection(n.AIndirection.Arg, n.AIndirection.Indirection)
		return o.expr, err
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		return b.groupingFunc(n.GroupingFunc)
	case *pg.Node_SetToDefault:
		return nil, b.errorAt(n.SetToDefault.Location, pgerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	return nil, b.unsupported(start(node), "%s", construct(node))
}

// operation binds the forms that the grammar gives an operator's name.
func (b *binder) operation(e *pg.A_Expr) (plan.Expr, error) {
	symbol, err := b.operatorSymbol(e.Name, e.Location)
	if err != nil {
		return nil, err
	}
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(e, symbol)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(e, symbol)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctness(e)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(e)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(e)
	default:
		return b.plainOperation(e, symbol)
	}
}

func (b *binder) operatorSymbol(name []*pg.Node, at int32) (string, error) {
	symbol, ok := builtinName(name)
	if !ok {
		return "", b.errorAt(at, pgerr.UndefinedFunction, "operator does not exist: %s", strings.Join(words(name), "."))
	}
	return symbol, nil
}

func (b *binder) plainOperation(e *pg.A_Expr, symbol string) (plan.Expr, error) {
	if e.Lexpr == nil {
		arg, err := b.expr(e.Rexpr)
		if err != nil {
			return nil, err
		}
		return b.applyOperator(symbol, []operand{arg}, e.Location)
	}
	if link := e.Rexpr.GetSubLink(); e.Lexpr.GetRowExpr() != nil && link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.rowWithSubquery(symbol, e.Lexpr, link, e.Location)
	}
	mark := len(b.uses)
	left, right, err := b.pair(e.Lexpr, e.Rexpr)
	if err != nil {
		return nil, err
	}
	if err := b.checkCaseFolding(symbol, mark); err != nil {
		return nil, err
	}
	return b.operator(symbol, left, right, e.Location)
}

func (b *binder) logic(e *pg.BoolExpr) (plan.Expr, error) {
	name := strings.TrimSuffix(e.Boolop.String(), "_EXPR")
	args, err := each(e.Args, func(n *pg.Node) (plan.Expr, error) { return b.boolean(n, name) })
	switch {
	case err != nil:
		return nil, err
	case e.Boolop == pg.BoolExprType_AND_EXPR:
		return &plan.And{Args: args}, nil
	case e.Boolop == pg.BoolExprType_OR_EXPR:
		return &plan.Or{Args: args}, nil
	}
	return &plan.Not{Arg: args[0]}, nil
}

// boolean binds an argument of the named construct.
func (b *binder) boolean(n *pg.Node, construct string) (plan.Expr, error) {
	o, err := b.expr(n)
	if err != nil {
		return nil, err
	}
	return b.toBoolean(o, construct)
}

func negatedIf(negate bool, e plan.Expr) plan.Expr {
	if negate {
		return &plan.Not{Arg: e}
	}
	return e
}

func (b *binder) booleanTest(test *pg.BooleanTest) (plan.Expr, error) {
	name := strings.ReplaceAll(test.Booltesttype.String(), "_", " ")
	arg, err := b.boolean(test.Arg, name)
	if err != nil {
		return nil, err
	}
	var holds plan.Expr = &plan.IsNull{Arg: arg}
	if !strings.HasSuffix(name, "UNKNOWN") {
		holds = &plan.Coalesce{Args: []plan.Expr{negatedIf(strings.HasSuffix(name, "FALSE"), arg), plan.False}, Type: boolean}
	}
	return negatedIf(strings.HasPrefix(name, "IS NOT"), holds), nil
}

// nullTest binds IS [NOT] NULL. Of a row it asks whether every field is NULL, or none.
func (b *binder) nullTest(test *pg.NullTest) (plan.Expr, error) {
	arg, err := b.expr(test.Arg)
	if err != nil {
		return nil, err
	}
	values := []plan.Expr{arg.expr}
	if arg.typ().OID == types.Record {
		columns, err := b.recordColumns(arg)
		if err != nil {
			return nil, err
		}
		values = plan.Map(columns, func(c column) plan.Expr { return c.expr })
	}
	negate := test.Nulltesttype == pg.NullTestType_IS_NOT_NULL
	return plan.AllOf(plan.Map(values, func(e plan.Expr) plan.Expr { return negatedIf(negate, &plan.IsNull{Arg: e}) })...), nil
}

// settled binds an expression that takes no type from its place.
func (b *binder) settled(n *pg.Node) (plan.Expr, error) {
	o, err := b.expr(n)
	if err != nil {
		return nil, err
	}
	return b.settle(o)
}
