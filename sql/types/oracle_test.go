package types_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// oracle is a PostgreSQL session with the same settings as format.
type oracle struct {
	conn   *pgx.Conn
	format *types.Format
}

func newOracle(t *testing.T) oracle {
	t.Helper()
	o := oracle{testenv.New(t, testenv.Postgres).Connect(t), types.DefaultFormat()}
	if _, err := o.set(t, "TimeZone", "America/New_York"); err != nil {
		t.Fatal(err)
	}
	var err error
	if o.format.Zone, err = types.LoadZone("America/New_York"); err != nil {
		t.Fatal(err)
	}
	return o
}

func (o oracle) set(t *testing.T, name, value string) (shown string, err error) {
	err = o.conn.QueryRow(t.Context(), "SELECT set_config($1, $2, false)", name, value).Scan(&shown)
	return shown, err
}

func named(t *testing.T, name string) types.Type {
	t.Helper()
	oid, ok := types.ByName(name)
	if !ok {
		t.Fatalf("no type %s", name)
	}
	return oid.Type()
}

// serverCode returns the SQLSTATE of the server's refusal. Any other error ends the test.
func serverCode(t *testing.T, err error) pgerr.Code {
	t.Helper()
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return pgerr.Code(refusal.Code)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ""
}

func (o oracle) describe(typ types.Type, v types.Value) string {
	return fmt.Sprintf("%q %x", types.AppendText(nil, typ, v, o.format), types.AppendBinary(nil, typ, v))
}

// checkLiterals compares how each literal is read, written and ordered.
func (o oracle) checkLiterals(t *testing.T, typ types.Type, literals []string) {
	t.Helper()
	var valid []string
	var values []types.Value
	differences := 0
	for _, literal := range literals {
		result := o.conn.PgConn().ExecParams(t.Context(), "SELECT $1, $1", [][]byte{[]byte(literal)},
			[]uint32{uint32(typ.OID)}, nil, []int16{pgx.TextFormatCode, pgx.BinaryFormatCode}).Read()
		v, err := types.Parse(typ, literal, o.format)
		got, want := fmt.Sprintf("ERROR: %v (SQLSTATE %s)", err, pgerr.CodeOf(err)), fmt.Sprint(result.Err)
		if err == nil {
			got = o.describe(typ, v)
		}
		if result.Err == nil {
			want = fmt.Sprintf("%q %x", result.Rows[0][0], result.Rows[0][1])
		}
		if got != want {
			if differences++; differences <= 8 {
				t.Errorf("%q as %s:\n got %.200s\nwant %.200s", literal, typ, got, want)
			}
		} else if err == nil {
			valid, values = append(valid, literal), append(values, v)
			if back, err := types.ParseBinary(typ, result.Rows[0][1]); err != nil || o.describe(typ, back) != want {
				t.Errorf("%q as %s does not survive its binary form: %v", literal, typ, err)
			}
		}
	}
	if typ.OID != types.JSON && typ.OID != types.OIDVector && typ.OID != types.Int2Vector {
		const most = 300
		o.checkOrder(t, typ, valid[:min(len(valid), most)], values)
	}
}

func (o oracle) checkOrder(t *testing.T, typ types.Type, literals []string, values []types.Value) {
	t.Helper()
	rows, _ := o.conn.Query(t.Context(), "SELECT dense_rank() OVER (ORDER BY literal::"+strconv.Quote(typ.Info().Name)+
		") FROM unnest($1::text[]) WITH ORDINALITY u(literal, n) ORDER BY n", literals)
	ranks, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil {
		t.Fatal(err)
	}
	keys := make([][]byte, len(ranks))
	for i := range ranks {
		keys[i] = types.AppendKey(nil, typ, values[i])
		for j := range i {
			want := cmp.Compare(ranks[i], ranks[j])
			isPrefix := want != 0 && (bytes.HasPrefix(keys[i], keys[j]) || bytes.HasPrefix(keys[j], keys[i]))
			if types.Compare(typ, values[i], values[j]) != want || bytes.Compare(keys[i], keys[j]) != want || isPrefix {
				t.Fatalf("%q against %q as %s: want %d", literals[i], literals[j], typ, want)
			}
		}
	}
}
