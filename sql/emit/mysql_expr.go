package emit

import (
	"math"
	"strconv"
	"strings"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (d *mysql) expr(g *generator, e plan.Expr, u usage) term {
	// MySQL would put the constant in the column's place, and fail the range checks on arithmetic with it.
	if u == asCondition && equatesOutOfRange(e) {
		return falseTerm
	}
	switch e := e.(type) {
	case *plan.Const:
		return d.constant(g, e)
	case *plan.Call:
		return d.call(g, e)
	case *plan.Cast:
		return d.cast(g, e)
	case *plan.Compare:
		return d.compare(g, e, u)
	case *plan.In:
		return d.in(g, e, u)
	case *plan.InKeys:
		return d.inKeys(g, e)
	}
	return g.standard(e, u)
}

// equatesOutOfRange reports whether e may equate an integer column with a constant that it cannot hold.
func equatesOutOfRange(e plan.Expr) bool {
	exceeds := func(operand, other plan.Expr) bool {
		col := plan.PlainColumn(operand)
		c, isConst := other.(*plan.Const)
		if col == nil || !isConst || !isInteger(col.Type) || !isInteger(c.Type) || c.Value.IsNull() {
			return false
		}
		_, fits := asInteger(c.Value, c.Type, col.Type)
		return !fits
	}
	switch e := e.(type) {
	case *plan.Compare:
		return (e.Op == plan.Eq || e.Op == plan.NotDistinct) && (exceeds(e.Left, e.Right) || exceeds(e.Right, e.Left))
	case *plan.In:
		return len(e.Values) == 1 && exceeds(e.Arg, &plan.Const{Value: e.Values[0], Type: e.Arg.ResultType()})
	}
	return false
}

func (d *mysql) cast(g *generator, e *plan.Cast) term {
	arg, from, to := g.value(e.Arg), e.Arg.ResultType(), e.Type
	switch {
	case isString(to):
		return d.castToString(g, e, arg)
	case isInteger(from) && to.OID == types.Numeric && to.Mod == types.NoMod:
		return castAs(arg, "DECIMAL(19,0)").from(arg.source)
	case plan.IsWidening(e), from.OID == types.Float4 && to.OID == types.Float8:
		arg.unchecked = ""
		return arg
	case from.OID == types.Bool && to.OID == types.Int4:
		return term{sql: arg.sql, prec: arg.prec}
	case isInteger(from) && isInteger(to):
		return withinRange(arg, to)
	case from.IsNarrow() && from.Digits.Scale == 0 && isInteger(to):
		// CAST would clamp a value that is out of range.
		return withinRange(infix(arg, "DIV", integer(1), precProduct), to)
	case from.OID == types.Date && to.OID == types.Timestamp:
		return castAs(arg, "DATETIME").from(arg.source)
	case from.OID == types.Timestamp && to.OID == types.Date, isInteger(from) && to.OID == types.Float8,
		keepsDigits(from, to) && mysqlType(to) != "":
		return castAs(arg, mysqlType(to))
	}
	return g.lacks(nameOf(e))
}

func (d *mysql) castToString(g *generator, e *plan.Cast, arg term) term {
	from := e.Arg.ResultType()
	length, limited := e.Type.Length()
	switch {
	case limited && !e.Explicit:
		return g.lacks(nameOf(e))
	case isInteger(from), from.OID == types.Date:
		arg = d.asString(arg)
	case from.OID == types.UUID:
		arg = term{sql: arg.sql, prec: arg.prec}
	case !isString(from):
		return g.lacks(nameOf(e))
	}
	if limited {
		arg = call("LEFT", arg, integer(int64(length)))
	}
	if e.Type.OID == types.Bpchar && (limited || from.OID != types.Bpchar) {
		return call("RTRIM", arg)
	}
	return arg
}

// withinRange fails for a value that does not fit an integer type, by moving it
// to each end of BIGINT's range, the only one that MySQL checks.
func withinRange(t term, typ types.Type) term {
	if typ.OID == types.Int8 {
		return t
	}
	margin := integer(math.MaxInt64 - 1<<(8*typ.Layout().Width()-1) + 1)
	checked := fill("#1 + $2 - $2 - $2 + $2", precSum, t, margin)
	checked.unchecked = t.sql
	return checked
}

// mysqlStringFunctions take and give strings alike, by signature.
var mysqlStringFunctions = map[string]string{
	"length/1": "CHAR_LENGTH($1)", "char_length/1": "CHAR_LENGTH($1)", "character_length/1": "CHAR_LENGTH($1)",
	"btrim/1": "TRIM($1)", "ltrim/1": "LTRIM($1)", "rtrim/1": "RTRIM($1)", "reverse/1": "REVERSE($1)", "||/2": "CONCAT($1, $2)",
}

func signature(e *plan.Call) string { return e.Func.Name + "/" + strconv.Itoa(len(e.Args)) }

func allTypes(args []plan.Expr, test func(types.Type) bool) bool {
	return plan.All(args, func(e plan.Expr) bool { return test(e.ResultType()) })
}

func (d *mysql) call(g *generator, e *plan.Call) term {
	name, args := e.Func.Name, g.values(e.Args)
	if pattern, ok := mysqlStringFunctions[signature(e)]; ok && allTypes(e.Args, isString) {
		return fill(pattern, precAtom, args...)
	}
	switch name {
	case "+", "-", "*", "/", "%", "mod", "abs":
		return d.arithmetic(g, e, args)
	case "~~", "!~~":
		return d.like(g, e, args)
	case "substring", "substr":
		if isPlainSubstring(e.Args) {
			return call("SUBSTRING", args...)
		}
	case "left", "right":
		if isAtLeast(e.Args[1], 0) {
			return call(strings.ToUpper(name), args...)
		}
	case "extract", "date_part":
		return d.extract(g, e, args[1])
	case "timezone":
		if isShiftByNothing(e) {
			return args[1]
		}
	case "upper", "lower", "~~*", "!~~*":
		return g.refuse("maps letter case differently")
	}
	return g.lacks(nameOf(e))
}

func (d *mysql) arithmetic(g *generator, e *plan.Call, args []term) term {
	name, integers := e.Func.Name, allTypes(e.Args, isInteger)
	divides := name == "/" || name == "%" || name == "mod"
	switch {
	case e.Args[0].ResultType().OID == types.Date && name == "-" && e.Type.OID == types.Int4:
		return call("DATEDIFF", args...)
	case divides && e.Type.OID == types.Numeric:
		return g.refuse("rounds decimal division differently")
	case !integers && !fitsDecimal(e):
		return g.lacks(nameOf(e))
	case divides && !isSafeDivisor(e.Args[1]):
		return g.refuse("gives NULL for a division by zero")
	case name == "/":
		return infix(args[0], "DIV", args[1], precProduct)
	case divides:
		return infix(args[0], "%", args[1], precProduct)
	}
	var t term
	switch {
	case name == "abs":
		t = call("ABS", args[0])
	case len(args) == 1:
		t = fill(name+"#1", precSum, args[0])
	case name == "-" && d.mariaDB && mayBeLeastBigint(e.Args[1]):
		return g.refuse("misses the overflow of 0 minus the least bigint")
	default:
		t = infix(args[0], name, args[1], arithmetic[name])
	}
	if integers {
		return withinRange(t, e.Type)
	}
	return t
}

func mayBeLeastBigint(e plan.Expr) bool {
	if c, ok := e.(*plan.Cast); ok && plan.IsWidening(c) {
		return mayBeLeastBigint(c.Arg)
	}
	v, constant := constantOf(e)
	return e.ResultType().OID == types.Int8 && (!constant || v.Int() == math.MinInt64)
}

// fitsDecimal reports whether an operation on numerics stays within what DECIMAL holds.
func fitsDecimal(e *plan.Call) bool {
	if !e.Type.IsNarrow() || e.Type.Digits.Scale > mysqlMaxScale || !allTypes(e.Args, types.Type.IsNarrow) {
		return false
	}
	digits := 0
	for _, arg := range e.Args {
		precision := int(arg.ResultType().Digits.Precision)
		if precision == types.MaxNarrowPrecision {
			precision = mysqlMaxPrecision
		}
		digits += precision
	}
	return e.Func.Name != "*" || digits <= mysqlMaxPrecision
}

func (d *mysql) like(g *generator, e *plan.Call, args []term) term {
	pattern, ok := likePattern(e.Args[1])
	typ, op, subject := e.Args[0].ResultType(), likeOperators[e.Func.Name], args[0]
	if !ok || !isString(typ) {
		return g.refuse("treats a pattern that ends in a backslash differently")
	}
	if typ.OID == types.Bpchar && !ignoresPadding(pattern) {
		length, padded := typ.Length()
		if !padded {
			return g.refuse("drops the padding of char values")
		}
		subject = call("RPAD", subject, integer(int64(length)), atom("' '"))
	}
	exact := comparison(subject, op, bare(args[1]))
	if raw, ok := d.indexTerm(subject, args[1]); ok && op == "LIKE" && isPrefixPattern(pattern) {
		return and(comparison(raw, op, bare(args[1])), exact)
	}
	return exact
}

// ignoresPadding reports whether spaces at the end of a string cannot change whether it matches.
func ignoresPadding(pattern string) bool {
	stem := strings.TrimRight(pattern, "%")
	return stem != pattern && !strings.HasSuffix(stem, " ") && !strings.HasSuffix(stem, "_") && !strings.HasSuffix(stem, `\`)
}

func isPrefixPattern(pattern string) bool {
	return isASCII(pattern) && strings.IndexAny(pattern, `%_\`) > 0
}

var (
	dateFields = setOf("year", "quarter", "month", "day")
	timeFields = setOf("hour", "minute")
)

// hasWholeField reports whether an extract takes a field that is a plain integer everywhere.
func hasWholeField(e *plan.Call) bool {
	field, from := fieldOf(e), e.Args[1].ResultType().OID
	return dateFields[field] && (from == types.Date || from == types.Timestamp) || timeFields[field] && from == types.Timestamp
}

func (d *mysql) extract(g *generator, e *plan.Call, arg term) term {
	if !hasWholeField(e) {
		return g.lacks(nameOf(e))
	}
	part := atom("EXTRACT(" + strings.ToUpper(fieldOf(e)) + " FROM " + arg.sql + ")")
	if isFloat(e.Type) {
		return castAs(part, "DOUBLE")
	}
	return castAs(part, "DECIMAL(4,0)")
}
