package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

var operandTypes = strings.Fields(`unknown int2 int4 int8 float4 float8 numeric text varchar bpchar name
	bool bytea date time timestamp timestamptz interval jsonb _int4 _int8 _text`)

func named(name string) types.Type {
	oid, _ := types.ByName(name)
	return oid.Type()
}

// checkResolution compares the result type, or the SQLSTATE, with that of the same call in PostgreSQL.
func checkResolution(t *testing.T, conn *pgconn.PgConn, template string, args []string, resolve func([]types.Type) (types.Type, error)) {
	t.Helper()
	sql, argTypes := "SELECT "+template, make([]types.Type, len(args))
	for i, name := range args {
		argTypes[i] = named(name)
		sql = strings.Replace(sql, "§", strings.TrimSuffix("NULL::"+name, "::unknown"), 1)
	}
	result, err := resolve(argTypes)
	got := fmt.Sprint(result.OID)
	if err != nil {
		got = string(pgerr.CodeOf(err))
	}
	var want string
	var refusal *pgconn.PgError
	switch described, err := conn.Prepare(t.Context(), "", sql, nil); {
	case errors.As(err, &refusal):
		want = refusal.Code
	case err != nil:
		t.Fatal(err)
	default:
		want = fmt.Sprint(described.Fields[0].DataTypeOID)
	}
	if got != want {
		t.Errorf("%s: got %s, want %s", sql, got, want)
	}
}

func TestResolutionMatchesPostgres(t *testing.T) {
	conn := testenv.New(t, testenv.Postgres).Connect(t).PgConn()
	function := func(name string) func([]types.Type) (types.Type, error) {
		return func(args []types.Type) (types.Type, error) {
			r, err := ResolveFunction(Request{Name: name, Args: args})
			return r.Result, err
		}
	}
	for _, a := range operandTypes {
		for name := range strings.FieldsSeq(`abs round sum avg max length lower to_json array_agg unnest text int4 date concat quote_literal`) {
			checkResolution(t, conn, name+"(§)", []string{a}, function(name))
		}
		for _, b := range operandTypes {
			pair := []string{a, b}
			for symbol := range strings.FieldsSeq(`+ - * ^ = || ~~ @> ->`) {
				checkResolution(t, conn, "§ "+symbol+" §", pair, func(args []types.Type) (types.Type, error) {
					r, err := ResolveOperator(symbol, args...)
					return r.Result, err
				})
			}
			for name := range strings.FieldsSeq(`round mod array_append array_cat generate_series to_char date_trunc jsonb_extract_path`) {
				checkResolution(t, conn, name+"(§, §)", pair, function(name))
			}
			checkResolution(t, conn, "coalesce(§, §)", pair, func(args []types.Type) (types.Type, error) {
				return CommonType("COALESCE", args)
			})
		}
	}
}

func TestNamedAndDefaultArguments(t *testing.T) {
	integer := types.Int4.Type()
	r, err := ResolveFunction(Request{Name: "make_interval", Args: []types.Type{integer, integer, integer}, Names: []string{"mins", "days"}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Arrange(r, []int64{1, 6, 4}, func(v types.Value, _ types.Type) int64 { return v.Int() })
	if want := []int64{1, 0, 0, 4, 0, 6, 0}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	_, err = ResolveFunction(Request{Name: "make_interval", Args: []types.Type{integer, integer}, Names: []string{"years"}})
	if pgerr.CodeOf(err) != pgerr.UndefinedFunction {
		t.Errorf("an argument given twice: %v", err)
	}
}

func TestNarrowResults(t *testing.T) {
	money, integer := types.NumericType(15, 2), types.Int4.Type()
	for _, c := range []struct {
		symbol      string
		left, right types.Type
		want        types.Digits
	}{
		{"+", money, money, types.Digits{Precision: 16, Scale: 2}},
		{"-", integer, money, types.Digits{Precision: 16, Scale: 2}},
		{"*", money, money, types.Digits{Precision: 30, Scale: 4}},
		{"*", types.NumericType(30, 4), money, types.Digits{Precision: 38, Scale: 6}},
		{"*", types.NumericType(38, 37), money, types.Digits{}},
		{"%", money, integer, types.Digits{Precision: 12, Scale: 2}},
		{"/", money, money, types.Digits{}},
		{"+", money, types.Numeric.Type(), types.Digits{}},
	} {
		r, err := ResolveOperator(c.symbol, c.left, c.right)
		if err != nil || r.Result.Digits != c.want {
			t.Errorf("%s %s %s: got %v, %v, want %v", c.left, c.symbol, c.right, r.Result.Digits, err, c.want)
		}
	}
}

func BenchmarkResolveOperator(b *testing.B) {
	left, right := types.NumericType(15, 2), types.Int4.Type()
	for b.Loop() {
		if _, err := ResolveOperator("*", left, right); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load()
	}
}
