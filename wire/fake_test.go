package wire

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/xdg-go/scram"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// fake is a Handler whose one password is "sesame". Its sessions panic on the
// query "panic", and on "wait" until they are cancelled.
type fake struct {
	// waiting gets nil when a "wait" begins, and then what ended it.
	waiting chan error
}

func (fake) Credentials(string) scram.StoredCredentials {
	client, _ := scram.SHA256.NewClient("", "sesame", "")
	credentials, _ := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: "salt", Iters: 4096})
	return credentials
}

func (f fake) Open(ctx context.Context, client *Client) (Session, error) {
	s := &fakeSession{fake: f, out: client.Out}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s, nil
}

type fakeSession struct {
	fake
	out    *Writer
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (s *fakeSession) Query(sql string) error {
	switch {
	case s.waiting == nil:
	case sql == "panic":
		panic("on request")
	case sql == "wait":
		s.waiting <- nil
		<-s.ctx.Done()
		s.waiting <- context.Cause(s.ctx)
		return context.Cause(s.ctx)
	}
	s.out.Complete("DONE")
	return nil
}

func (s *fakeSession) Cancel()                               { s.cancel(context.Canceled) }
func (s *fakeSession) Execute(string, int64, bool) error     { return s.Query("") }
func (*fakeSession) Parse(string, string, []types.OID) error { return nil }
func (*fakeSession) Bind(Binding) error                      { return nil }
func (*fakeSession) CloseStatement(string)                   {}
func (*fakeSession) ClosePortal(string)                      {}
func (*fakeSession) Fail()                                   {}
func (*fakeSession) Sync() error                             { return nil }
func (*fakeSession) Ready() TransactionStatus                { return Idle }
func (*fakeSession) Close()                                  {}

func (*fakeSession) DescribePortal(string) (*Description, error) { return nil, nil }

func (*fakeSession) DescribeStatement(string) ([]types.OID, *Description, error) {
	return nil, nil, nil
}

func testConfig() Config {
	return Config{
		Handler: fake{}, Log: slog.New(slog.DiscardHandler), Trust: true,
		MaxConnections: 10, LoginTimeout: time.Minute, MaxFailedLogins: 3,
	}
}

// serve runs a server until stop is called or the test ends.
func serve(t *testing.T, config Config) (address string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		NewServer(config).Serve(ctx, listener)
	}()
	t.Cleanup(func() { <-stopped })
	return listener.Addr().String(), stop
}

func dial(t *testing.T, userinfo, address string) (*pgconn.PgConn, error) {
	conn, err := pgconn.Connect(t.Context(), "postgres://"+userinfo+"@"+address+"/db?sslmode=disable")
	if err == nil {
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	return conn, err
}

func mustDial(t *testing.T, address string) *pgconn.PgConn {
	t.Helper()
	conn, err := dial(t, "ann", address)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// wantCode checks an error from the server; the empty code wants none.
func wantCode(t *testing.T, err error, want pgerr.Code) {
	t.Helper()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == string(want) || err == nil && want == "" {
		return
	}
	t.Errorf("got %v, want SQLSTATE %q", err, want)
}
