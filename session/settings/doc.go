// Package settings holds the run-time parameters of a session: which exist,
// which values they take, and how transactions undo changes to them.
//
// Text comes in and is checked once; typed values go out. A value that
// PostgreSQL would take but fedproxy cannot honour is refused with 0A000.
package settings
