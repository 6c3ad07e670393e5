package plan

// Clone returns a copy of r that defines columns and CTEs of its own, so that
// both can stand in one plan. References to outer columns stay.
func Clone(r Relation) Relation {
	c := cloner{columns: map[*Column]*Column{}, ctes: map[*CTE]*CTE{}}
	Walk(r.Node, func(n Node) {
		for _, col := range Defined(n) {
			c.columns[col] = &Column{col.Name, col.Type}
		}
		if cte := DefinedCTE(n); cte != nil {
			fresh := *cte
			c.ctes[cte] = &fresh
		}
	})
	return Relation{c.node(r.Node), c.cols(r.Cols)}
}

// DefinedCTE returns the CTE that n brings into scope, or nil.
func DefinedCTE(n Node) *CTE {
	switch n := n.(type) {
	case *With:
		return n.CTE
	case *Recursive:
		return n.CTE
	}
	return nil
}

type cloner struct {
	columns map[*Column]*Column
	ctes    map[*CTE]*CTE
}

func replaced[T comparable](replacements map[T]T, old T) T {
	if fresh, ok := replacements[old]; ok {
		return fresh
	}
	return old
}

func (c cloner) col(old *Column) *Column      { return replaced(c.columns, old) }
func (c cloner) cols(old []*Column) []*Column { return Map(old, c.col) }
func (c cloner) outputs(r Relation) Relation  { return Relation{r.Node, c.cols(r.Cols)} }
func (c cloner) item(a Assignment) Assignment { return Assignment{c.col(a.Col), a.Expr} }

func (c cloner) expr(e Expr) Expr {
	return Transform(e, func(e Expr) Expr {
		switch e := e.(type) {
		case *Column:
			return c.col(e)
		case *Subquery:
			return e.WithRelation(Relation{c.node(e.Relation.Node), c.cols(e.Relation.Cols)})
		}
		return e
	})
}

func (c cloner) node(n Node) Node {
	switch n := n.WithInputs(Map(n.Inputs(), c.node)).MapExprs(c.expr).(type) {
	case *Scan:
		return &Scan{n.Table, c.cols(n.Cols), n.Ordinals}
	case *Values:
		return &Values{c.cols(n.Cols), n.Rows}
	case *Fetched:
		return &Fetched{n.Fragment, c.cols(n.Cols), n.Stats}
	case *Project:
		return &Project{n.Input, Map(n.Items, c.item)}
	case *Aggregate:
		return c.aggregate(n)
	case *Window:
		return &Window{n.Input, Map(n.Calls, func(call WindowCall) WindowCall {
			call.Col = c.col(call.Col)
			return call
		})}
	case *Expand:
		calls := Map(n.Calls, func(call SetCall) SetCall { return SetCall{c.cols(call.Cols), call.Func, call.Args} })
		return &Expand{n.Input, calls, c.col(n.Ordinality)}
	case *SetOp:
		return &SetOp{n.Kind, c.cols(n.Cols), Map(n.Branches, c.outputs)}
	case *With:
		return &With{c.ctes[n.CTE], c.outputs(n.Def), n.Body}
	case *CTERef:
		return &CTERef{replaced(c.ctes, n.CTE), c.cols(n.Cols)}
	case *Recursive:
		return &Recursive{c.ctes[n.CTE], c.cols(n.Cols), c.outputs(n.Anchor), c.outputs(n.Step), n.Distinct}
	default:
		return n
	}
}

func (c cloner) aggregate(n *Aggregate) *Aggregate {
	calls := Map(n.Calls, func(call AggregateCall) AggregateCall {
		call.Col = c.col(call.Col)
		return call
	})
	groupings := Map(n.Groupings, func(g Grouping) Grouping { return Grouping{c.col(g.Col), g.Groups} })
	return &Aggregate{n.Input, Map(n.Groups, c.item), calls, n.Sets, groupings}
}
