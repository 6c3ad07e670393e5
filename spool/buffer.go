package spool

import (
	"context"
	"errors"
	"io"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/workload"
)

// ErrClosed comes from a buffer that was closed, and tells a pipe's writer that its reader has left.
var ErrClosed = errors.New("the spool buffer is closed")

var errSecondReader = errors.New("a spool pipe was opened twice")

var errSpillOff = pgerr.New(pgerr.OutOfMemory, "out of memory").
	WithDetail("The query's rows do not fit in the spool's memory, and spill_mode is off.").
	WithHint("Set spill_mode to auto, or raise the memory limit.")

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
	files   files

	mu sync.Mutex
	// query comes with the first batch, and is nil outside a statement.
	query   *workload.Query
	changed chan struct{} // closed by the next change; nil while nobody waits
	chunks  []*chunk
	dropped int // chunks that a pipe has handed on
	// end is nil while the buffer fills, then io.EOF or what broke it.
	end             error
	bounded, opened bool
	// lead is how many bytes a bounded pipe takes as if it were not.
	lead int64
	// evictable is set once the memory tier may move the buffer's batches to disk.
	evictable   bool
	rows, bytes int64
}

// chunk is a batch in memory, or else where it lies.
type chunk struct {
	batch *batch.Batch
	bytes int64
	// end counts the rows up to and including its own.
	end    int64
	extent extent
}

// Append adds a batch, which the caller must not change afterwards.
// The query of the first call's ctx pays for the buffer, and its spill mode applies.
func (b *Buffer) Append(ctx context.Context, next *batch.Batch) error {
	return b.append(ctx, &chunk{batch: next, bytes: next.Bytes()}, false)
}

// AppendCopy is Append for a batch whose memory the caller will use again. It makes no garbage on the way to the disk.
func (b *Buffer) AppendCopy(ctx context.Context, next *batch.Batch) error {
	return b.append(ctx, &chunk{batch: next, bytes: next.ValueBytes()}, true)
}

func (b *Buffer) append(ctx context.Context, c *chunk, lent bool) error {
	large, err := b.add(ctx, c, lent)
	if large {
		b.spool.memory.drain(ctx)
	}
	return err
}

func (b *Buffer) add(ctx context.Context, c *chunk, lent bool) (large bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dropped+len(b.chunks) == 0 {
		b.query = workload.QueryOf(ctx)
	}
	next := c.batch
	for b.end == nil && b.holdsBack() && b.isAhead(c.bytes) {
		if err := b.wait(ctx); err != nil {
			return false, err
		}
	}
	if b.end == nil && !b.reserve(c.bytes) {
		if b.query.SpillMode() == workload.SpillOff {
			return false, errSpillOff
		}
		// Readers go on meanwhile.
		b.mu.Unlock()
		c.batch = nil
		c.extent, err = b.files.write(ctx, b.query, next)
		b.mu.Lock()
	} else if lent {
		c.batch = next.Clone()
	}
	if b.end != nil {
		return false, ErrClosed
	}
	if err != nil {
		return false, err
	}
	large = !b.holdsBack() && b.bytes+c.bytes > smallBytes
	b.chunks = append(b.chunks, c)
	b.rows += int64(next.Rows)
	c.end = b.rows
	b.bytes += c.bytes
	if large && !b.evictable && b.query.SpillMode() == workload.SpillAuto {
		b.evictable = true
		b.spool.memory.add(b)
	}
	b.notify()
	return large, nil
}

func (b *Buffer) holdsBack() bool { return b.bounded && b.bytes >= b.lead }

// pipeChunks bounds a pipe whose batches have no columns, and so no size.
const pipeChunks = 1024

func (b *Buffer) isAhead(bytes int64) bool {
	return len(b.chunks) > 0 && b.memory.Used()+bytes > min(pipeBytes, b.memory.Limit()) || len(b.chunks) >= pipeChunks
}

func (b *Buffer) reserve(bytes int64) bool {
	switch {
	case b.holdsBack() || bytes == 0:
		b.memory.Reserve(bytes)
	case b.query.SpillMode() == workload.SpillForce:
		return false
	case b.memory.Used()+bytes <= smallBytes:
		b.memory.Reserve(bytes)
	case !b.memory.TryReserve(bytes):
		return false
	}
	b.query.AddMemory(bytes)
	return true
}

// release lets go of a chunk's batch, if it is in memory.
func (b *Buffer) release(c *chunk) {
	if c.batch != nil {
		c.batch = nil
		b.memory.Release(c.bytes)
		b.query.AddMemory(-c.bytes)
	}
}

// Finish ends the writing. Readers get err at once if it is not nil. Only the first call counts.
func (b *Buffer) Finish(err error) {
	b.files.finish()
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

// WithLead makes a new pipe take its first bytes as a buffer does, before it holds the writer back.
func (b *Buffer) WithLead(bytes int64) *Buffer {
	b.lead = bytes
	return b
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
	for _, c := range b.chunks {
		b.release(c)
	}
	if b.evictable {
		b.spool.memory.remove(b)
	}
	b.end, b.chunks = ErrClosed, nil
	b.notify()
	b.files.close()
	return nil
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
