package spool

import (
	"context"
	"io"
	"slices"

	"fedproxy/spool/batch"
)

// Open returns a reader that starts at the first batch and waits for those yet
// to come. A pipe can be opened once, and closing its reader closes it.
func (b *Buffer) Open(ctx context.Context) batch.Stream {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := &reader{ctx: ctx, buffer: b, owner: b.pipe && !b.opened}
	if b.pipe && b.opened {
		r.failure = errSecondReader
	}
	b.opened = true
	return r
}

type reader struct {
	ctx    context.Context
	buffer *Buffer
	next   int
	// owner is set for the one reader of a pipe.
	owner   bool
	failure error
	cache   blockCache
}

func (r *reader) Next() (*batch.Batch, error) {
	if r.failure != nil {
		return nil, r.failure
	}
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	c, err := r.buffer.take(r.ctx, r.next)
	if err != nil {
		return nil, err
	}
	if c.batch == nil {
		// A reader that went on after a failure would skip rows.
		if c.batch, r.failure = r.buffer.load(r.ctx, c.extent, &r.cache); r.failure != nil {
			return nil, r.failure
		}
	}
	r.next++
	return c.batch, nil
}

// load reads a chunk that is not in memory, which a pipe then gives up.
func (b *Buffer) load(ctx context.Context, at extent, cache *blockCache) (*batch.Batch, error) {
	if b.pipe {
		defer b.files.discard(at)
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.sealed = slices.Grow(s.sealed[:0], at.length)[:at.length]
	if err := at.segment.read(ctx, s.sealed, at.offset, cache); err != nil {
		return nil, err
	}
	return b.spool.codec.decode(s.sealed, at.serial, b.columns)
}

func (r *reader) Close() error {
	if r.owner {
		return r.buffer.Close()
	}
	return nil
}

// take waits for the chunk of the given number, which a pipe then forgets.
func (b *Buffer) take(ctx context.Context, number int) (chunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.end == nil && number-b.dropped >= len(b.chunks) {
		if err := b.wait(ctx); err != nil {
			return chunk{}, err
		}
	}
	broken := b.end != nil && b.end != io.EOF //nolint:errorlint // An error that wraps io.EOF is a failure.
	if broken || number-b.dropped >= len(b.chunks) {
		return chunk{}, b.end
	}
	c := *b.chunks[number-b.dropped]
	if b.pipe {
		b.release(b.chunks[0])
		b.chunks = b.chunks[1:]
		b.dropped++
		b.notify()
	}
	return c, nil
}
