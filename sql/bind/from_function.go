package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// tableFunction is one of the calls of a function item.
type tableFunction struct {
	operand
	// definitions is its column definition list.
	definitions []*pg.Node
}

// functionSource binds a function in FROM, or ROWS FROM, which may always refer to the items before it.
func (b *binder) functionSource(r *pg.RangeFunction) (source, error) {
	l := b.level
	l.lateral, l.clause = true, inFromFunction
	calls, err := each(tableFunctions(r), b.tableFunction)
	l.lateral = false
	if err != nil {
		return source{}, err
	}
	var node plan.Node
	var columns []column
	if len(calls) == 1 && !isSetCall(calls[0].expr) {
		node, columns, err = b.singleRow(calls[0], r)
	} else {
		node, columns, err = b.expansion(calls, r)
	}
	if err != nil {
		return source{}, err
	}
	it := &item{name: b.outputName(calls[0].node), columns: columns, scalar: len(columns) == 1 && calls[0].definitions == nil}
	return b.newSource(node, it, r.Alias)
}

// tableFunctions lists an item's calls. unnest of several arrays is one call for each.
func tableFunctions(r *pg.RangeFunction) []tableFunction {
	var calls []tableFunction
	for _, n := range r.Functions {
		pair := n.GetList().Items
		call, definitions := pair[0].GetFuncCall(), slices.Concat(pair[1].GetList().GetItems(), r.Coldeflist)
		if lastWord(call.GetFuncname()) != "unnest" || len(call.Args) < 2 {
			calls = append(calls, tableFunction{operand{node: pair[0]}, definitions})
			continue
		}
		for _, arg := range call.Args {
			calls = append(calls, tableFunction{operand{node: pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location)}, definitions})
		}
	}
	return calls
}

func (b *binder) tableFunction(f tableFunction) (tableFunction, error) {
	mark := len(b.uses)
	e, err := b.settled(f.node)
	if err != nil {
		return f, err
	}
	f.expr = e
	if u, ok := b.usedSince(mark, usesSet); ok && slices.ContainsFunc(e.Operands(), containsSetCall) {
		return f, b.errorAt(u.at, pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	}
	switch isAnonymous := f.typ().OID == types.Record && b.fieldsOf(e) == nil; {
	case isAnonymous && f.definitions == nil:
		return f, b.errorAt(f.at(), pgerr.SyntaxError, `a column definition list is required for functions returning "record"`)
	case isAnonymous:
		return b.withDefinitions(f)
	case f.definitions != nil:
		return f, b.errorAt(start(f.definitions[0]), pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	return f, nil
}

// withDefinitions specializes a function such as json_to_record to its column definition list.
func (b *binder) withDefinitions(f tableFunction) (tableFunction, error) {
	fields, err := each(f.definitions, func(n *pg.Node) (field, error) {
		t, err := b.typeName(n.GetColumnDef().TypeName)
		return field{Name: n.GetColumnDef().Colname, Type: t.Wide()}, err
	})
	if err != nil {
		return f, err
	}
	if call, ok := f.expr.(*plan.Call); ok {
		if specialized, ok := call.Func.WithColumns(fields); ok {
			f.expr = &plan.Call{Func: specialized, Args: call.Args, Type: call.Type}
			b.describeRecord(f.expr, fields)
			return f, nil
		}
	}
	return f, b.unsupported(f.at(), "a column definition list for %s", b.outputName(f.node))
}

// scalarName returns the name of the one column of a function that has no OUT columns.
func (b *binder) scalarName(f tableFunction, r *pg.RangeFunction, count int) string {
	if count == 1 && r.Alias != nil {
		return r.Alias.Aliasname
	}
	return b.outputName(f.node)
}

// singleRow is for a function that returns no set.
func (b *binder) singleRow(f tableFunction, r *pg.RangeFunction) (node plan.Node, columns []column, err error) {
	columns = []column{{name: b.scalarName(f, r, 1), expr: f.expr}}
	if f.typ().OID == types.Record {
		if columns, err = b.recordColumns(f.operand); err != nil {
			return nil, nil, err
		}
	}
	if r.Ordinality {
		columns = append(columns, column{name: "ordinality", expr: integer(1, bigint)})
	}
	s := b.selectAll(plan.OneRow(), columns)
	s.project(s.targets, nil)
	return s.node, s.columns(), nil
}

func (b *binder) expansion(calls []tableFunction, r *pg.RangeFunction) (plan.Node, []column, error) {
	node := &plan.Expand{Input: plan.OneRow()}
	for _, f := range calls {
		call, ok := f.expr.(*plan.Call)
		if !ok || !call.Func.ReturnsSet {
			return nil, nil, b.unsupported(f.at(), "ROWS FROM with a function that returns no set")
		}
		outputs := b.fields[call]
		if outputs == nil {
			outputs = outputsOf(call)
		}
		node.Calls = append(node.Calls, newSetCall(call, outputs, b.scalarName(f, r, len(calls))))
	}
	if r.Ordinality {
		node.Ordinality = &plan.Column{Name: "ordinality", Type: bigint}
	}
	return node, columnsOf(node.Columns()), nil
}
