// Package session holds one client's state and sends each statement on its way.
// It implements wire.Handler: SQL comes in, and rows, tags and errors go out.
//
// A query is parsed once, but bound and planned at every execution, with its
// arguments as constants and under the grants of that moment. Everything else
// that a client can say (settings, transactions, cursors, roles) is done here.
//
// A session's methods run on its connection's goroutine. What other goroutines
// may reach, to cancel it or to list it, is under Session.mu. A portal owns its
// running query, and no portal outlives its session.
package session
