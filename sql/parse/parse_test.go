package parse_test

import (
	"strings"
	"testing"

	"fedproxy/sql/parse"
	"fedproxy/sql/pgerr"
)

func TestStatementsAreSplit(t *testing.T) {
	const sql = "select 'é;' ;; \n show all"
	statements, err := parse.Statements(sql)
	if err != nil || len(statements) != 2 {
		t.Fatalf("got %d statements and %v", len(statements), err)
	}
	for i, want := range []string{"select 'é;'", "show all"} {
		if s := statements[i]; s.Text != want || !strings.HasPrefix(sql[s.Offset:], want) {
			t.Errorf("statement %d is %q at %d, want %q", i, s.Text, s.Offset, want)
		}
	}
	if none, err := parse.Statements(" ; -- nothing"); err != nil || len(none) != 0 {
		t.Errorf("an empty text gave %v and %v", none, err)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		sql      string
		code     pgerr.Code
		position int
	}{
		{"select 'éé' frm t", pgerr.SyntaxError, 17},
		{"select 1; select (", pgerr.SyntaxError, 19},
		{"select 'a" + strings.Repeat(" ", parse.MaxDepth), pgerr.SyntaxError, 8},
		{"select sum(1) over (rows unbounded following)", pgerr.WindowingError, 26},
		{"select 1::float(99)", pgerr.InvalidParameterValue, 17},
		{"select '\xff'", pgerr.CharacterNotInRepertoire, 0},
		{"select 1\x00 + 1", pgerr.CharacterNotInRepertoire, 0},
		{`select E'\xff'`, pgerr.CharacterNotInRepertoire, 0},
	} {
		_, err := parse.Statements(c.sql)
		if got := pgerr.From(err); got.Code != c.code || got.Position != c.position {
			t.Errorf("%.40q: got %s at %d (%v), want %s at %d", c.sql, got.Code, got.Position, err, c.code, c.position)
		}
	}
}

// shape is a statement that grows by repeating open and closing around a core.
type shape struct{ head, open, core, closing string }

func (s shape) text(n int) string {
	return s.head + strings.Repeat(s.open, n) + s.core + strings.Repeat(s.closing, n)
}

func TestDeepStatementsAreRefused(t *testing.T) {
	for name, s := range map[string]shape{
		"operators":        {"select ", "1+", "1", ""},
		"prefix operators": {"select ", "not ", "true", ""},
		"casts":            {"select ", "", "1", "::a"},
		"tests":            {"select ", "", "1", " isnull"},
		"between":          {"select ", "", "1", " between 1 and 2 isnull"},
		"keyword columns":  {"select ", "t./**/or+", "1", ""},
		"unions":           {"", "select 1,2 union ", "select 1,2", ""},
		"keyword labels":   {"", "select 1 case union select 1 end union ", "select 1", ""},
		"joins":            {"select from a", "", "", " join b on c or d"},
		"parentheses":      {"select ", "(", "1", ",1)"},
		"arrays":           {"select array", "[", "1", "]"},
		"subqueries":       {"select ", "(select ", "1", ")"},
		"calls":            {"select ", "f(1 order by ", "1", ")"},
		"case":             {"select ", "case when a then ", "1", " end"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := parse.Statements(s.text(parse.MaxDepth / 8)); err != nil {
				t.Errorf("well under the limit: %v", err)
			}
			if _, err := parse.Statements(s.text(parse.MaxDepth + 1)); pgerr.CodeOf(err) != pgerr.StatementTooComplex {
				t.Errorf("over the limit: got %v", err)
			}
		})
	}
}

func TestChainsAddUpAcrossBrackets(t *testing.T) {
	sql := shape{"select ", "(", "1", strings.Repeat("+1", 300) + ")"}.text(300)
	if _, err := parse.Statements(sql); pgerr.CodeOf(err) != pgerr.StatementTooComplex {
		t.Errorf("got %v", err)
	}
}

func TestStatementsAtTheLimitParse(t *testing.T) {
	for _, s := range []shape{{"select ", "1+", "1", ""}, {"", "select 1 union ", "select 1", ""}, {"select ", "f(", "1", ")"}} {
		if _, err := parse.Statements(s.text(parse.MaxDepth - 2)); err != nil {
			t.Errorf("%q: %v", s.open, err)
		}
	}
}

func TestLongFlatStatementsParse(t *testing.T) {
	for _, c := range []struct {
		shape
		n int
	}{
		{shape{"select 1 in (", "1,", "1)", ""}, 500_000},
		{shape{"values ", "(1,-1),", "(1,1)", ""}, 10_000},
		{shape{"select ", "a between 1 and 2 and b=1 or ", "c", ""}, 5000},
		{shape{"select case ", "when a=1 then b+1 ", "end", ""}, 5000},
		{shape{"", "select 1 union select 2;", "", ""}, 5000},
	} {
		if _, err := parse.Statements(c.text(c.n)); err != nil {
			t.Errorf("%q: %v", c.open, err)
		}
	}
}
