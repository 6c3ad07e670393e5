package tests

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"fedproxy/internal/testenv"
	"fedproxy/tests/harness"
)

func TestPgxInEveryMode(t *testing.T) {
	rig := harness.New(t)
	rig.Source(t, "crm", testenv.Postgres).Both(t, `
		CREATE TABLE people (id integer, name varchar(20), joined timestamp, active boolean);
		INSERT INTO people VALUES (1, 'Ann', '2024-01-02 03:04:05.678', true), (2, 'O''Hara', NULL, false)`)
	rig.Source(t, "shop", testenv.MySQLKinds()[0]).Both(t, `
		CREATE TABLE orders (person integer, total numeric(8,2));
		INSERT INTO orders VALUES (1, 10.50), (1, 0.25), (2, 7), (3, NULL)`)
	rig.Start(t)

	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) {
			option := "&default_query_exec_mode=" + mode
			want, got := pgxWork(t, testenv.Connect(t, rig.Oracle.URL+option)), pgxWork(t, testenv.Connect(t, rig.Proxy.URL+option))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-PostgreSQL +fedproxy):\n%s", diff)
			}
		})
	}
	t.Run("syntax error", func(t *testing.T) {
		const sql = "SELECT 'é';\nSELECT name FROM crm.people WHERE ORDER BY 1"
		want, got := wantFailure(t, rig.Oracle.Connect(t), sql, "42601"), wantFailure(t, testenv.Connect(t, rig.Proxy.URL), sql, "42601")
		if got.Position != want.Position || got.Message != want.Message {
			t.Errorf("got %q at %d, want %q at %d", got.Message, got.Position, want.Message, want.Position)
		}
	})
}

// pgxWork runs some queries one by one, and again as a batch in a transaction. It returns their rows as text.
func pgxWork(t *testing.T, conn *pgx.Conn) (results []string) {
	ctx := patient(t)
	collect := func(rows pgx.Rows) error {
		maps, err := pgx.CollectRows(rows, pgx.RowToMap)
		text, _ := json.Marshal(maps)
		results = append(results, string(text))
		return err
	}
	var batch pgx.Batch
	batch.Queue("SELECT * FROM crm.people WHERE name = $1 OR joined < $2 ORDER BY id", "O'Hara", time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
	batch.Queue(`SELECT name, sum(total), avg(total) FROM crm.people JOIN shop.orders ON person = id
		WHERE total > $1 AND id = ANY($2) GROUP BY name ORDER BY name LIMIT $3`, 0.1, []int32{1, 2}, 5)
	batch.Queue("SELECT $1::bytea AS bytes, $2::int AS nothing, $3::bool AS yes", []byte{0, 255}, nil, true)
	for _, query := range batch.QueuedQueries {
		rows, _ := conn.Query(ctx, query.SQL, query.Arguments...)
		if err := collect(rows); err != nil {
			t.Fatal(query.SQL, err)
		}
		query.Query(collect)
	}
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err := errors.Join(err, conn.Ping(ctx), conn.DeallocateAll(ctx)); err != nil {
		t.Fatal(err)
	}
	return results
}

func TestOverflowRunsAgainWide(t *testing.T) {
	rig := harness.New(t)
	rig.Source(t, "crm", testenv.Postgres).Both(t, `
		CREATE TABLE amounts (big numeric(30,0), odd numeric(5,2));
		INSERT INTO amounts VALUES (123456789012345678901234567890, 'NaN'), (2, 1.5)`)
	rig.Start(t)
	rig.Compare(t, "SELECT big * big FROM crm.amounts")
	rig.Compare(t, "SELECT odd + $1 FROM crm.amounts", "1")
}
