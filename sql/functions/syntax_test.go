package functions_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/types"
)

var (
	integer  = types.Int4.Type()
	integers = integer.ArrayOf()
	text     = types.Text.Type()
)

// probeOf calls f on arguments in text form.
func (o oracle) probeOf(t *testing.T, sql string, f *functions.Func, result types.Type, of []types.Type, row ...string) probe {
	t.Helper()
	values, err := apply(functions.Resolution{Func: f}, &functions.Call{Env: o.env, Args: of, Result: result}, o.parse(t, of, row))
	return probe{"SELECT " + sql, o.outcome(result, values, err)}
}

func literal(t types.Type, text string) string {
	return functionstest.Case{Args: []types.Type{t}}.Literals([]string{text})[0]
}

func withNull(t types.Type) []string {
	return append([]string{functionstest.Null}, functionstest.Samples(t)...)
}

func TestArraySyntaxMatchesPostgres(t *testing.T) {
	o := newOracle(t)
	var probes []probe
	first, last := strconv.Itoa(math.MinInt32), strconv.Itoa(math.MaxInt32)
	of := []types.Type{integers, integer, integer, integer, integer}
	for _, a := range withNull(integers) {
		array := "(" + literal(integers, a) + ")"
		for _, b := range withNull(integers) {
			probes = append(probes, o.probeOf(t, "ARRAY["+array+", "+literal(integers, b)+"]", functions.Array, integers, []types.Type{integers, integers}, a, b))
		}
		for n := range 16 {
			i, j := strconv.Itoa(n/4-1), strconv.Itoa(n%4-1)
			probes = append(probes,
				o.probeOf(t, array+"["+i+"]", functions.Subscript, integer, of[:2], a, i),
				o.probeOf(t, array+"["+i+"]["+j+"]", functions.Subscript, integer, of[:3], a, i, j),
				o.probeOf(t, array+"["+i+":"+j+"]", functions.Slice, integers, of[:3], a, i, j),
				o.probeOf(t, array+"[:"+i+"]["+j+":]", functions.Slice, integers, of, a, first, i, j, last))
		}
	}
	o.compare(t, probes)
}

func TestGreatestAndLeastMatchPostgres(t *testing.T) {
	o, number := newOracle(t), types.Numeric.Type()
	var probes []probe
	for _, a := range withNull(number) {
		for _, b := range withNull(number) {
			for _, f := range []*functions.Func{functions.Greatest, functions.Least} {
				sql := f.Name + "(" + literal(number, a) + ", " + literal(number, b) + ")"
				probes = append(probes, o.probeOf(t, sql, f, number, []types.Type{number, number}, a, b))
			}
		}
	}
	o.compare(t, probes)
}

func TestVariadicKeywordMatchesPostgres(t *testing.T) {
	o, texts := newOracle(t), text.ArrayOf()
	var probes []probe
	for name, leading := range map[string]string{
		"concat": "", "concat_ws": "-", "format": "%s/%L", "num_nulls": "", "json_build_object": "", "jsonb_build_array": "",
		"jsonb_extract_path": `{"a": {"b": 1}}`,
	} {
		for _, array := range withNull(texts) {
			of, row, sql := []types.Type{texts}, []string{array}, "VARIADIC "+literal(texts, array)+")"
			if leading != "" {
				of, row, sql = []types.Type{types.Unknown.Type(), texts}, []string{leading, array}, "'"+leading+"', "+sql
			}
			r, err := functions.ResolveFunction(functions.Request{Name: name, Args: of, Variadic: true})
			if err != nil {
				t.Fatal(err)
			}
			probes = append(probes, o.probeOf(t, name+"("+sql, r.Func, r.Result, r.Args, row...))
		}
	}
	o.compare(t, probes)
}

func TestRecordsMatchPostgres(t *testing.T) {
	o, record := newOracle(t), types.Record.Type()
	call := func(f *functions.Func, result types.Type, of []types.Type, args ...types.Value) types.Value {
		v, err := f.Scalar(&functions.Call{Env: o.env, Args: of, Result: result}, args)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	inner := call(functions.Row, record, []types.Type{integer, text}, types.NewInt(1), types.Null)
	outer := call(functions.NamedRow, record, []types.Type{text, record, text, text}, types.NewStr("a"), inner, types.NewStr("b"), types.NewStr("x y"))
	toJSON := functions.Lookup("row_to_json", types.Record, types.Bool)
	const from = " FROM (SELECT ROW(1, NULL::text) a, 'x y'::text b) t"
	probeOf := func(sql string, f *functions.Func, result, second types.Type, v types.Value) probe {
		return probe{"SELECT " + sql + from, o.outcome(result, []types.Value{call(f, result, []types.Type{record, second}, outer, v)}, nil)}
	}
	o.compare(t, []probe{
		probeOf("row_to_json(t, true)", toJSON, types.JSON.Type(), types.Bool.Type(), types.NewBool(true)),
		probeOf("(t).b", functions.Field, text, integer, types.NewInt(2)),
	})
}

func TestColumnDefinitionsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	var probes []probe
	documents := slices.Concat(functionstest.Samples(types.JSON.Type()),
		[]string{`{"a":[[1,2],[3,null]]}`, `{"a":[[1],2]}`, `{"a":"{1}"}`, `{"a":[]}`, `[{"a":"xyz"},{"a":1.5},{}]`})
	for _, name := range []string{"json_to_record", "jsonb_to_record", "json_to_recordset", "jsonb_to_recordset"} {
		for _, column := range []types.Type{integer, integers, text, types.JSONB.Type(), types.CharType(types.Varchar, 2)} {
			declared := functions.Overloads(name)[0]
			f, _ := declared.WithColumns([]functions.Output{{Name: "a", Type: column}})
			for _, doc := range documents {
				of := []types.Type{declared.Args[0].Type()}
				sql := "a FROM " + name + "(" + literal(of[0], doc) + ") t(a " + column.String() + ")"
				probes = append(probes, o.probeOf(t, sql, f, column, of, doc))
			}
		}
	}
	o.compare(t, probes)
}

func TestHypotheticalRankFollowsTheOrder(t *testing.T) {
	o := newOracle(t)
	call := &functions.Call{Env: o.env, Args: []types.Type{integer, integer}}
	var probes []probe
	for clause, order := range map[string]functions.Order{
		"DESC": {Descending: true, NullsFirst: true}, "DESC NULLS LAST": {Descending: true}, "NULLS FIRST": {NullsFirst: true},
	} {
		var rows [][]types.Value
		for _, v := range []types.Value{types.NewInt(1), types.NewInt(3), types.NewInt(4), types.Null} {
			rows = append(rows, []types.Value{types.NewInt(2), v})
		}
		v, err := accumulate(functions.Lookup("rank", functions.Any).WithOrder([]functions.Order{order}), call, rows, 2)
		sql := "SELECT rank(2) WITHIN GROUP (ORDER BY x " + clause + ") FROM unnest(ARRAY[1, 3, 4, NULL]) x"
		probes = append(probes, probe{sql, o.outcome(types.Int8.Type(), []types.Value{v}, err)})
	}
	o.compare(t, probes)
}
