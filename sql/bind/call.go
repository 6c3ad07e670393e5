package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func typesOf(operands []operand) []types.Type { return plan.Map(operands, operand.typ) }

// operatorCall resolves an operator and coerces its operands.
func (b *binder) operatorCall(symbol string, args []operand, at int32) (*plan.Call, error) {
	res, err := functions.ResolveOperator(symbol, typesOf(args)...)
	if err != nil {
		return nil, b.locate(at, err)
	}
	return b.apply(res, args)
}

// builtinCall calls a function that a piece of syntax stands for.
func (b *binder) builtinCall(name string, at int32, args ...operand) (*plan.Call, error) {
	res, err := functions.ResolveFunction(functions.Request{Name: name, Args: typesOf(args)})
	if err != nil {
		return nil, b.locate(at, err)
	}
	return b.apply(res, args)
}

// apply makes the call that a resolution describes.
func (b *binder) apply(res functions.Resolution, args []operand) (call *plan.Call, err error) {
	call = &plan.Call{Func: res.Func, Args: make([]plan.Expr, len(args)), Type: res.Result}
	for i, arg := range args {
		if call.Args[i], err = b.coerce(arg, res.Args[i]); err != nil {
			return nil, err
		}
	}
	call.Args, err = functions.Arrange(res, call.Args, func(v types.Value, t types.Type) plan.Expr { return b.constant(v, t) })
	if err != nil {
		return nil, err
	}
	if res.Func.Result == types.Numeric && len(call.Args) > 0 {
		last := types.Null
		if c, ok := call.Args[len(call.Args)-1].(*plan.Const); ok {
			last = c.Value
		}
		call.Type = functions.NumericResult(res.Func, plan.Map(call.Args, plan.Expr.ResultType), last)
	}
	call.Type = b.allowed(call.Type)
	return call, nil
}

// call binds a function, an aggregate or a window function.
func (b *binder) call(f *pg.FuncCall) (plan.Expr, error) {
	mark := len(b.uses)
	request, args, err := b.arguments(f)
	if err != nil {
		return nil, err
	}
	filter, err := b.condition(inFilter, f.AggFilter)
	if err != nil {
		return nil, err
	}
	res, err := b.resolve(f, request)
	if err != nil {
		return nil, err
	}
	if err := b.checkCallForm(f, res.Func); err != nil {
		return nil, err
	}
	if res.Func == nil {
		return b.castExplicitly(args[0], res.Result, f.Location)
	}
	if request.Name == "pg_typeof" && !containsSetCall(args[0].expr) {
		return integer(int64(args[0].typ().OID), res.Result), nil
	}
	call, err := b.apply(res, args)
	switch {
	case err != nil:
		return nil, err
	case f.Over != nil:
		return b.windowCall(f, call, filter, mark)
	case call.Func.Kind == functions.KindAggregate:
		return b.aggregateCall(f, call, filter, mark)
	case call.Func.ReturnsSet:
		return call, b.useSetCall(f.Location)
	}
	return call, b.checkCaseFolding(request.Name, mark)
}

