package connectortest

import (
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
)

// line is a way to the database's server that a test can cut, as if the server had stopped.
type line struct {
	url, target string
	listener    net.Listener
	work        sync.WaitGroup
	// open counts the connections that their clients have not closed.
	open atomic.Int32

	mu    sync.Mutex
	up    bool
	conns []net.Conn
}

func (f *Fixture) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.Check(err)
	return listener
}

func (f *Fixture) newLine() *line {
	u, err := url.Parse(f.URL)
	f.Check(err)
	listener := f.listen()
	l := &line{target: u.Host, listener: listener, up: true}
	u.Host = listener.Addr().String()
	l.url = u.String()
	l.work.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			l.connect(client)
		}
	})
	f.Cleanup(func() {
		f.Check(listener.Close())
		l.setUp(false)
		l.work.Wait()
	})
	return l
}

func (l *line) connect(client net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.up {
		_ = client.Close()
		return
	}
	server, err := net.Dial("tcp", l.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l.conns = append(l.conns, client, server)
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	l.work.Go(func() { forward(client, server) })
	l.open.Add(1)
	l.work.Go(func() { forward(server, client); l.open.Add(-1) })
}

func (l *line) setUp(up bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.up = up; !up {
		for _, conn := range l.conns {
			_ = conn.Close()
		}
		l.conns = nil
	}
}
