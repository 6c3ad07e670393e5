package wire

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// replay is a socket on loopback whose client has sent all that it will.
type replay struct {
	net.Conn
	sent   io.Reader
	writes int
}

func (r *replay) Read(p []byte) (int, error) { return r.sent.Read(p) }

func (r *replay) Write(p []byte) (int, error) {
	r.writes++
	return len(p), nil
}

func (*replay) Close() error                     { return nil }
func (*replay) LocalAddr() net.Addr              { return &net.TCPAddr{IP: net.IPv6loopback} }
func (*replay) RemoteAddr() net.Addr             { return &net.TCPAddr{IP: net.IPv6loopback} }
func (*replay) SetDeadline(time.Time) error      { return nil }
func (*replay) SetReadDeadline(time.Time) error  { return nil }
func (*replay) SetWriteDeadline(time.Time) error { return nil }

func serveBytes(t *testing.T, config Config, data []byte) *replay {
	server, socket := NewServer(config), &replay{sent: bytes.NewReader(data)}
	server.pending <- struct{}{}
	server.serveConnection(t.Context(), socket)
	return socket
}

var extendedQuery = encode(
	&pgproto3.Parse{Name: "s", Query: "q", ParameterOIDs: []uint32{23}},
	&pgproto3.Bind{PreparedStatement: "s", ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{1}, nil}, ResultFormatCodes: []int16{0, 1}},
	&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Close{ObjectType: 'S'}, &pgproto3.Sync{},
)

func TestSmallQueryTakesOneWrite(t *testing.T) {
	if writes := serveBytes(t, testConfig(), append(encode(startup), extendedQuery...)).writes; writes != 2 {
		t.Errorf("a login and a query took %d writes", writes)
	}
}

// FuzzConnection looks for input that panics, or that takes memory out of proportion to its size.
func FuzzConnection(f *testing.F) {
	f.Add(true, append(encode(startup), extendedQuery...))
	f.Add(true, encode(&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}, startup, &pgproto3.Query{String: "q"}, &pgproto3.CopyDone{}))
	f.Add(true, encode(&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}))
	f.Add(true, append(encode(startup), "Q\x03\xff\xff\xffshort"...))
	f.Add(true, append(encode(startup), "B\x00\x00\x00\x0a\x00\x00\x00\x00\xff\xff"...))
	f.Add(false, encode(startup,
		&pgproto3.SASLInitialResponse{AuthMechanism: plainMechanism, Data: []byte("n,,n=,r=abc")},
		&pgproto3.SASLResponse{Data: []byte("c=biws,r=abc,p=AAAA")}))
	f.Fuzz(func(t *testing.T, trust bool, data []byte) {
		var panics bytes.Buffer
		config := testConfig()
		config.Trust, config.Log = trust, slog.New(slog.NewTextHandler(&panics, &slog.HandlerOptions{Level: slog.LevelError}))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		serveBytes(t, config, data)
		runtime.ReadMemStats(&after)
		if panics.Len() > 0 {
			t.Fatal(panics.String())
		}
		// pgproto3 makes room for as many as 65,535 arguments before it finds a Bind cut short.
		const perBind = 2 << 20
		allowed := uint64(1<<20 + 1000*len(data) + perBind*bytes.Count(data, []byte("B")))
		if used := after.TotalAlloc - before.TotalAlloc; used > allowed {
			t.Fatalf("%d bytes of input took %d bytes of memory", len(data), used)
		}
	})
}
