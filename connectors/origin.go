package connectors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"fedproxy/sql/pgerr"
)

// Origin is the name of a source. Its methods make the errors that leave a connector.
type Origin string

// BadURL refuses the source's URL. The reason must quote nothing from the URL
// but a parameter's name: in a malformed one any part may be the password.
func (o Origin) BadURL(reason string) *pgerr.Error {
	return pgerr.New(pgerr.ConfigFileError, "invalid URL for source %q: %s", o, reason).
		WithHint("Percent-encode special characters in the user name and the password.")
}

// Unreachable reports a failure to connect.
func (o Origin) Unreachable(cause error) *pgerr.Error {
	return pgerr.New(pgerr.SQLClientUnableToEstablishSqlconnection, "could not connect to source %q", o).
		WithDetail("%s.", reason(cause))
}

// Lost reports a connection that broke.
func (o Origin) Lost(cause error) *pgerr.Error {
	return pgerr.New(pgerr.ConnectionFailure, "lost the connection to source %q", o).WithDetail("%s.", reason(cause))
}

// reason returns the innermost cause in words. The layers around it repeat
// parts of the URL, and so do the errors of a name look-up.
func reason(err error) string {
	var (
		lookup  *net.DNSError
		address *net.AddrError
		network net.Error
	)
	switch {
	case errors.As(err, &lookup), errors.As(err, &address):
		return "The host name could not be resolved"
	case errors.As(err, &network) && network.Timeout():
		return "The server did not answer in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "The server closed the connection"
	}
	return "The cause was: " + strings.TrimSuffix(innermost(err).Error(), ".")
}

func innermost(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		all := joined.Unwrap()
		return innermost(all[len(all)-1])
	}
	if inner := errors.Unwrap(err); inner != nil {
		return innermost(inner)
	}
	return err
}

// Reported passes on an error of the source's server. One about the data reads
// as PostgreSQL's own would, and names the source in its detail.
func (o Origin) Reported(code pgerr.Code, message string) *pgerr.Error {
	if strings.HasPrefix(string(code), "22") || code == pgerr.CardinalityViolation {
		return pgerr.New(code, "%s", message).WithDetail("The error arose in source %q.", o)
	}
	return pgerr.New(code, "source %q: %s", o, message)
}

// Changed reports that a column is no longer what the plan took it for.
func (o Origin) Changed(column string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the type of column %q has changed in source %q", column, o).
		WithHint("Run the statement again.").WithCause(ErrStaleMetadata)
}

// BadValue reports a value that could not be decoded. The cause is a
// *pgerr.Error that says why, or ErrStaleMetadata.
func (o Origin) BadValue(column string, cause error) *pgerr.Error {
	if errors.Is(cause, ErrStaleMetadata) {
		return o.Changed(column)
	}
	why := pgerr.From(cause)
	return pgerr.New(why.Code, "%s in column %q of source %q", why.Message, column, o).WithCause(cause)
}

// ErrMalformed is the cause of a BadValue whose bytes make no sense for their type.
var ErrMalformed = pgerr.New(pgerr.InvalidBinaryRepresentation, "malformed value")

// orCause returns why ctx ended, if it has, since that explains whatever failed after it.
func orCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// UnknownParameter refuses a parameter of the source's URL.
func (o Origin) UnknownParameter(name string) *pgerr.Error {
	return o.BadURL(fmt.Sprintf("parameter %q or its value is not supported", name))
}
