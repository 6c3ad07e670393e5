// Package connectors defines what fedproxy needs from a database. Each
// sub-folder implements it for one kind, and connectortest holds them all to it.
//
// Sources are only read. Every error that leaves a connector is a *pgerr.Error
// that names the source and holds no credential, or else the context's cause.
package connectors

import (
	"context"
	"errors"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// ErrStaleMetadata is in the chain of an error from a fetch that found a table
// changed or gone. The statement can be bound again on fresh metadata.
var ErrStaleMetadata = errors.New("a table changed at its source")

// Config describes one source. Opening a Source from it does no I/O.
type Config struct {
	Name, URL string
	// MaxConnections caps the connections that fetch or read metadata; 0 means
	// DefaultMaxConnections. See Pool.Inspect for the one exception.
	MaxConnections int
}

// Source is one configured backend. It is safe for concurrent use.
type Source interface {
	// Schemas lists the schemas, without the system's own.
	Schemas(ctx context.Context) ([]Schema, error)
	// Tables describes a schema's tables and views, without their statistics.
	Tables(ctx context.Context, schema string) ([]*plan.Table, error)
	// Statistics estimates a table's contents, cheaply.
	Statistics(ctx context.Context, table *plan.Table) (*plan.Statistics, error)
	// Judge says how faithfully the backend would run n, which reads only its
	// tables. It does no I/O. A Scan is always Exact. Columns that n does not
	// define count as an enclosing query's.
	Judge(n plan.Node) plan.Verdict
	// Describe shows people what Open would send.
	Describe(r plan.Relation) string
	// Costs says how fast the backend works.
	Costs() Costs
	// Begin reserves a connection for one consistent view. The caller closes it.
	Begin(ctx context.Context, options SnapshotOptions) (Snapshot, error)
	Close() error
}

// Schema is a schema as its source spells it.
type Schema struct {
	Name string
	// Default marks the schema that goes by the source's own name.
	Default bool
	// Folded marks a name that users write without quotes, whatever its case.
	Folded bool
}

// SnapshotOptions describe how a Snapshot will be used.
type SnapshotOptions struct {
	// Lone promises at most one fetch, which then needs no transaction.
	Lone bool
	// Lasting asks for one state across statements, as REPEATABLE READ does. A source
	// whose fetches are only consistent by themselves refuses with Origin.NoSnapshot.
	Lasting bool
	// Tables are those that the first statement may read.
	Tables []*plan.Table
	// BeforeWait, if set, is called before waiting for a connection, so that the
	// caller can free those that its own suspended statements hold.
	BeforeWait func()
}

// Snapshot runs fragments against one state of a Source. It is safe for concurrent use.
type Snapshot interface {
	// Open starts a fragment that Judge did not find Unfit, and may wait for an
	// earlier fetch to end. The batches have exactly r's types. Cancelling ctx,
	// or closing the stream early, stops the statement at the source.
	Open(ctx context.Context, r plan.Relation) (batch.Stream, error)
	// Close follows the closing of every stream.
	Close() error
}

// Connectionless is a Snapshot whose fetches never wait for each other.
type Connectionless interface{ Connectionless() }

// Relayer is a Snapshot that can send rows as the client wants them, undecoded.
type Relayer interface {
	// Relay is like Open. binary has an entry for each column. It returns nil,
	// having started nothing, if the rows would differ from fedproxy's own encoding.
	Relay(ctx context.Context, r plan.Relation, binary []bool, format *types.Format) (RawRows, error)
}

// RawRows are rows in PostgreSQL's wire formats.
type RawRows interface {
	// Next returns a row's fields, nil for NULL, which last until the next call.
	// Only io.EOF means that the result is complete.
	Next() ([][]byte, error)
	Close() error
}

// Costs are a backend's typical elapsed times in nanoseconds, as measured on two cores.
// Only their ratios matter.
type Costs struct {
	// Statement is the fixed cost of a fetch.
	Statement float64
	// ScanRow reads a row in table order; Lookup finds one through an index.
	ScanRow, Lookup float64
	// HashRow puts a row through a hash join, and is 0 for a backend that
	// joins through indexes wherever it can.
	HashRow float64
	// AggregateValue feeds one value to an aggregate.
	AggregateValue float64
	// GroupRow finds a row's group among a few. CacheMiss is added when they are many.
	GroupRow, CacheMiss float64
	// SendValue moves one value of a row into a batch.
	SendValue float64
	// Key sends and prepares one key of a dynamic filter.
	Key float64
}
