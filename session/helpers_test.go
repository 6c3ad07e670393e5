package session_test

import (
	"context"
	"log/slog"
	"maps"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/config"
	"fedproxy/internal/server"
	"fedproxy/internal/testenv"
)

// pair is a PostgreSQL database, and a fedproxy that has it as the first schema of its search path.
type pair struct{ postgres, fedproxy string }

func newPair(t testing.TB) pair {
	t.Helper()
	db := testenv.New(t, testenv.Postgres)
	db.Exec(t, `
		CREATE TABLE items (id int PRIMARY KEY, name text, price numeric(8,2), added date);
		INSERT INTO items VALUES (1, 'one', 1.50, '2024-01-01'), (2, E'tab\there', NULL, '2024-02-29'),
			(3, 'quote " and, comma', -3, NULL), (4, '', 0, '1999-12-31'), (5, NULL, 99999.99, 'infinity');
		CREATE TABLE numbers AS SELECT n FROM generate_series(1, 20000) n`)
	c := config.Default()
	c.Listen, c.Auth, c.DataDir = "127.0.0.1:0", config.AuthTrust, t.TempDir()
	c.Sources["src"] = config.Source{URL: db.URL}
	c.Settings["search_path"] = config.Text{Value: "src"}
	running, err := server.Start(context.Background(), c, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := running.Close(); err != nil {
			t.Error(err)
		}
	})
	return pair{db.URL, "postgres://admin@" + running.Addr().String() + "/fedproxy"}
}

// connect sets what the two servers would otherwise differ in.
func connect(ctx context.Context, url string, parameters map[string]string) (*pgconn.PgConn, error) {
	c, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	c.RuntimeParams["timezone"] = "UTC"
	maps.Copy(c.RuntimeParams, parameters)
	return pgconn.ConnectConfig(ctx, c)
}
