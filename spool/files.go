package spool

import (
	"context"
	"slices"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/workload"
)

// files are one buffer's segments. Its writer and whoever drains the memory may both write to them.
type files struct {
	codec *codec
	disk  *diskTier

	mu sync.Mutex
	// chunks counts the chunks in each segment that are still wanted.
	chunks map[*segment]int
	last   *segment
	closed bool
}

// extent finds a chunk.
type extent struct {
	segment *segment
	offset  int64
	length  int
	serial  uint64
}

// write stores a batch on disk, or in the object store if no room can be made for it there.
func (f *files) write(ctx context.Context, q *workload.Query, b *batch.Batch) (extent, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	serial := f.codec.encode(s, b)
	at, err := f.writeToDisk(ctx, q, s.sealed)
	if code := pgerr.CodeOf(err); f.disk.objects != nil && (code == pgerr.DiskFull || code == pgerr.ConfigurationLimitExceeded) {
		// The upload may outlast this call.
		at, err = f.writeToObjects(ctx, q, slices.Clone(s.sealed))
	}
	at.serial = serial
	return at, err
}

// writeToObjects makes a segment of one chunk.
func (f *files) writeToObjects(ctx context.Context, q *workload.Query, sealed []byte) (extent, error) {
	r, err := f.disk.objects.send(ctx, sealed)
	if err != nil {
		return extent{}, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		r.remove()
		return extent{}, ErrClosed
	}
	s := &segment{disk: f.disk, query: q}
	s.arrive(r)
	f.count(s, 1)
	return extent{segment: s, length: len(sealed)}, nil
}

func (f *files) count(s *segment, chunks int) {
	if f.chunks == nil {
		f.chunks = map[*segment]int{}
	}
	f.chunks[s] += chunks
}

func (f *files) writeToDisk(ctx context.Context, q *workload.Query, sealed []byte) (extent, error) {
	size := int64(len(sealed))
	if err := f.disk.reserve(ctx, q, size); err != nil {
		return extent{}, err
	}
	at, err := f.append(q, sealed)
	// Other programs can fill the device before the capacity is reached.
	for pgerr.CodeOf(err) == pgerr.DiskFull && f.disk.moveAny(ctx) {
		at, err = f.append(q, sealed)
	}
	if err != nil {
		f.disk.roomOf(q).Release(size)
		return extent{}, err
	}
	q.AddSpilled(workload.SpoolDisk, size)
	f.disk.written.Add(size)
	return at, nil
}

func (f *files) append(q *workload.Query, data []byte) (extent, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.closed {
		if f.last != nil {
			offset, taken, err := f.last.append(data)
			if err != nil {
				return extent{}, err
			}
			if taken {
				f.count(f.last, 1)
				return extent{segment: f.last, offset: offset, length: len(data)}, nil
			}
		}
		next, err := f.disk.newSegment(q)
		if err != nil {
			return extent{}, err
		}
		f.last = next
		f.count(next, 0)
	}
	return extent{}, ErrClosed
}

// discard gives up a chunk, and with the last one its segment.
func (f *files) discard(at extent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return
	}
	if f.chunks[at.segment]--; f.chunks[at.segment] == 0 {
		delete(f.chunks, at.segment)
		at.segment.drop()
	}
}

// finish lets the last segment move on, though it is not full.
func (f *files) finish() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.last != nil {
		f.last.finish()
	}
}

func (f *files) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.chunks {
		s.drop()
	}
	f.chunks, f.last, f.closed = nil, nil, true
}
