package spool

import (
	"context"
	"io"

	"fedproxy/spool/batch"
)

// Open returns a reader that starts at the first batch and waits for those yet
// to come. A pipe can be opened once, and closing its reader closes it.
func (b *Buffer) Open(ctx context.Context) batch.Stream {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := &reader{ctx: ctx, buffer: b, refused: b.pipe && b.opened}
	b.opened = true
	return r
}

type reader struct {
	ctx     context.Context
	buffer  *Buffer
	next    int
	refused bool
}

func (r *reader) Next() (*batch.Batch, error) {
	if r.refused {
		return nil, errSecondReader
	}
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	c, s, err := r.buffer.take(r.ctx, r.next)
	if err != nil {
		return nil, err
	}
	r.next++
	if c.batch != nil {
		return c.batch, nil
	}
	return readChunk(s, c.extent, r.buffer.columns)
}

func (r *reader) Close() error {
	if r.buffer.pipe && !r.refused {
		return r.buffer.Close()
	}
	return nil
}

// take waits for the chunk of the given number, which a pipe then forgets.
func (b *Buffer) take(ctx context.Context, number int) (chunk, segment, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.end == nil && number-b.dropped >= len(b.chunks) {
		if err := b.wait(ctx); err != nil {
			return chunk{}, nil, err
		}
	}
	broken := b.end != nil && b.end != io.EOF //nolint:errorlint // An error that wraps io.EOF is a failure.
	if broken || number-b.dropped >= len(b.chunks) {
		return chunk{}, nil, b.end
	}
	c := b.chunks[number-b.dropped]
	if b.pipe {
		b.chunks[0] = chunk{}
		b.chunks = b.chunks[1:]
		b.dropped++
		if c.batch != nil {
			b.memory.Release(c.bytes)
		}
		b.notify()
	}
	return c, b.segment, nil
}
