package emit

import (
	"strings"
	"time"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// WithExplicitZone names the session's zone wherever e's top operation reads it, so
// that a source whose connection is in UTC can compute it. Otherwise it returns e.
func WithExplicitZone(e plan.Expr, zone *time.Location) plan.Expr {
	// Any other name might be read as an abbreviation, or with the opposite sign.
	if name := zone.String(); name != "UTC" && !strings.Contains(name, "/") {
		return e
	}
	z := namedZone{&plan.Const{Value: types.NewStr(zone.String()), Type: types.Text.Type()}}
	switch e := e.(type) {
	case *plan.Cast:
		return z.cast(e)
	case *plan.Call:
		return z.call(e)
	}
	return e
}

type namedZone struct{ name *plan.Const }

// shift is AT TIME ZONE, which turns either kind of timestamp into the other.
func (z namedZone) shift(e plan.Expr) plan.Expr {
	f := functions.Lookup("timezone", types.Text, e.ResultType().OID)
	return &plan.Call{Func: f, Args: []plan.Expr{z.name, e}, Type: f.Result.Type()}
}

func castTo(e plan.Expr, typ types.Type) plan.Expr {
	if e.ResultType() == typ {
		return e
	}
	return &plan.Cast{Arg: e, Type: typ}
}

func (z namedZone) cast(e *plan.Cast) plan.Expr {
	switch from, to := e.Arg.ResultType().OID, e.Type.OID; {
	case from == types.Timestamptz && (to == types.Timestamp || to == types.Date || to == types.Time):
		return castTo(z.shift(e.Arg), e.Type)
	case to == types.Timestamptz && (from == types.Timestamp || from == types.Date):
		return castTo(z.shift(castTo(e.Arg, types.Timestamp.Type())), e.Type)
	}
	return e
}

func (z namedZone) call(e *plan.Call) plan.Expr {
	if len(e.Args) != 2 {
		return e
	}
	first, second := e.Args[0], e.Args[1]
	over := func(args ...plan.Expr) plan.Expr {
		f := functions.Lookup(e.Func.Name, plan.Map(args, func(arg plan.Expr) types.OID { return arg.ResultType().OID })...)
		if f == nil {
			return e
		}
		return &plan.Call{Func: f, Args: args, Type: e.Type}
	}
	switch name := e.Func.Name; {
	case name == "date_trunc" && e.Type.OID == types.Timestamptz:
		return over(first, second, z.name)
	case (name == "extract" || name == "date_part") && second.ResultType().OID == types.Timestamptz && clockFields[fieldOf(e)]:
		return over(first, z.shift(second))
	case name == "to_char" && first.ResultType().OID == types.Timestamptz && omitsZone(second):
		return over(z.shift(first), second)
	}
	return e
}

func isUTC(e plan.Expr) bool { return plan.IsConst(e, types.NewStr("UTC")) }

// isShiftByNothing reports whether a call of timezone gives a timestamp that is held as its argument is.
func isShiftByNothing(e *plan.Call) bool {
	return len(e.Args) == 2 && isUTC(e.Args[0]) && e.Type.Layout() == types.LayoutTimestamp
}

// clockFields depend on nothing but the local date and time.
var clockFields = setOf("year", "isoyear", "quarter", "month", "week", "day", "dow", "isodow", "doy", "hour", "minute", "second")

func omitsZone(format plan.Expr) bool {
	v, ok := constantOf(format)
	upper := strings.ToUpper(v.Str())
	return ok && !strings.Contains(upper, "TZ") && !strings.Contains(upper, "OF")
}
