package emit

import (
	"strconv"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// Display returns e as EXPLAIN shows it: in PostgreSQL's syntax, with columns by
// their names, and without the plans of subqueries.
func Display(e plan.Expr) string { return newGenerator(forPeople).value(e).sql }

// display ignores refusals, after which the PostgreSQL dialect still writes the expression.
type display struct{ *postgres }

var forPeople = display{newPostgres(PostgresServer{Version: 150000, Encoding: "UTF8", Collate: "C.UTF-8", Ctype: "C.UTF-8"})}

// maxDisplayedValues keeps a long IN list from filling the screen.
const maxDisplayedValues = 20

func (d display) expr(g *generator, e plan.Expr, u usage) term {
	switch e := e.(type) {
	case *plan.Param:
		return atom("$" + strconv.Itoa(e.Number))
	case *plan.Subquery:
		return displaySubquery(g, e)
	case *plan.Const:
		return bare(d.constant(g, e.Type, e.Value))
	case *plan.Cast:
		if plan.IsWidening(e) && e.Type.OID != types.Numeric {
			return g.value(e.Arg)
		}
	case *plan.In:
		items := plan.Map(e.Values[:min(len(e.Values), maxDisplayedValues)], func(v types.Value) string {
			return g.value(&plan.Const{Value: v, Type: e.Arg.ResultType()}).sql
		})
		if more := len(e.Values) - len(items); more > 0 {
			items = append(items, "and "+strconv.Itoa(more)+" more")
		}
		return inList(g.value(e.Arg), items)
	}
	return d.postgres.expr(g, e, u)
}

func displaySubquery(g *generator, s *plan.Subquery) term {
	const subquery = "(subquery)"
	switch s.Kind {
	case plan.SubqueryExists:
		return atom("EXISTS " + subquery)
	case plan.SubqueryAny:
		return predicate(row(g.values(s.Args)), s.Op.String()+" ANY "+subquery)
	default:
		return atom(subquery)
	}
}
