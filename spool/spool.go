// Package spool keeps batches between their writer and their readers: in
// memory while the budget lasts, then on local disk, then in an object store.
//
// A batch that leaves memory becomes a chunk, compressed and sealed. Chunks are
// appended to segments, which are files, and a segment moves to the object
// store whole.
//
// What always holds:
//   - A reader sees the batches in the order in which they were appended, and
//     io.EOF only after a Finish without error.
//   - Chunks are encrypted with a key that exists only in this process, and
//     damage to one is an error, never a wrong row.
//   - The files have no name, so they vanish when they are closed or the process
//     dies. Objects are removed when their buffer is closed, or else by a later server.
//   - A failure to move another query's data fails no query that has room for its own.
package spool

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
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
	// Limits are DefaultLimits if left empty.
	Limits Limits
	// Objects is the last tier, and may be nil. Log takes the failures of its upkeep.
	Objects ObjectStore
	Log     *slog.Logger
}

// Limits say when data moves on to the next tier.
type Limits struct {
	// MemoryShare is the spool's part of the server's budget, and BufferShare the part of that for one buffer.
	MemoryShare, BufferShare float64
	Memory, Disk             Watermarks
	// DiskCapacity is 0 for most of the space that is free at the start.
	DiskCapacity int64
}

// Watermarks are fractions of a tier's size. Once its use passes High, data moves on until it is down to Low.
type Watermarks struct{ High, Low float64 }

// DefaultLimits suit a server that has its disk mostly to itself.
var DefaultLimits = Limits{
	MemoryShare: workload.SpoolShare,
	BufferShare: 0.3,
	Memory:      Watermarks{High: 0.8, Low: 0.5},
	Disk:        Watermarks{High: 0.8, Low: 0.6},
}

func fraction(bytes int64, f float64) int64 { return int64(float64(bytes) * f) }

// Spool holds the tiers that all queries share. It is safe for concurrent use.
type Spool struct {
	memory *memoryTier
	disk   *diskTier
	codec  *codec
}

// New returns a Spool. It does not wait for the object store.
func New(config Config) (*Spool, error) {
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the spool's folder: %w", err)
	}
	limits := cmp.Or(config.Limits, DefaultLimits)
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	disk, err := newDiskTier(config.Dir, limits)
	if err == nil && config.Objects != nil {
		err = disk.overflowTo(config.Objects, config.Log)
	}
	if err != nil {
		return nil, fmt.Errorf("the spool's folder %s: %w", config.Dir, err)
	}
	return &Spool{memory: newMemoryTier(config.Memory, limits), disk: disk, codec: codec}, nil
}

// Close removes what is left in the object store. The buffers must be closed first.
func (s *Spool) Close() {
	if s.disk.objects != nil {
		s.disk.objects.close()
	}
}

// Totals describe the whole spool, in bytes.
type Totals struct {
	// Memory, Disk and Objects are held now. Disk includes the engines' folders.
	Memory, Disk, Objects     int64
	MemoryLimit, DiskCapacity int64
	// DiskWritten and ObjectsWritten count since the start.
	DiskWritten, ObjectsWritten int64
}

// Totals returns the spool's present state.
func (s *Spool) Totals() Totals {
	t := Totals{
		Memory: s.memory.budget.Used(), MemoryLimit: s.memory.budget.Limit(),
		Disk: s.disk.budget.Used(), DiskCapacity: s.disk.budget.Limit(),
		DiskWritten: s.disk.written.Load(),
	}
	if s.disk.objects != nil {
		t.Objects, t.ObjectsWritten = s.disk.objects.used.Load(), s.disk.objects.written.Load()
	}
	return t
}

// Disk returns the disk's capacity, of which each workload.Query has a part.
func (s *Spool) Disk() *workload.Budget { return s.disk.budget }

// ReserveDisk takes room for files that ctx's query writes by other means, and moves segments to the
// object store if that is needed. It fails with 53100 or 53400. The caller releases the room from the query's Disk.
func (s *Spool) ReserveDisk(ctx context.Context, bytes int64) error {
	return s.disk.reserve(ctx, workload.QueryOf(ctx), bytes)
}

// NewBuffer returns a buffer that keeps its batches until it is closed, for any number of readers.
func (s *Spool) NewBuffer(columns []types.Type) *Buffer { return s.NewSeries(columns)() }

// NewSeries returns a maker of buffers that together take the memory of one, for the parts or runs of one set of rows.
func (s *Spool) NewSeries(columns []types.Type) func() *Buffer {
	memory := s.memory.bufferBudget()
	return func() *Buffer {
		return &Buffer{spool: s, columns: columns, memory: memory, files: files{codec: s.codec, disk: s.disk}}
	}
}

// NewPipe returns a buffer for one reader. It drops what was read, and holds
// the writer back while the reader lags, until Unbound is called.
func (s *Spool) NewPipe(columns []types.Type) *Buffer {
	b := s.NewBuffer(columns)
	b.pipe, b.bounded = true, true
	return b
}
