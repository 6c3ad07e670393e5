package wire

import (
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"go.uber.org/goleak"

	"fedproxy/sql/pgerr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func waitingServer(t *testing.T) (address string, waiting chan error, stop func()) {
	config, waiting := testConfig(), make(chan error, 2)
	config.Handler = fake{waiting}
	address, stop = serve(t, config)
	return address, waiting, stop
}

func TestPanicEndsOneStatement(t *testing.T) {
	address, _, _ := waitingServer(t)
	conn := mustDial(t, address)
	wantCode(t, conn.Exec(t.Context(), "panic").Close(), pgerr.InternalError)
	wantCode(t, conn.Exec(t.Context(), "more").Close(), "")
}

func TestCancelNeedsTheSecret(t *testing.T) {
	address, waiting, _ := waitingServer(t)
	conn := mustDial(t, address)
	result := conn.Exec(t.Context(), "wait")
	wantCode(t, <-waiting, "")
	wrong := append([]byte{^conn.SecretKey()[0]}, conn.SecretKey()[1:]...)
	exchange(t, address, encode(&pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: wrong}))
	select {
	case err := <-waiting:
		t.Fatal("a wrong secret ended the statement:", err)
	case <-time.After(2 * watchDelay):
	}
	wantCode(t, conn.CancelRequest(t.Context()), "")
	wantCode(t, result.Close(), pgerr.QueryCanceled)
	wantCode(t, conn.Exec(t.Context(), "more").Close(), "")
}

func TestDisconnectEndsTheStatement(t *testing.T) {
	address, waiting, _ := waitingServer(t)
	conn := mustDial(t, address)
	// The watcher has to read past what is queued.
	if _, err := conn.Conn().Write(encode(&pgproto3.Query{String: "wait"}, &pgproto3.Terminate{})); err != nil {
		t.Fatal(err)
	}
	wantCode(t, <-waiting, "")
	_ = conn.Conn().Close()
	if err := <-waiting; pgerr.CodeOf(err) != pgerr.ConnectionFailure {
		t.Errorf("the statement ended with %v", err)
	}
}

func TestShutdownTellsClients(t *testing.T) {
	address, waiting, stop := waitingServer(t)
	idle, result := mustDial(t, address), mustDial(t, address).Exec(t.Context(), "wait")
	wantCode(t, <-waiting, "")
	stop()
	wantCode(t, result.Close(), pgerr.AdminShutdown)
	wantCode(t, idle.WaitForNotification(t.Context()), pgerr.AdminShutdown)
}

func TestConnectionLimit(t *testing.T) {
	config := testConfig()
	config.MaxConnections = 1
	address, _ := serve(t, config)
	mustDial(t, address)
	_, err := dial(t, "bob", address)
	wantCode(t, err, pgerr.TooManyConnections)
}

func TestFailedLoginsLockOneUserOut(t *testing.T) {
	config := testConfig()
	config.Trust = false
	address, _ := serve(t, config)
	for _, attempt := range []struct {
		userinfo string
		want     pgerr.Code
	}{
		{"ann:sesame", ""},
		{"ann:barley", pgerr.InvalidPassword},
		{"ann:wheat", pgerr.InvalidPassword},
		{"ann:rye", pgerr.InvalidPassword},
		{"ann:sesame", pgerr.InvalidAuthorizationSpecification},
		{"bob:sesame", ""},
	} {
		_, err := dial(t, attempt.userinfo, address)
		wantCode(t, err, attempt.want)
	}
}

func TestLockoutEnds(t *testing.T) {
	failures, key, now := newFailedLogins(1), loginKey{user: "ann"}, time.Now()
	if failures.judge(key, false, now) == nil || failures.judge(key, true, now) == nil {
		t.Error("no lockout")
	}
	if err := failures.judge(key, true, now.Add(failedLoginWindow)); err != nil || len(failures.recent) > 0 {
		t.Errorf("after the window: %v, with %d entries", err, len(failures.recent))
	}
}

func TestTrustIsForLoopback(t *testing.T) {
	c := &conn{server: NewServer(testConfig())}
	err := c.authenticate(&Client{Address: netip.MustParseAddrPort("192.0.2.1:5000")})
	if pgerr.CodeOf(err) != pgerr.InvalidAuthorizationSpecification {
		t.Errorf("got %v", err)
	}
}

func TestSilentClientIsDropped(t *testing.T) {
	config := testConfig()
	config.LoginTimeout = 20 * time.Millisecond
	address, _ := serve(t, config)
	if answer := exchange(t, address, nil); len(answer) > 0 {
		t.Errorf("got %q", answer)
	}
}

func TestBadMessages(t *testing.T) {
	address, _ := serve(t, testConfig())
	for name, c := range map[string]struct{ sent, want string }{
		"long startup":   {"\x00\x01\x00\x00", "C08P01"},
		"HTTP":           {"GET / HTTP/1.1\r\n\r\n", "C08P01"},
		"protocol 2":     {"\x00\x00\x00\x08\x00\x02\x00\x00", "C0A000"},
		"TLS twice":      {string(encode(&pgproto3.SSLRequest{}, &pgproto3.SSLRequest{})), "C0A000"},
		"no user":        {string(encode(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"a": "b"}})), "C28000"},
		"huge query":     {string(encode(startup)) + "Q\x7f\xff\xff\xff", "C08P01"},
		"unknown type":   {string(encode(startup)) + "?\x00\x00\x00\x04", "C08P01"},
		"cut-off bind":   {string(encode(startup)) + "B\x00\x00\x00\x05x" + string(encode(&pgproto3.Terminate{})), "SERROR\x00VERROR\x00C08P01"},
		"newer protocol": {string(encode(&pgproto3.GSSEncRequest{}, &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion32, Parameters: startup.Parameters}, &pgproto3.Terminate{})), "Nv"},
	} {
		if answer := exchange(t, address, []byte(c.sent)); !strings.Contains(string(answer), c.want) {
			t.Errorf("%s: got %q, want %q in it", name, answer, c.want)
		}
	}
}

var startup = &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann"}}

func encode(messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		data, _ = message.Encode(data)
	}
	return data
}

// exchange sends bytes, and returns all that the server sends before it hangs up.
func exchange(t *testing.T, address string, data []byte) []byte {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	if _, err := socket.Write(data); err != nil {
		t.Fatal(err)
	}
	answer, err := io.ReadAll(socket)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}
