package emit

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (d *engine) node(g *generator, n plan.Node) *block {
	switch n := n.(type) {
	case *plan.Fetched:
		g.statement.Fetched = append(g.statement.Fetched, n)
		return g.tableFunction(call(FragmentFunction, d.site(n.Fragment)), n.Cols)
	case *plan.SetOp:
		if n.Kind != plan.UnionAll && hasKeyedColumn(n.Cols) {
			return g.node(setOpAsJoin(n))
		}
	case *plan.Recursive:
		if n.Distinct && hasKeyedColumn(n.Cols) {
			return g.recursiveByKey(n)
		}
	case *plan.Limit:
		if len(plan.References(plan.Exprs(n)...)) > 0 {
			g.fail(pgerr.Unsupported("a LIMIT or OFFSET that refers to an outer query"))
		}
		if _, _, constant := n.Bounds(); !constant && n.Offset != nil {
			// The engine reports a negative offset as a negative limit.
			negative := pgerr.New(pgerr.InvalidRowCountInResultOffsetClause, "OFFSET must not be negative")
			return g.limit(&plan.Limit{Input: n.Input, Count: n.Count, Offset: atLeast(n.Offset, 0, negative)})
		}
	}
	return nil
}

func (g *generator) tableFunction(function term, cols []*plan.Column) *block {
	alias := g.alias("t")
	for i, c := range cols {
		g.bind(c, alias+"."+columnName(i), effects{})
	}
	return &block{from: function.sql + " " + alias + "(" + commaList(columnNames(len(cols))) + ")"}
}

func hasKeyedColumn(cols []*plan.Column) bool {
	return slices.ContainsFunc(cols, func(c *plan.Column) bool { return needsKey(c.Type, forGrouping) })
}

// setOpAsJoin matches rows through a join, which compares keys. With ALL, the
// n-th copy of a row matches the n-th copy on the other side.
func setOpAsJoin(n *plan.SetOp) plan.Node {
	left, right := n.Branches[0], n.Branches[1]
	if n.Kind == plan.IntersectAll || n.Kind == plan.ExceptAll {
		left, right = withCopyNumbers(left), withCopyNumbers(right)
	} else {
		left = distinctRelation(left)
	}
	kind := plan.SemiJoin
	if n.Kind == plan.Except || n.Kind == plan.ExceptAll {
		kind = plan.AntiJoin
	}
	items := make([]plan.Assignment, len(n.Cols))
	for i, c := range n.Cols {
		items[i] = plan.Assignment{Col: c, Expr: left.Cols[i]}
	}
	return &plan.Project{Input: matchRows(kind, left, right), Items: items}
}

func matchRows(kind plan.JoinKind, left, right plan.Relation) plan.Node {
	same := make([]plan.Expr, len(left.Cols))
	for i, c := range left.Cols {
		same[i] = &plan.Compare{Op: plan.NotDistinct, Left: c, Right: right.Cols[i]}
	}
	return &plan.Join{Kind: kind, Left: left.Node, Right: right.Node, On: plan.AllOf(same...)}
}

func distinctRelation(r plan.Relation) plan.Relation {
	return r.Over(&plan.Aggregate{Input: r.Node, Groups: plan.PassOn(plan.EachOnce(r.Cols))})
}

var rowNumber = &functions.Func{Name: "row_number", Kind: functions.KindWindow}

func withCopyNumbers(r plan.Relation) plan.Relation {
	number := plan.WindowCall{Col: &plan.Column{Type: types.Int8.Type()}, Func: rowNumber, Partition: plan.AsExprs(r.Cols), Frame: plan.DefaultFrame}
	return plan.Relation{Node: &plan.Window{Input: r.Node, Calls: []plan.WindowCall{number}}, Cols: append(slices.Clip(r.Cols), number.Col)}
}

// recursiveByKey drops the rows whose keys were seen before, which the engine lists as "recurring".
func (g *generator) recursiveByKey(n *plan.Recursive) *block {
	name := g.alias("w")
	seen := &plan.CTERef{CTE: &plan.CTE{}, Cols: paramsFor(plan.AsExprs(n.Cols))}
	g.ctes[n.CTE], g.ctes[seen.CTE] = commonTable{name: name}, commonTable{name: "recurring." + name}
	step := n.Step.Over(matchRows(plan.AntiJoin, distinctRelation(n.Step), plan.Whole(seen)))
	return g.recursive(&plan.Recursive{CTE: n.CTE, Cols: n.Cols, Anchor: distinctRelation(n.Anchor), Step: step})
}

// expand unnests a list for each output column. Lists in one select list advance together.
func (d *engine) expand(g *generator, b *block, n *plan.Expand) *block {
	if series, ok := integerSeries(n); ok && b.from == "" && len(b.where) == 0 && b.plain() {
		col := n.Calls[0].Cols[0]
		b = g.tableFunction(series, []*plan.Column{col})
		g.scope[col] = binding{term: g.track(func() term { return typed(g.value(col), col.Type) }), computed: true}
		return b
	}
	// The engine keeps the order of a derived table through unnest.
	b = g.enclose(b)
	var lists []*plan.Column
	for _, c := range n.Calls {
		lists = append(lists, d.lists(g, b, c)...)
	}
	b = g.enclose(b)
	b.extra = plan.Defined(n)
	terms := g.values(plan.AsExprs(lists))
	for i, list := range terms {
		g.scope[b.extra[i]] = binding{term: scaled(call("unnest", list), b.extra[i].Type)}
	}
	if n.Ordinality != nil {
		longest := call("greatest", plan.Map(terms, func(list term) term { return call("len", list) })...)
		g.scope[n.Ordinality] = binding{term: call("unnest", call("generate_series", integer(1), longest))}
	}
	return g.enclose(b)
}

// lists adds a column to b for each output of the call.
func (d *engine) lists(g *generator, b *block, c plan.SetCall) []*plan.Column {
	if c.Func.Set == nil {
		g.fail(pgerr.Unsupported("function %s", callName(c.Func, c.Args)))
	}
	args := g.values(c.Args)
	lists := make([]*plan.Column, len(c.Cols))
	for i, col := range c.Cols {
		function, site := d.invoke(g, Callback{Kind: SetCallback, Params: paramsFor(c.Args), Result: col.Type, Func: c.Func, Output: i})
		lists[i] = &plan.Column{}
		g.scope[lists[i]] = binding{term: call(function, append([]term{site}, args...)...)}
	}
	b.extra = append(b.extra, lists...)
	return lists
}

// integerSeries returns the engine's generate_series, which streams, for a lone call over constants.
func integerSeries(n *plan.Expand) (term, bool) {
	c := n.Calls[0]
	if len(n.Calls) > 1 || n.Ordinality != nil || c.Func.Name != "generate_series" || !isInteger(c.Cols[0].Type) {
		return term{}, false
	}
	args := make([]term, len(c.Args))
	for i, arg := range c.Args {
		v, ok := constantOf(arg)
		if !ok || i == 2 && v.Int() == 0 {
			return term{}, false
		}
		args[i] = integer(v.Int())
	}
	return call("generate_series", args...), true
}
