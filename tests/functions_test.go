package tests

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
	"fedproxy/tests/harness"
)

const argumentsPerFunction = 12

// TestEveryFunctionOverColumns calls each overload on a table's columns and on
// constants. With pushdown it runs in PostgreSQL, and without it in the engine.
func TestEveryFunctionOverColumns(t *testing.T) {
	t.Parallel()
	cases := plan.Map(slices.Collect(functionstest.Cases(argumentsPerFunction)), withoutStatedDifferences)
	rig := harness.New(t)
	rig.Source(t, "src", testenv.Postgres).Both(t, argumentTable(cases))
	rig.Start(t)
	rig.Compare(t, "SET TIME ZONE 'America/New_York'")
	probe := rig.Oracle.Connect(t)
	if _, err := probe.Exec(t.Context(), "SET TIME ZONE 'America/New_York'"); err != nil {
		t.Fatal(err)
	}
	for number, c := range cases {
		if len(c.Rows) == 0 {
			continue
		}
		args := argumentColumns(c)
		copy(args, c.Literals(c.Rows[0][:c.DirectArgs()]))
		query := func(rows ...string) string {
			sql := fmt.Sprintf("SELECT n, %s FROM src.arguments WHERE call = %d AND n IN (%s)", c.SQL(args), number, strings.Join(rows, ", "))
			if c.Func.Kind == functions.KindAggregate {
				sql += " GROUP BY n"
			}
			return sql
		}
		// Rows go together by their outcome, since one that fails hides the others.
		for code, rows := range byOutcome(t, probe, len(c.Rows), query) {
			if code != "" {
				rows = rows[:1]
			}
			rig.CompareError(t, code, query(plan.Map(rows, strconv.Itoa)...))
			if code == "" && c.Func.Kind != functions.KindAggregate {
				rig.Compare(t, "SELECT "+c.SQL(c.Literals(c.Rows[rows[len(rows)/2]])))
			}
		}
	}
}

// withoutStatedDifferences drops the rows on which the manual says that fedproxy differs.
func withoutStatedDifferences(c functionstest.Case) functionstest.Case {
	isTimestamp := func(t types.Type) bool { return t.OID == types.Timestamp || t.OID == types.Timestamptz }
	c.Rows = slices.DeleteFunc(c.Rows, func(row []string) bool {
		return c.Func.Name == "sum" && row[0] == "-0" ||
			c.Func.Result == types.Bool && slices.ContainsFunc(c.Args, isTimestamp) && slices.Contains(row, "5874897-12-31")
	})
	return c
}

// byOutcome sorts row numbers by the SQLSTATE that PostgreSQL gives for them. It leaves out those with huge results.
func byOutcome(t *testing.T, oracle *pgx.Conn, rows int, query func(rows ...string) string) map[string][]int {
	outcomes := map[string][]int{}
	for n := range rows {
		code := ""
		var large bool
		err := oracle.QueryRow(t.Context(), "SELECT coalesce(sum(length(r::text)), 0) > 4000 FROM ("+query(strconv.Itoa(n))+" LIMIT 1000) r",
			pgx.QueryExecModeExec).Scan(&large)
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			code = failure.Code
		} else if err != nil {
			t.Fatal(err)
		}
		if !large {
			outcomes[code] = append(outcomes[code], n)
		}
	}
	return outcomes
}

// argumentColumns names a column for each argument's type and place.
func argumentColumns(c functionstest.Case) []string {
	names := make([]string, len(c.Args))
	for i, arg := range c.Args {
		names[i] = fmt.Sprintf("%s_%d", arg.Info().Name, i)
	}
	return names
}

func argumentTable(cases []functionstest.Case) string {
	definitions := []string{"call integer", "n integer"}
	var inserts strings.Builder
	for number, c := range cases {
		columns := argumentColumns(c)
		for i, name := range columns {
			if definition := fmt.Sprintf("%s %q", name, c.Args[i].Info().Name); !slices.Contains(definitions, definition) {
				definitions = append(definitions, definition)
			}
		}
		for n, row := range c.Rows {
			fmt.Fprintf(&inserts, "INSERT INTO arguments (%s) VALUES (%s);\n", strings.Join(append([]string{"call", "n"}, columns...), ", "),
				strings.Join(append([]string{fmt.Sprint(number), fmt.Sprint(n)}, c.Literals(row)...), ", "))
		}
	}
	return "CREATE TABLE arguments (" + strings.Join(definitions, ", ") + ", PRIMARY KEY (call, n));\n" + inserts.String()
}
