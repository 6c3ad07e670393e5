// Package functions holds PostgreSQL's operators, casts, functions and
// aggregates: their signatures, the rules that pick an overload, and their
// implementations in Go.
//
// Each implementation is written once. It folds constants, and the engine calls
// it for whatever no built-in of its own computes as PostgreSQL does.
package functions

import (
	"context"
	"time"

	"fedproxy/sql/types"
)

// Kind says how a Func is called.
type Kind uint8

// The kinds of Func.
const (
	KindFunction Kind = iota
	KindOperator
	KindAggregate
	KindWindow
	// KindSyntax is grammar that evaluates like a function, such as GREATEST or ARRAY[...].
	KindSyntax
)

// Volatility says when a call may be evaluated ahead of time.
type Volatility uint8

// The volatilities, as in pg_proc.
const (
	Immutable Volatility = iota
	// Stable calls give one result throughout a statement, but depend on its Env.
	Stable
	Volatile
)

// Func is one overload. There is one *Func for each, so they compare with ==.
type Func struct {
	// Name is the function's name or the operator's symbol.
	Name string
	Kind Kind
	// Args and Result are as declared, and may be polymorphic.
	Args       []types.OID
	Result     types.OID
	Volatility Volatility
	// Strict functions give NULL for a NULL argument without being called, and
	// strict aggregates skip such a row.
	Strict     bool
	ReturnsSet bool

	// At most one of these is set; none if only a PostgreSQL source can run the Func.
	Scalar    Scalar
	Set       SetFunc
	Aggregate func(c *Call) Accumulator
}

// Call is one place in a statement that calls a Func. One goroutine uses it at a time.
type Call struct {
	Env *Env
	// Args and Result are the actual types.
	Args   []types.Type
	Result types.Type
}

// Scalar computes one value. It may keep the Values, but not the slice.
type Scalar func(c *Call, args []types.Value) (types.Value, error)

// SetFunc yields rows, each with one Value for every output column.
type SetFunc func(c *Call, args []types.Value, yield func(row ...types.Value) error) error

// Accumulator is the state of an aggregate for one group.
type Accumulator interface {
	// Add takes one row. An ordered-set aggregate gets its direct arguments
	// first and its rows in order.
	Add(args []types.Value) error
	// Merge takes in the rows of another state of the same call, which follow
	// its own, and leaves that state as it was.
	Merge(other Accumulator) error
	// Result may be called more than once.
	Result() (types.Value, error)
}

// Env is what stable and volatile functions may know of the running statement.
type Env struct {
	// Ctx ends when the statement is cancelled.
	Ctx            context.Context
	Format         *types.Format
	StatementStart time.Time
}
