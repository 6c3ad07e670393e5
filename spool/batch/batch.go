// Package batch holds rows as columns in Arrow's memory layout. Batches are
// what connectors decode into, what the spool keeps and what the engine reads
// and writes. A batch is never changed once it has been handed on.
package batch

import "fedproxy/sql/types"

// Batch is a run of rows. It may have rows and no columns.
type Batch struct {
	Rows    int
	Columns []Column
}

// Column holds one value for each row, as Type.Layout says.
type Column struct {
	Type types.Type
	// Valid has a bit set, lowest first, for each value that is not NULL. It is nil if all are.
	Valid []byte
	// Data holds the values end to end, little-endian. A NULL of fixed width takes its place too.
	Data []byte
	// Offsets, for layouts of varying width, puts row i at Data[Offsets[i]:Offsets[i+1]].
	Offsets []int32
}

// Stream yields batches to one reader.
type Stream interface {
	// Next returns a batch of at least one row. Only io.EOF means that the
	// result is complete; a stream that breaks ends in another error.
	Next() (*Batch, error)
	// Close frees the stream, and stops its work if that is unfinished. It may
	// be called twice, but not during Next: cancel the context to end that.
	Close() error
}
