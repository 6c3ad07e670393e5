package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// maxDimensions is PostgreSQL's limit for an array.
const maxDimensions = 6

func (b *binder) arrayOf(element types.Type, at int32) (types.Type, error) {
	array := element.ArrayOf()
	if array.OID == 0 {
		return array, b.errorAt(at, pgerr.UndefinedObject, "could not find array type for data type %s", typeLabel(element))
	}
	return array, nil
}

// array binds ARRAY[...]. Within a cast, to is the array type that the elements are cast for.
func (b *binder) array(e *pg.A_ArrayExpr, to *types.Type) (plan.Expr, error) {
	elements, err := each(e.Elements, func(n *pg.Node) (operand, error) {
		if inner := n.GetAArrayExpr(); inner != nil {
			array, err := b.array(inner, to)
			return operand{array, n}, err
		}
		return b.expr(n)
	})
	switch {
	case err != nil:
		return nil, err
	case to != nil:
		return b.castElements(elements, *to)
	case len(elements) == 0:
		return nil, b.errorAt(e.Location, pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	args, element, err := b.unify("ARRAY", elements)
	if err != nil {
		return nil, err
	}
	typ, err := b.arrayOf(element, e.Location)
	return &plan.Call{Func: functions.Array, Args: args, Type: typ}, err
}

func (b *binder) castElements(elements []operand, array types.Type) (plan.Expr, error) {
	to := array
	if !slices.ContainsFunc(elements, func(o operand) bool { return o.typ().IsArray() }) {
		to = array.Elem()
	}
	args, err := each(elements, func(o operand) (plan.Expr, error) { return b.castExplicitly(o, to, o.at()) })
	return &plan.Call{Func: functions.Array, Args: args, Type: array}, err
}

// constantElements returns the elements of an array that holds only constants, or nil.
func (b *binder) constantElements(array plan.Expr) []operand {
	var elements []plan.Expr
	switch e := array.(type) {
	case *plan.Const:
		if !e.Value.IsNull() {
			elements = plan.Map(e.Value.Array().Elems, func(v types.Value) plan.Expr { return b.constant(v, e.Type.Elem()) })
		}
	case *plan.Call:
		varies := func(arg plan.Expr) bool { return !plan.Is[*plan.Const](arg) || arg.ResultType().IsArray() }
		if e.Func == functions.Array && !slices.ContainsFunc(e.Args, varies) {
			elements = e.Args
		}
	case *plan.Cast:
		return plan.Map(b.constantElements(e.Arg), func(o operand) operand {
			return operand{expr: b.cast(o.expr, e.Type.Elem(), e.Explicit)}
		})
	}
	return plan.Map(elements, func(e plan.Expr) operand { return operand{expr: e} })
}

// subscript binds a run of brackets. If one of them is a slice, all are.
func (b *binder) subscript(o operand, indices []*pg.A_Indices) (plan.Expr, error) {
	isSlice := slices.ContainsFunc(indices, (*pg.A_Indices).GetIsSlice)
	switch {
	case o.typ().OID == types.JSONB:
		return b.jsonbSubscript(o, indices)
	case !o.typ().IsArray():
		return nil, b.errorAt(o.at(), pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", typeLabel(o.typ()))
	case len(indices) > maxDimensions:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(indices), maxDimensions)
	}
	call := &plan.Call{Func: functions.Subscript, Args: []plan.Expr{o.expr}, Type: o.typ().Elem()}
	if isSlice {
		call.Func, call.Type = functions.Slice, o.typ().Elem().ArrayOf()
	}
	for _, index := range indices {
		if isSlice {
			omitted := int64(1)
			if index.IsSlice {
				omitted = math.MinInt32
			}
			if err := b.addIndex(call, index.Lidx, omitted); err != nil {
				return nil, err
			}
		}
		if err := b.addIndex(call, index.Uidx, math.MaxInt32); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (b *binder) addIndex(call *plan.Call, n *pg.Node, omitted int64) (err error) {
	int4 := types.Int4.Type()
	index := operand{expr: integer(omitted, int4)}
	if n != nil {
		if index, err = b.expr(n); err != nil {
			return err
		}
	}
	if !functions.CanCoerce(index.typ(), int4, functions.Assignment) {
		return b.errorAt(index.at(), pgerr.DatatypeMismatch, "array subscript must have type integer")
	}
	e, err := b.coerce(index, int4)
	call.Args = append(call.Args, e)
	return err
}

func (b *binder) jsonbSubscript(o operand, indices []*pg.A_Indices) (plan.Expr, error) {
	steps, err := each(indices, func(index *pg.A_Indices) (plan.Expr, error) {
		if index.IsSlice {
			return nil, b.errorAt(max(start(index.Lidx), start(index.Uidx)), pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
		}
		step, err := b.expr(index.Uidx)
		if err != nil {
			return nil, err
		}
		if !functions.CanCoerce(step.typ(), text, functions.Implicit) && !functions.CanCoerce(step.typ(), types.Int4.Type(), functions.Implicit) {
			return nil, b.errorAt(step.at(), pgerr.DatatypeMismatch, "subscript type %s is not supported", typeLabel(step.typ())).
				WithHint("jsonb subscript must be coercible to either integer or text.")
		}
		return b.coerce(step, text)
	})
	return &plan.Call{Func: functions.Subscript, Args: append([]plan.Expr{o.expr}, steps...), Type: o.typ()}, err
}
