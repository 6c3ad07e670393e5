package emit

import (
	"slices"
	"strings"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// firstVersions has the major version from which a function works as in PostgreSQL 15.
var firstVersions = map[string]int{
	"regexp_count": 15, "regexp_instr": 15, "regexp_like": 15, "regexp_substr": 15, "regexp_replace": 15,
	"extract": 14, "date_bin": 14, "bit_count": 14, "bit_xor": 14, "trim_array": 14, "string_to_table": 14,
	"unistr": 14, "split_part": 14, "gcd": 13, "lcm": 13, "min_scale": 13, "trim_scale": 13, "gen_random_uuid": 13,
	"normalize": 13, "is_normalized": 13, "log10": 12, "sinh": 12, "cosh": 12, "tanh": 12, "asinh": 12,
	"acosh": 12, "atanh": 12,
}

// ctypeFunctions map case or classify characters.
var ctypeFunctions = setOf("upper", "lower", "initcap", "~~*", "!~~*", "~", "!~", "~*", "!~*")

// byteFunctions show how a string is encoded.
var byteFunctions = setOf("octet_length", "bit_length", "md5", "ascii", "chr", "convert_from", "unistr",
	"normalize", "is_normalized", "to_ascii", "~<~", "~<=~", "~>~", "~>=~")

// printingFunctions are stable only because they print their arguments.
var printingFunctions = setOf("||", "concat", "concat_ws", "format", "quote_literal", "quote_nullable", "to_char",
	"array_to_string", "to_json", "to_jsonb", "array_to_json", "json_build_object", "json_build_array",
	"jsonb_build_object", "jsonb_build_array", "json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg")

// checkCall refuses a function that the server may compute differently.
func (d *postgres) checkCall(g *generator, f *functions.Func, args []plan.Expr) {
	argTypes := plan.Map(args, plan.Expr.ResultType)
	switch {
	case !f.Pure, slices.ContainsFunc(argTypes, func(t types.Type) bool { return !isPortable(t) && t.OID != types.Unknown }):
		g.refuse("is not asked for %s, which depends on where it runs", callName(f, args))
	case d.major < firstVersions[f.Name]:
		g.refuse("before version %d lacks %s", firstVersions[f.Name], callName(f, args))
	case !d.sameCtype && usesCtype(f, argTypes):
		g.refuse("has other rules for letters in this database, which %s depends on", callName(f, args))
	case !d.utf8 && byteFunctions[f.Name]:
		g.refuse("has another encoding in this database, which %s depends on", callName(f, args))
	case printingFunctions[f.Name] && f.Name != "||":
		if slices.ContainsFunc(argTypes, printsBySettings) {
			g.refuse("would print the arguments of %s under other settings than the session's", f.Name)
		}
	case f.Volatility == functions.Stable && !ignoresSession(f, args):
		g.refuse("would compute %s in UTC, not under the session's settings", callName(f, args))
	}
}

func usesCtype(f *functions.Func, args []types.Type) bool {
	pattern := strings.HasPrefix(f.Name, "regexp_") || f.Name == "substring" && isText(args[1])
	return (ctypeFunctions[f.Name] || pattern) && isCollatable(args[0])
}

// ignoresSession reports whether this call of a stable function gives one result in every session.
func ignoresSession(f *functions.Func, args []plan.Expr) bool {
	switch f.Name {
	case "||":
		return !printsBySettings(args[0].ResultType()) && !printsBySettings(args[1].ResultType())
	case "extract", "date_part":
		return fieldOf(&plan.Call{Args: args}) == "epoch"
	case "date_trunc":
		return len(args) == 3
	case "+", "-":
		v, ok := constantOf(args[1])
		return ok && args[1].ResultType().OID == types.Interval && v.Span().Months == 0 && v.Span().Days == 0
	}
	return f.Name == "to_number"
}

// syntaxCall writes the grammar that evaluates like a function.
func (d *postgres) syntaxCall(g *generator, e *plan.Call) term {
	args := g.values(e.Args)
	switch e.Func {
	case collateC:
		return collate(args[0], `"C"`)
	case functions.Greatest, functions.Least:
		args[0] = d.inByteOrder(g, args[0], e.Type)
	case functions.Array:
		return pgCast(atom("ARRAY["+commaList(sqlOf(args))+"]"), d.typeName(g, e.Type))
	case functions.Subscript:
		if e.Args[0].ResultType().OID == types.JSONB && d.major < 14 {
			g.refuse("before version 14 lacks subscripts of jsonb")
		}
		return atom("((" + args[0].sql + ")[" + strings.Join(sqlOf(args[1:]), "][") + "])")
	case functions.Slice:
		sql := "(" + args[0].sql + ")"
		for bounds := range slices.Chunk(args[1:], 2) {
			sql += "[" + bounds[0].sql + ":" + bounds[1].sql + "]"
		}
		return atom("(" + sql + ")")
	}
	return call(e.Func.Name, args...)
}
