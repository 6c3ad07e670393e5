// Package oracle decides whether an answer is the one that PostgreSQL gives.
//
// Two answers agree on SQLSTATE, command tag, column names, type OIDs and
// values. They may differ only where SQL leaves room: in the order of rows that
// ORDER BY does not tell apart, in which of such rows a LIMIT keeps, and in the
// last digits of floats.
package oracle
