package functions_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

const (
	zoneName = "America/New_York"
	// setLimit is how many rows of a set are compared.
	setLimit = 12
)

// oracle asks PostgreSQL. An outcome, of either side, is a SQLSTATE or a type and rows of text.
type oracle struct {
	conn *pgconn.PgConn
	env  *functions.Env
}

func newOracle(t *testing.T) oracle {
	t.Helper()
	conn := testenv.New(t, testenv.Postgres).Connect(t)
	if _, err := conn.Exec(t.Context(), "SET TimeZone = '"+zoneName+"'"); err != nil {
		t.Fatal(err)
	}
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	format := types.DefaultFormat()
	format.Zone = zone
	return oracle{conn.PgConn(), &functions.Env{Ctx: t.Context(), Format: format}}
}

// probe is a query of one column and our own outcome of it.
type probe struct{ sql, got string }

// compare reports the first few probes on which PostgreSQL disagrees.
func (o oracle) compare(t *testing.T, probes []probe) {
	t.Helper()
	pipeline := o.conn.StartPipeline(t.Context())
	for _, p := range probes {
		pipeline.SendQueryParams(p.sql, nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	if err := pipeline.Flush(); err != nil {
		t.Fatal(err)
	}
	differences := 0
	for _, p := range probes {
		if want := nextOutcome(t, pipeline); p.got != want {
			if differences++; differences <= 3 {
				t.Errorf("%s\n got %.300s\nwant %.300s", p.sql, p.got, want)
			}
		}
	}
	if err := pipeline.Close(); err != nil {
		t.Fatal(err)
	}
}

func nextOutcome(t *testing.T, pipeline *pgconn.Pipeline) (outcome string) {
	t.Helper()
	results, err := pipeline.GetResults()
	if reader, ok := results.(*pgconn.ResultReader); ok && err == nil {
		oid, rows := types.OID(0), []string{}
		if fields := reader.FieldDescriptions(); len(fields) > 0 {
			oid = types.OID(fields[0].DataTypeOID)
		}
		for reader.NextRow() {
			if text := reader.Values()[0]; text == nil {
				rows = append(rows, functionstest.Null)
			} else {
				rows = append(rows, string(text))
			}
		}
		_, err = reader.Close()
		outcome = fmt.Sprintf("%s %q", oid.Type(), rows)
	}
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		outcome = refusal.Code
	} else if err != nil {
		t.Fatal(err)
	}
	if _, err := pipeline.GetResults(); err != nil {
		t.Fatal(err)
	}
	return outcome
}

func (o oracle) outcome(result types.Type, values []types.Value, err error) string {
	if err != nil {
		return string(pgerr.CodeOf(err))
	}
	rows := make([]string, len(values))
	for i, v := range values {
		if rows[i] = functionstest.Null; !v.IsNull() {
			rows[i] = string(types.AppendText(nil, result, v, o.env.Format))
		}
	}
	return fmt.Sprintf("%s %q", result.OID.Type(), rows)
}

func (o oracle) parse(t *testing.T, of []types.Type, row []string) []types.Value {
	t.Helper()
	values := make([]types.Value, len(row))
	for i, text := range row {
		var err error
		if text != functionstest.Null {
			values[i], err = types.Parse(of[i], text, o.env.Format)
		}
		if err != nil {
			t.Fatalf("%q as %s: %v", text, of[i], err)
		}
	}
	return values
}

var errEnough = errors.New("enough rows")

// apply calls a function as the engine does. A row of several columns comes back as a record.
func apply(r functions.Resolution, call *functions.Call, args []types.Value) (values []types.Value, err error) {
	f := r.Func
	switch skipped := f.Strict && slices.Contains(args, types.Null); {
	case skipped && f.ReturnsSet:
		return nil, nil
	case skipped:
		return []types.Value{types.Null}, nil
	case !f.ReturnsSet:
		v, err := f.Scalar(call, args)
		return []types.Value{v}, err
	}
	err = f.Set(call, args, func(row ...types.Value) error {
		v := row[0]
		if len(row) > 1 {
			fields := make([]types.Field, len(row))
			for i := range row {
				fields[i] = types.Field{Type: r.Outputs[i].Type, Value: row[i]}
			}
			v = types.NewRecord(fields)
		}
		if values = append(values, v); len(values) == setLimit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return values, err
}

func isDocumentedRefusal(err error) bool {
	return pgerr.CodeOf(err) == pgerr.FeatureNotSupported &&
		(strings.HasPrefix(err.Error(), "conversion from") || strings.HasPrefix(err.Error(), "a named collating element"))
}

// callProbes makes a probe of each row, all through one Call so that its cache is put to the test.
func (o oracle) callProbes(t *testing.T, c functionstest.Case) (probes []probe) {
	t.Helper()
	r, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	call := &functions.Call{Env: o.env, Args: c.Args, Result: r.Result}
	for _, row := range c.Rows {
		values, err := apply(r, call, o.parse(t, c.Args, row))
		sql := fmt.Sprintf("SELECT %s LIMIT %d", c.SQL(c.Literals(row)), setLimit)
		if err != nil && !c.Func.CanFail {
			t.Errorf("%s: %v, though it cannot fail", sql, err)
		}
		if !isDocumentedRefusal(err) {
			probes = append(probes, probe{sql, o.outcome(r.Result, values, err)})
		}
	}
	return probes
}
