// Package spool keeps batches between their writer and their readers: in
// memory while the budget lasts, and on local disk after that.
//
// What always holds:
//   - A reader sees the batches in the order in which they were appended, and
//     io.EOF only after a Finish without error.
//   - Only the server's user can read the files, and they have no name, so that
//     they vanish when they are closed or the process dies.
//   - Damage to a file is an error, never a wrong row.
package spool

import (
	"fmt"
	"os"

	"fedproxy/sql/types"
	"fedproxy/workload"
)

// Config describes a Spool.
type Config struct {
	// Memory is the server's budget, of which the spool takes its share.
	Memory *workload.Budget
	// Dir is the folder for files. It is made if it is missing.
	Dir string
}

// Spool makes buffers. It is safe for concurrent use.
type Spool struct {
	memory *workload.Budget
	// newSegment makes the place for what one buffer cannot keep in memory.
	newSegment func() (segment, error)
}

// New returns a Spool. It holds nothing that needs closing.
func New(config Config) (*Spool, error) {
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the spool's folder: %w", err)
	}
	return &Spool{
		memory:     config.Memory.Share(workload.SpoolShare),
		newSegment: func() (segment, error) { return newFileSegment(config.Dir) },
	}, nil
}

// bufferShare is the part of the spool's memory that one buffer may hold, so that it leaves room for others.
const bufferShare = 0.6

// NewBuffer returns a buffer that keeps its batches until it is closed, for any number of readers.
func (s *Spool) NewBuffer(columns []types.Type) *Buffer {
	return &Buffer{spool: s, columns: columns, memory: s.memory.Share(bufferShare)}
}

// NewPipe returns a buffer for one reader. It drops what was read, and holds
// the writer back while the reader lags, until Unbound is called.
func (s *Spool) NewPipe(columns []types.Type) *Buffer {
	b := s.NewBuffer(columns)
	b.pipe, b.bounded = true, true
	return b
}
