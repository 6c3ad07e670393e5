// Package pgerr holds errors in the shape that PostgreSQL's clients expect: a
// SQLSTATE, a message that says what happened, a detail that says why and a
// hint that says what to do. None of them may hold a credential.
package pgerr

import (
	"context"
	"errors"
	"fmt"
)

// Code is a five-character SQLSTATE.
type Code string

// Error is an error or a notice as a client receives it.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Position counts characters of the statement text from 1; 0 means none.
	Position int
	// Cause is for errors.Is and the server's log. Clients never see it.
	Cause error
}

// New formats an error with the given SQLSTATE.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported refuses the named construct, such as "TABLESAMPLE".
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// WithDetail returns a copy of e with the detail set.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithHint returns a copy of e with the hint set.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithPosition returns a copy of e that points at a character of the statement.
func (e *Error) WithPosition(position int) *Error {
	c := *e
	c.Position = position
	return &c
}

// WithCause returns a copy of e that wraps cause.
func (e *Error) WithCause(cause error) *Error {
	c := *e
	c.Cause = cause
	return &c
}

// From returns the Error in err's chain. Any other error is a fault of
// fedproxy's, and its text, which a driver may have written, stays in Cause.
func From(err error) *Error {
	var e *Error
	switch {
	case errors.As(err, &e):
		return e
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request").WithCause(err)
	}
	return New(InternalError, "internal error").WithHint("The server's log has the cause.").WithCause(err)
}

// CodeOf returns the SQLSTATE that a client would see for err, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return From(err).Code
}
