package mysql

import (
	"errors"

	"github.com/go-sql-driver/mysql"

	"fedproxy/connectors"
	"fedproxy/sql/pgerr"
)

// meaning is what one of the server's error numbers means in PostgreSQL's terms.
type meaning struct {
	code pgerr.Code
	// message replaces the server's, where that is about the generated statement and not the user's.
	message string
	stale   bool
	// fatal errors end the connection, or the transaction and with it the snapshot.
	fatal bool
}

var meanings = map[uint16]meaning{
	1038: {code: pgerr.OutOfMemory},
	1041: {code: pgerr.OutOfMemory},
	1044: {code: pgerr.InsufficientPrivilege},
	1049: {code: pgerr.InvalidSchemaName, stale: true},
	1053: {fatal: true}, // The server is shutting down.
	1054: {code: pgerr.UndefinedColumn, stale: true},
	1114: {code: pgerr.DiskFull},
	1116: {code: pgerr.ProgramLimitExceeded},
	1117: {code: pgerr.TooManyColumns},
	1142: {code: pgerr.InsufficientPrivilege},
	1143: {code: pgerr.InsufficientPrivilege},
	1146: {code: pgerr.UndefinedTable, stale: true},
	1205: {code: pgerr.LockNotAvailable, fatal: true},
	1213: {code: pgerr.DeadlockDetected, fatal: true},
	1242: {code: pgerr.CardinalityViolation, message: "more than one row returned by a subquery used as an expression"},
	1253: {code: pgerr.CollationMismatch, stale: true},
	1267: {code: pgerr.CollationMismatch, stale: true},
	1317: {code: pgerr.QueryCanceled},
	1356: {code: pgerr.InvalidObjectDefinition},
	1365: {code: pgerr.DivisionByZero, message: "division by zero"},
	1412: {code: pgerr.SerializationFailure, stale: true}, // The table was rebuilt after the snapshot.
	1436: {code: pgerr.StatementTooComplex},
	1473: {code: pgerr.StatementTooComplex},
	1690: {code: pgerr.NumericValueOutOfRange, message: "value out of range"},
	1927: {fatal: true},               // MariaDB: the connection was killed.
	1969: {code: pgerr.QueryCanceled}, // MariaDB: max_statement_time.
	3024: {code: pgerr.QueryCanceled}, // MySQL: max_execution_time.
	3169: {fatal: true},               // MySQL: the session was killed.
	4031: {fatal: true},               // MySQL: the connection was idle too long.
}

// externalError is PostgreSQL's fdw_error, for what has no closer twin.
const externalError pgerr.Code = "HV000"

// fail turns an error of the driver into one for fedproxy's client, and abandons a connection that is of no more use.
func (c *conn) fail(err error) error {
	if errors.Is(err, mysql.ErrPktTooLarge) {
		return c.origin.Reported(pgerr.ProgramLimitExceeded, "the statement is longer than its max_allowed_packet")
	}
	reported, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		c.socket.Abandon()
		return c.origin.Lost(plainly(err))
	}
	m, known := meanings[reported.Number]
	if m.fatal {
		c.socket.Abandon()
	}
	switch {
	case !known:
		return c.origin.Reported(externalError, reported.Message)
	case m.code == "":
		return c.origin.Lost(errors.New(reported.Message))
	case m.message != "":
		return c.origin.Reported(m.code, m.message)
	case m.stale:
		return c.origin.Reported(m.code, reported.Message).WithCause(connectors.ErrStaleMetadata)
	default:
		return c.origin.Reported(m.code, reported.Message)
	}
}
