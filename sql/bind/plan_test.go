package bind_test

import (
	"fmt"
	"strings"
	"testing"

	"fedproxy/sql/bind"
	"fedproxy/sql/functions"
	"fedproxy/sql/parse"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

var mood = &types.Enum{Name: "mood", OID: 70000, ArrayOID: 70001, RemoteSchema: "sales", Labels: []string{"sad", "glad"}}

// sample has one table, with what only fedproxy's own catalog can describe.
var sample = &oracle{tables: map[string]*plan.Table{"public.t": {
	Source: "crm", RemoteSchema: "sales", Schema: "crm_sales", Name: "t",
	Columns: []plan.TableColumn{
		{Name: "a", Type: types.Int4.Type()},
		{Name: "s", Type: types.Int2.Type()},
		{Name: "n", Type: types.NumericType(10, 2)},
		{Name: "m", Type: mood.Type()},
		{Name: "xmin", Type: types.ObjectID.Type(), Hidden: true},
	},
}}}

func mustBind(t testing.TB, sql string, opts bind.Options) *plan.Query {
	t.Helper()
	query, _, err := sample.bind(t.Context(), sql, opts)
	if err != nil {
		t.Fatalf("%.100s: %v", sql, err)
	}
	return query
}

// exprs counts the expressions of a plan that pass a test.
func exprs(q *plan.Query, test func(plan.Expr) bool) (count int) {
	plan.Walk(q.Node, func(n plan.Node) {
		for _, e := range plan.Exprs(n) {
			plan.Visit(e, func(e plan.Expr) {
				if test(e) {
					count++
				}
			})
		}
	})
	return count
}

func TestNamesOfTheFederation(t *testing.T) {
	for sql, want := range map[string]string{
		"select * from t":                      "a s n m",
		"select xmin, t.xmin, (t).* from t":    "xmin xmin a s n m",
		"select * from t natural join t u":     "a s n m",
		"select crm_sales.t.a from t":          "a",
		"select fedproxy.crm_sales.t.a from t": "a",
		"select crm.sales.t.a from t":          "a",
		"select 'sad'::mood, '{glad}'::crm_sales.mood[] from t where m = 'sad'::crm.sales.mood": "mood mood",
	} {
		names := plan.Map(mustBind(t, sql, bind.Options{}).Fields, func(f plan.Field) string { return f.Name })
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got columns %q, want %q", sql, got, want)
		}
	}
}

func TestNumericsAreNarrowWhereTheScaleIsKnown(t *testing.T) {
	const wide = -1
	for expr, want := range map[string]int{
		"1.50": 2, "n * (1 - n)": 4, "n + '0.125'": 3, "a + 0.5": 1, "a::numeric": 0, "sum(n)": 2, "round(n, 1)": 1, "n::numeric": 2,
		"case when a > 0 then n end": 2, "coalesce(n, '1.25')": 2, "nullif(n, 0)": 2, "$1 * n": 5,
		"coalesce(n, 0)": wide, "n / 2": wide, "avg(n)": wide, "'NaN'::numeric(5,2)": wide, "1e38": wide,
	} {
		value, _ := types.Parse(types.Numeric.Type(), "0.125", nil)
		opts := bind.Options{ParamTypes: []types.Type{types.Numeric.Type()}, ParamValues: []types.Value{value}}
		typ, got := mustBind(t, "select "+expr+" from t", opts).Cols[0].Type, wide
		if typ.IsNarrow() {
			got = int(typ.Digits.Scale)
		}
		if got != want {
			t.Errorf("%s has scale %d, want %d", expr, got, want)
		}
	}
}

func TestConstantListsLeaveTheColumnBare(t *testing.T) {
	for _, cond := range []string{
		"s in (1, 2)", "s not in (1, 2, null)", "n in (1, 2.5)", "m in ('sad', 'glad')",
		"s = any ('{1,2}')", "a <> all (array[1, 2]::bigint[])", "n = any (array[1, 2])",
	} {
		q := mustBind(t, "select from t where "+cond, bind.Options{})
		if exprs(q, plan.Is[*plan.In]) != 1 || exprs(q, plan.Is[*plan.Cast]) != 0 {
			t.Errorf("%s is not one In over a column", cond)
		}
	}
}

func TestOperandsAreEvaluatedOnce(t *testing.T) {
	isRandom := func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && call.Func.Name == "random"
	}
	for _, form := range []string{
		"select nullif(%s, 0) from t", "select case %s when 1 then 1 when 2 then 2 end from t",
		"select from t where %s in (1, 2, a)", "select sum(nullif(%s, 0)) from t", "select (%s, a) < (1, 2) from t",
		"select rank() over w, sum(a) over w from t window w as (order by %s)", "select %s from t group by 1 order by 1",
	} {
		for operand, test := range map[string]func(plan.Expr) bool{
			"random()": isRandom, "(select max(a) from t)": plan.Is[*plan.Subquery],
		} {
			sql := fmt.Sprintf(form, operand)
			if count := exprs(mustBind(t, sql, bind.Options{}), test); count != 1 {
				t.Errorf("%s: the operand stands %d times", sql, count)
			}
		}
	}
}

func numbered(format string, count int, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestLargeStatementsBind(t *testing.T) {
	for _, sql := range []string{
		"select from t where a in (" + numbered("%d", 100_000, ",") + ")",
		"values " + numbered("(%d, 'a', 1.5)", 10_000, ","),
		"select from t where " + numbered("a = %d", 10_000, " or "),
		"select " + numbered("%d", parse.MaxDepth/2, "+"),
		numbered("select %d", parse.MaxDepth/2, " union "),
		"select from " + numbered("t t%d", 1000, ","),
	} {
		mustBind(t, sql, bind.Options{})
	}
}

func TestLimits(t *testing.T) {
	for sql, want := range map[string]pgerr.Code{
		"select " + strings.Repeat("nullif(", 60) + "a" + strings.Repeat(", 0)", 60) + " from t": pgerr.StatementTooComplex,
		"select from " + numbered("t t%d", parse.MaxDepth+1, ","):                                pgerr.StatementTooComplex,
		"with " + numbered("c%d as (select)", parse.MaxDepth+1, ",") + " select":                 pgerr.StatementTooComplex,
		"select " + numbered("%d", 1665, ","):                                                    pgerr.TooManyColumns,
		"select $1":                                                                              pgerr.UndefinedParameter,
	} {
		if _, _, err := sample.bind(t.Context(), sql, bind.Options{}); pgerr.CodeOf(err) != want {
			t.Errorf("%.60s: got %v, want %s", sql, err, want)
		}
	}
}

func TestViewDefinedByItself(t *testing.T) {
	names := &oracle{tables: map[string]*plan.Table{"v": {Name: "v", Definition: "select * from v"}}}
	if _, _, err := names.bind(t.Context(), "table v", bind.Options{}); pgerr.CodeOf(err) != pgerr.InvalidObjectDefinition {
		t.Errorf("got %v", err)
	}
}

func BenchmarkQuery(b *testing.B) {
	statements, err := parse.Statements(
		"select t.a, sum(t.n * (1 - u.n)) from t join t u using (s) where t.a in (1, 2, 3) and u.m = 'sad' group by 1 order by 2 desc limit 10")
	if err != nil {
		b.Fatal(err)
	}
	opts := bind.Options{Names: sample, Env: &functions.Env{Format: types.DefaultFormat()}}
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := bind.Query(b.Context(), statements[0], statements[0].Node, opts); err != nil {
			b.Fatal(err)
		}
	}
}
