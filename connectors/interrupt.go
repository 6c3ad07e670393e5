package connectors

import (
	"context"
	"time"
)

const (
	// firstInterrupt lets a statement that is all but done end by itself.
	firstInterrupt = 2 * time.Millisecond
	// nextInterrupt repeats the request: a server ignores one that overtakes its statement.
	nextInterrupt = 100 * time.Millisecond
	// patience is how long a server gets to stop a statement or to answer a trivial one.
	patience = 5 * time.Second
)

// watch interrupts conn's statement once ctx ends, and abandons the connection
// if that does not help. Call ended after reading the statement's last message:
// when it returns, no request is under way that could hit the next statement.
func watch(ctx context.Context, conn Conn) (ended func()) {
	over, idle := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(idle)
		if !interrupt(context.WithoutCancel(ctx), conn, over) {
			conn.Socket().Abandon()
		}
	})
	return func() {
		if !stop() {
			close(over)
			<-idle
		}
	}
}

// interrupt reports whether the statement was over in good time.
func interrupt(ctx context.Context, conn Conn, over <-chan struct{}) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for delay := firstInterrupt; ; delay = max(2*delay, nextInterrupt) {
		select {
		case <-over:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(delay):
		}
		if conn.Interrupt(ctx) != nil || ctx.Err() != nil {
			return false
		}
	}
}

// Run calls f, which runs whole statements on conn, and interrupts them if ctx ends.
func Run(ctx context.Context, conn Conn, f func() error) error {
	ended := watch(ctx, conn)
	err := f()
	ended()
	// An interrupted statement may seem to succeed, as MySQL's SLEEP does.
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Briefly calls f, which runs a trivial statement on conn. It abandons the
// connection if f fails or the server does not answer.
func Briefly(conn Conn, f func() error) error {
	defer time.AfterFunc(patience, conn.Socket().Abandon).Stop()
	err := f()
	if err != nil {
		conn.Socket().Abandon()
	}
	return err
}