// arguments binds those of a call, and then the sort keys of WITHIN GROUP.
func (b *binder) arguments(f *pg.FuncCall) (functions.Request, []operand, error) {
	r := functions.Request{Variadic: f.FuncVariadic}
	nodes := slices.Clone(f.Args)
	for i, n := range nodes {
		named := n.GetNamedArgExpr()
		switch {
		case named == nil && r.Names != nil:
			return r, nil, b.errorAt(start(n), pgerr.SyntaxError, "positional argument cannot follow named argument")
		case named == nil:
		case slices.Contains(r.Names, named.Name):
			return r, nil, b.errorAt(named.Location, pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
		default:
			nodes[i], r.Names = named.Arg, append(r.Names, named.Name)
		}
	}
	if f.AggWithinGroup {
		nodes = append(nodes, plan.Map(f.AggOrder, func(n *pg.Node) *pg.Node { return n.GetSortBy().Node })...)
	}
	args, err := each(nodes, b.expr)
	r.Name, r.Args = lastWord(f.Funcname), typesOf(args)
	return r, args, err
}

func (b *binder) resolve(f *pg.FuncCall, r functions.Request) (functions.Resolution, error) {
	if _, ok := builtinName(f.Funcname); !ok {
		r.Name = strings.Join(words(f.Funcname), ".")
	}
	res, err := functions.ResolveFunction(r)
	if err != nil {
		return res, b.locate(f.Location, err)
	}
	return res, nil
}

// checkCallForm requires that a call has the clauses that its kind of function takes, and no others.
// fn is nil for a cast that is written like a call.
func (b *binder) checkCallForm(f *pg.FuncCall, fn *functions.Func) error {
	name, code, problem := lastWord(f.Funcname), pgerr.WrongObjectType, ""
	switch {
	case fn == nil || fn.Kind != functions.KindAggregate && fn.Kind != functions.KindWindow:
		problem = plainCallProblem(f)
	case fn.Kind == functions.KindWindow && f.Over == nil:
		problem = "window function %s requires an OVER clause"
	case fn.Kind == functions.KindWindow && f.AggWithinGroup:
		problem = "window function %s cannot have WITHIN GROUP"
	case fn.Kind == functions.KindWindow:
	case fn.OrderedSet && !f.AggWithinGroup:
		problem = "WITHIN GROUP is required for ordered-set aggregate %s"
	case fn.OrderedSet && f.Over != nil:
		code, problem = pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s"
	case fn.OrderedSet && !hasDirectArgs(f, fn):
		code, problem = pgerr.UndefinedFunction, "function %s with these direct arguments does not exist"
	case !fn.OrderedSet && f.AggWithinGroup:
		problem = "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP"
	case len(fn.Args) == 0 && !f.AggStar:
		problem = "%s(*) must be used to call a parameterless aggregate function"
	}
	if problem == "" {
		return nil
	}
	return b.errorAt(f.Location, code, problem, name)
}

func hasDirectArgs(f *pg.FuncCall, fn *functions.Func) bool {
	if fn.Hypothetical {
		return len(f.Args) == len(f.AggOrder)
	}
	return len(f.Args) == fn.DirectArgs
}

// plainCallProblem returns the format of the error for an aggregate's clause on a plain function, or "".
func plainCallProblem(f *pg.FuncCall) string {
	const notAggregate = " specified, but %[1]s is not an aggregate function"
	switch {
	case f.AggStar:
		return "%[1]s(*)" + notAggregate
	case f.AggDistinct:
		return "DISTINCT" + notAggregate
	case f.AggWithinGroup:
		return "WITHIN GROUP" + notAggregate
	case f.AggOrder != nil:
		return "ORDER BY" + notAggregate
	case f.AggFilter != nil:
		return "FILTER" + notAggregate
	case f.Over != nil:
		return "OVER specified, but %s is not a window function nor an aggregate function"
	}
	return ""
}

func (b *binder) useSetCall(at int32) error {
	l := b.level
	if !l.clause.sets {
		return b.errorAt(at, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", l.clause.name)
	}
	l.hasSetCalls = l.hasSetCalls || l.clause != inFromFunction
	b.uses = append(b.uses, use{kind: usesSet, level: l, at: at})
	return nil
}

// valueFunctions has what each of SQL's keywords for a value calls, and the type that it casts to, if any.
var valueFunctions = map[string]struct {
	function string
	as       types.OID
}{
	"current_date":      {"now", types.Date},
	"current_time":      {"now", types.Timetz},
	"current_timestamp": {"now", types.Timestamptz},
	"localtime":         {"now", types.Time},
	"localtimestamp":    {"now", types.Timestamp},
	"current_role":      {function: "current_user"},
	"current_user":      {function: "current_user"},
	"user":              {function: "current_user"},
	"session_user":      {function: "session_user"},
	"current_catalog":   {function: "current_database"},
	"current_schema":    {function: "current_schema"},
}

func (b *binder) valueFunction(f *pg.SQLValueFunction) (plan.Expr, error) {
	meaning := valueFunctions[valueFunctionName(f)]
	call, err := b.builtinCall(meaning.function, f.Location)
	if err != nil || meaning.as == 0 {
		return call, err
	}
	to := meaning.as.Type()
	if f.Typmod != types.NoMod {
		if to, err = types.WithModifiers(meaning.as, []int32{f.Typmod}); err != nil {
			return nil, err
		}
	}
	return b.castExplicitly(operand{expr: call}, to, f.Location)
}
