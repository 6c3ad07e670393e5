package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// field is a field of a record, or an output of a function.
type field = functions.Output

// describeRecord notes the fields of an expression from which they cannot be read off.
func (b *binder) describeRecord(e plan.Expr, fields []field) {
	if fields != nil && e.ResultType().OID == types.Record {
		b.fields[e] = fields
	}
}

// fieldsOf returns the fields of a record, or nil if e is none or they are not known.
func (b *binder) fieldsOf(e plan.Expr) []field {
	if e.ResultType().OID != types.Record {
		return nil
	}
	if columns := rowColumns(e); columns != nil {
		return plan.Map(columns, func(c column) field { return field{Name: c.name, Type: c.expr.ResultType()} })
	}
	if call, ok := e.(*plan.Call); ok {
		return outputsOf(call)
	}
	return b.fields[e]
}

// outputsOf returns the OUT columns of a call, if it has any.
func outputsOf(call *plan.Call) []field {
	res, err := functions.ResolveFunction(functions.Request{Name: call.Func.Name, Args: plan.Map(call.Args, plan.Expr.ResultType)})
	if err != nil {
		return nil
	}
	return res.Outputs
}

// sharedFields returns the fields of two branches if they agree in type.
func sharedFields(left, right []field) []field {
	if slices.EqualFunc(left, right, func(l, r field) bool { return l.Type == r.Type }) {
		return left
	}
	return nil
}

func (b *binder) row(r *pg.RowExpr) (plan.Expr, error) {
	args, err := b.exprsWithStars(r.Args)
	if err != nil {
		return nil, err
	}
	if len(args) > maxTargets {
		return nil, b.errorAt(r.Location, pgerr.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets)
	}
	return &plan.Call{Func: functions.Row, Args: exprsOf(args), Type: types.Record.Type()}, nil
}

// newRow returns a record with the columns' names.
func newRow(columns []column) plan.Expr {
	args := make([]plan.Expr, 0, 2*len(columns))
	for _, c := range columns {
		args = append(args, &plan.Const{Value: types.NewStr(c.name), Type: text}, c.expr)
	}
	return &plan.Call{Func: functions.NamedRow, Args: args, Type: types.Record.Type()}
}

// rowColumns returns the fields of an expression that builds a record, or nil.
func rowColumns(e plan.Expr) []column {
	call, ok := e.(*plan.Call)
	if !ok || call.Func != functions.Row && call.Func != functions.NamedRow {
		return nil
	}
	columns := make([]column, 0, len(call.Args))
	if call.Func == functions.Row {
		for i, arg := range call.Args {
			columns = append(columns, column{name: "f" + strconv.Itoa(i+1), expr: arg})
		}
		return columns
	}
	for pair := range slices.Chunk(call.Args, 2) {
		if name, ok := pair[0].(*plan.Const); ok {
			columns = append(columns, column{name: name.Value.Str(), expr: pair[1]})
		}
	}
	return columns
}

// wholeRow binds the name of an item. In a row that an outer join has padded it is NULL, not a row of NULLs.
func (b *binder) wholeRow(f found, at int32) (column, error) {
	it := f.entry.item
	columns, err := b.useColumns(f, at)
	if err != nil {
		return column{}, err
	}
	if it.scalar {
		return columns[0], nil
	}
	row := newRow(columns)
	if !it.nullable {
		return column{expr: row}, nil
	}
	witness := it.witness()
	if witness == nil {
		return column{}, b.unsupported(at, "the whole row of a join within an outer join")
	}
	typ := row.ResultType()
	padded := &plan.Case{Whens: []plan.When{{Cond: &plan.IsNull{Arg: witness}, Then: null(typ)}}, Else: row, Type: typ}
	b.describeRecord(padded, b.fieldsOf(row))
	return column{expr: padded}, nil
}

// witness returns a value that is NULL only where the item's row is padding, or nil.
func (it *item) witness() plan.Expr {
	if it.table != nil {
		if i := slices.IndexFunc(it.table.Columns, func(c plan.TableColumn) bool { return c.NotNull && !c.Hidden }); i >= 0 {
			return it.columns[i].expr
		}
	}
	if it.slot == nil {
		return nil
	}
	if it.present == nil {
		// The joins above take their columns from their inputs, so they need no change.
		it.present = &plan.Column{Name: "present", Type: boolean}
		node := *it.slot
		*it.slot = &plan.Project{Input: node, Items: append(plan.PassOn(node.Columns()), plan.Assignment{Col: it.present, Expr: plan.True})}
	}
	return it.present
}

// recordColumns returns an expression for each field of a record.
func (b *binder) recordColumns(o operand) ([]column, error) {
	if padded, ok := o.expr.(*plan.Case); ok && b.fields[padded] != nil {
		o.expr = padded.Else
	}
	if columns := rowColumns(o.expr); columns != nil {
		return columns, nil
	}
	fields := b.fieldsOf(o.expr)
	if fields == nil {
		return nil, b.unsupported(o.at(), "reading the fields of a record of unknown structure")
	}
	o, err := b.share(o, len(fields))
	columns := make([]column, len(fields))
	for i, f := range fields {
		args := []plan.Expr{o.expr, integer(int64(i+1), types.Int4.Type())}
		columns[i] = column{name: f.Name, expr: &plan.Call{Func: functions.Field, Args: args, Type: f.Type}}
	}
	return columns, err
}

// recordStar binds (record).*.
func (b *binder) recordStar(n *pg.Node) ([]column, error) {
	e := n.GetAIndirection()
	o, err := b.indirection(e.Arg, e.Indirection[:len(e.Indirection)-1])
	if err != nil {
		return nil, err
	}
	if o.typ().OID != types.Record {
		return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", typeLabel(o.typ()))
	}
	return b.recordColumns(o)
}

// indirection applies field selections and subscripts.
func (b *binder) indirection(arg *pg.Node, steps []*pg.Node) (operand, error) {
	o, err := b.expr(arg)
	for err == nil && len(steps) > 0 {
		count := slices.IndexFunc(steps, func(n *pg.Node) bool { return n.GetAIndices() == nil })
		if count < 0 {
			count = len(steps)
		}
		if count == 0 {
			o.expr, err = b.selectField(o, steps[0].GetString_().GetSval())
		} else {
			o.expr, err = b.subscript(o, plan.Map(steps[:count], (*pg.Node).GetAIndices))
		}
		steps = steps[max(count, 1):]
	}
	return o, err
}

func (b *binder) selectField(o operand, name string) (plan.Expr, error) {
	if name == "" {
		return nil, b.errorAt(o.at(), pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
	}
	if o.typ().OID != types.Record {
		return nil, b.errorAt(o.at(), pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, typeLabel(o.typ()))
	}
	columns, err := b.recordColumns(o)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(columns, func(c column) bool { return c.name == name })
	if i < 0 {
		return nil, b.errorAt(o.at(), pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	}
	return columns[i].expr, nil
}
