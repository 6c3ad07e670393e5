// Package tpc checks the answers to the TPC queries, at a small scale, with the
// tables spread over PostgreSQL and MySQL in several layouts.
package tpc
