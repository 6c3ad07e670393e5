package tests

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/testenv"
)

// patience bounds what a test waits for. It is no measure of speed.
const patience = time.Minute

// startProxy runs fedproxy with its files in dir until the test ends.
func startProxy(t *testing.T, dir string, flags ...string) *testenv.Proxy {
	t.Helper()
	proxy, err := testenv.StartProxy(t.Context(), dir, flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = proxy.Stop() // the test may have stopped it
		if t.Failed() {
			t.Logf("fedproxy's log:\n%.8000s", proxy.Log())
		}
	})
	return proxy
}

// deadAddress is a port of the test's own that hangs up on everyone.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func mustRun(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	if err := conn.PgConn().Exec(patient(t), sql).Close(); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// wantValue checks the first value of the last statement's result.
func wantValue(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	results, err := conn.PgConn().Exec(patient(t), sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if rows := results[len(results)-1].Rows; len(rows) == 0 || string(rows[0][0]) != want {
		t.Errorf("%s: got %q, want %q", sql, rows, want)
	}
}

// wantState returns the server's error, having checked its SQLSTATE.
func wantState(t *testing.T, err error, code string) pgconn.PgError {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != code {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	return *e
}

func wantFailure(t *testing.T, conn *pgx.Conn, sql, code string) pgconn.PgError {
	t.Helper()
	return wantState(t, conn.PgConn().Exec(patient(t), sql).Close(), code)
}

// awaitCount waits until count gives the wanted number.
func awaitCount(t *testing.T, what string, want int, count func() int) {
	t.Helper()
	err := testenv.Await(patient(t), func() error {
		if got := count(); got != want {
			return fmt.Errorf("%s: %d, want %d", what, got, want)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
