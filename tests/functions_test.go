package tests

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/tests/harness"
)

const argumentsPerFunction = 12

// TestEveryFunctionOverColumns calls each overload on a table's columns and on
// constants. With pushdown it runs in PostgreSQL, and without it in the engine.
func TestEveryFunctionOverColumns(t *testing.T) {
	t.Parallel()
	cases := slices.Collect(functionstest.Cases(argumentsPerFunction))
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
			compareOutcome(t, rig, query(rows...))
		}
		if c.Func.Kind != functions.KindAggregate && number%4 == 0 {
			compareOutcome(t, rig, "SELECT "+c.SQL(c.Literals(c.Rows[len(c.Rows)/2])))
		}
	}
}

// byOutcome sorts row numbers by the SQLSTATE that PostgreSQL gives for them.
func byOutcome(t *testing.T, oracle *pgx.Conn, rows int, query func(rows ...string) string) map[string][]string {
	outcomes := map[string][]string{}
	for n := range rows {
		code, row := "", fmt.Sprint(n)
		_, err := oracle.PgConn().Exec(t.Context(), query(row)).ReadAll()
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			code = failure.Code
		} else if err != nil {
			t.Fatal(err)
		}
		outcomes[code] = append(outcomes[code], row)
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
