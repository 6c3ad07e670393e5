package spool

import (
	"context"
	"errors"
	"io"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
	"fedproxy/workload"
)

// ErrClosed comes from a buffer that was closed, and tells a pipe's writer that its reader has left.
var ErrClosed = errors.New("the spool buffer is closed")

var errSecondReader = errors.New("a spool pipe was opened twice")

const (
	// pipeBytes is how far a pipe's writer may run ahead of its reader.
	pipeBytes = 8 << 20
	// smallBytes of each buffer stay in memory whatever the budget, so that small queries never wait for the disk.
	smallBytes = 256 << 10
)

// Buffer is a sequence of batches with one writer. Its readers may run while it fills.
type Buffer struct {
	spool   *Spool
	columns []types.Type
	memory  *workload.Budget
	pipe    bool

	mu      sync.Mutex
	changed chan struct{} // closed by the next change; nil while nobody waits
	chunks  []chunk
	dropped int // chunks that a pipe has handed on
	segment segment
	// end is nil while the buffer fills, then io.EOF or what broke it.
	end             error
	bounded, opened bool
	rows, bytes     int64
}

// chunk is a batch in memory, or else where it lies in the segment.
type chunk struct {
	batch  *batch.Batch
	bytes  int64
	extent extent
}

// Append adds a batch, which the caller must not change afterwards.
func (b *Buffer) Append(ctx context.Context, next *batch.Batch) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := chunk{batch: next, bytes: next.Bytes()}
	for b.end == nil && b.bounded && b.isAhead(c.bytes) {
		if err := b.wait(ctx); err != nil {
			return err
		}
	}
	if b.end == nil && !b.reserve(c.bytes) {
		var err error
		if c, err = b.spill(c); err != nil {
			return err
		}
	}
	if b.end != nil {
		return ErrClosed
	}
	b.chunks = append(b.chunks, c)
	b.rows += int64(next.Rows)
	b.bytes += c.bytes
	b.notify()
	return nil
}

// pipeChunks bounds a pipe whose batches have no columns, and so no size.
const pipeChunks = 1024

func (b *Buffer) isAhead(bytes int64) bool {
	return len(b.chunks) > 0 && b.memory.Used()+bytes > min(pipeBytes, b.memory.Limit()) || len(b.chunks) >= pipeChunks
}

func (b *Buffer) reserve(bytes int64) bool {
	if b.bounded || b.memory.Used()+bytes <= smallBytes || bytes == 0 {
		b.memory.Reserve(bytes)
		return true
	}
	return b.memory.TryReserve(bytes)
}

// spill writes a chunk to the segment, and lets readers go on meanwhile.
func (b *Buffer) spill(c chunk) (chunk, error) {
	if b.segment == nil {
		s, err := b.spool.newSegment()
		if err != nil {
			return c, err
		}
		b.segment = s
	}
	s := b.segment
	b.mu.Unlock()
	defer b.mu.Lock()
	at, err := writeChunk(s, c.batch)
	return chunk{bytes: c.bytes, extent: at}, err
}

// Finish ends the writing. Readers get err at once if it is not nil. Only the first call counts.
func (b *Buffer) Finish(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		err = io.EOF
	}
	if b.end == nil {
		b.end = err
		b.notify()
	}
}

// Unbound lets a pipe's writer run ahead of its reader without limit.
func (b *Buffer) Unbound() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bounded = false
	b.notify()
}

// Rows returns the rows appended so far.
func (b *Buffer) Rows() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.rows
}

// Bytes returns the size in memory of the batches appended so far, wherever they are now.
func (b *Buffer) Bytes() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes
}

// Close frees the buffer, and ends its writer and readers with ErrClosed. It may be called twice.
func (b *Buffer) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.memory.Release(b.memory.Used())
	s := b.segment
	b.end, b.chunks, b.segment = ErrClosed, nil, nil
	b.notify()
	if s == nil {
		return nil
	}
	return s.Close()
}

func (b *Buffer) notify() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// wait gives up the lock until the buffer changes.
func (b *Buffer) wait(ctx context.Context) error {
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	changed := b.changed
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
