package bind_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/bind"
	"fedproxy/sql/functions"
	"fedproxy/sql/parse"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// oracle is a PostgreSQL database, and the Names of its tables.
type oracle struct {
	conn   *pgx.Conn
	tables map[string]*plan.Table
}

func newOracle(t testing.TB, schema string) *oracle {
	t.Helper()
	o := &oracle{conn: testenv.New(t, testenv.Postgres).Connect(t), tables: map[string]*plan.Table{}}
	if _, err := o.conn.Exec(t.Context(), schema); err != nil {
		t.Fatal(err)
	}
	rows, _ := o.conn.Query(t.Context(), `
		select relnamespace::regnamespace::text, relname, c.oid, coalesce(pg_get_viewdef(c.oid), ''),
			array(select unnest(conkey) - 1 from pg_constraint where conrelid = c.oid and contype = 'p'),
			attname, atttypid, atttypmod, attnotnull
		from pg_class c join pg_attribute on attrelid = c.oid
		where relowner = current_user::regrole and relkind in ('r', 'v') and attnum > 0 order by attnum`)
	var table plan.Table
	var key []int
	var c plan.TableColumn
	into := []any{&table.Schema, &table.Name, &table.OID, &table.Definition, &key, &c.Name, &c.Type.OID, &c.Type.Mod, &c.NotNull}
	_, err := pgx.ForEachRow(rows, into, func() error {
		name := table.Schema + "." + table.Name
		if o.tables[name] == nil {
			table.Indexes = []plan.Index{{Columns: slices.Clone(key), Primary: len(key) > 0}}
			o.tables[name] = new(table)
		}
		c.Type = types.WithMod(c.Type.OID, c.Type.Mod)
		o.tables[name].Columns = append(o.tables[name].Columns, c)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *oracle) Table(_ context.Context, parts []string) (*plan.Table, error) {
	name := strings.Join(parts, ".")
	for _, candidate := range []string{name, "public." + name} {
		if table := o.tables[candidate]; table != nil {
			return table, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
}

func (o *oracle) bind(ctx context.Context, sql string, opts bind.Options) (*plan.Query, []types.Type, error) {
	statements, err := parse.Statements(sql)
	if err != nil {
		return nil, nil, err
	}
	opts.Names, opts.Env = o, &functions.Env{Ctx: ctx, Format: types.DefaultFormat()}
	return bind.Query(ctx, statements[0], statements[0].Node, opts)
}

// description is what a client learns from Describe.
type description struct {
	Fields   []plan.Field
	Params   []types.OID
	Code     pgerr.Code
	Message  string
	Position int
}

func (o *oracle) describe(t *testing.T, sql string) description {
	t.Helper()
	described, err := o.conn.PgConn().Prepare(t.Context(), "", sql, nil)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return description{Code: pgerr.Code(failure.Code), Message: failure.Message, Position: int(failure.Position)}
	}
	if err != nil {
		t.Fatal(err)
	}
	return description{
		Params: plan.Map(described.ParamOIDs, func(oid uint32) types.OID { return types.OID(oid) }),
		Fields: plan.Map(described.Fields, func(f pgconn.FieldDescription) plan.Field {
			typ := types.Type{OID: types.OID(f.DataTypeOID), Mod: f.TypeModifier}
			return plan.Field{Name: f.Name, Type: typ, Table: types.OID(f.TableOID), Attribute: int16(f.TableAttributeNumber)}
		}),
	}
}

// check compares the binder's description of a statement with PostgreSQL's, and checks the plan.
func (o *oracle) check(t *testing.T, sql string) {
	t.Helper()
	want := o.describe(t, sql)
	for _, wide := range []bool{false, true} {
		var got description
		if query, params, err := o.bind(t.Context(), sql, bind.Options{Describe: true, WideNumerics: wide}); err != nil {
			failure := pgerr.From(err)
			got = description{Code: failure.Code, Message: failure.Message, Position: failure.Position}
		} else {
			checkPlan(t, sql, query, wide)
			got.Params = plan.Map(params, func(t types.Type) types.OID { return t.OID })
			got.Fields = plan.Map(query.Fields, func(f plan.Field) plan.Field {
				f.Type = f.Type.Wide()
				return f
			})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n(-PostgreSQL +fedproxy)\n%s", sql, diff)
			return
		}
	}
}

func checkPlan(t *testing.T, sql string, query *plan.Query, wide bool) {
	t.Helper()
	if err := plan.Check(&plan.Project{Input: query.Node, Items: plan.PassOn(query.Cols)}); err != nil {
		t.Errorf("%s\n%v", sql, err)
	}
	plan.Walk(query.Node, func(n plan.Node) {
		for _, e := range append(plan.Exprs(n), plan.AsExprs(n.Columns())...) {
			if wide && plan.Any(e, func(e plan.Expr) bool { return e.ResultType().IsNarrow() }) {
				t.Errorf("%s\n%T has a narrow numeric", sql, n)
			}
		}
	})
}

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Each line of the files is a statement, valid or not.
func TestDescribeMatchesPostgreSQL(t *testing.T) {
	o := newOracle(t, read(t, "testdata/schema.sql"))
	files, _ := filepath.Glob("testdata/describe/*.sql")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			for sql := range strings.Lines(read(t, file)) {
				o.check(t, strings.TrimSpace(sql))
			}
		})
	}
}

// Each line of the file is a SQLSTATE and a statement.
func TestRefusals(t *testing.T) {
	o := newOracle(t, read(t, "testdata/schema.sql"))
	for line := range strings.Lines(read(t, "testdata/refused.sql")) {
		code, sql, _ := strings.Cut(line, " ")
		if _, _, err := o.bind(t.Context(), sql, bind.Options{}); pgerr.CodeOf(err) != pgerr.Code(code) {
			t.Errorf("%s: got %s (%v), want %s", sql, pgerr.CodeOf(err), err, code)
		}
	}
}
