// Package wire speaks the server's side of PostgreSQL's protocol, version 3.0:
// startup, TLS, SCRAM, the simple and the extended flow, COPY out and cancel
// requests. It knows no SQL. Messages come in, a Session is called, and what it
// gives to the Writer goes out.
//
// One goroutine serves a connection, so a client that reads slowly holds its
// statement back. Memory for a message is taken as its bytes arrive, never on
// the word of its header. A panic ends one statement or one connection.
package wire
