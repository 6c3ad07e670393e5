package mount

import (
	"context"
	"sync"
	"time"
)

const (
	// A value lasts ageFactor times as long as it took to read, so that keeping
	// it current costs a source 2% of the time at most.
	ageFactor = 50
	// quickLoad is how long a statement waits to replace a value that it could do with.
	quickLoad = 200 * time.Millisecond
	// Between two loads a cell rests as long as the first took, within these bounds.
	minRest, maxRest = 10 * time.Millisecond, time.Second
)

// Need says how a statement wants metadata.
type Need struct {
	// Start is when the statement began. A failure since then is not tried again.
	Start time.Time
	// Fresh asks for metadata that was read after Start.
	Fresh bool
	// Patience, if set, gives up on a load that has run for so long, and on a
	// source that is known to be slow in failing. The load goes on.
	Patience time.Duration
}

// cell caches one value that is slow to read. Loads belong to the mount, so a
// statement that is cancelled does not fail the others that wait with it.
type cell[T any] struct {
	mount  *Mount
	minAge time.Duration
	load   func(ctx context.Context, previous T) (T, error)

	mu    sync.Mutex
	value T
	// readAt is when the load of value began, or zero if there is no value.
	readAt time.Time
	// err, ended and took describe the latest load.
	err     error
	ended   time.Time
	took    time.Duration
	running *flight
}

type flight struct {
	started time.Time
	done    chan struct{}
}

func (c *cell[T]) get(ctx context.Context, need Need) (T, error) {
	for {
		running, deadline := c.next(need)
		if running == nil {
			return c.current(nil)
		}
		var expired <-chan time.Time
		if !deadline.IsZero() {
			expired = time.After(time.Until(deadline))
		}
		select {
		case <-running.done:
		case <-expired:
			return c.current(c.mount.tooSlow)
		case <-ctx.Done():
			var none T
			return none, context.Cause(ctx)
		}
	}
}

// current returns the value with the latest load's error, or with ifNone if no load has ended.
func (c *cell[T]) current(ifNone error) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended.IsZero() {
		return c.value, ifNone
	}
	return c.value, c.err
}

// next returns the load to wait for, which it may start, and until when; a zero time is no limit.
func (c *cell[T]) next(need Need) (*flight, time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil && c.ended.After(need.Start) {
		return nil, time.Time{}
	}
	usable := c.readAt.After(c.mount.invalidated()) && (!need.Fresh || !c.readAt.Before(need.Start))
	if usable && c.err == nil && need.Start.Sub(c.ended) < max(c.minAge, ageFactor*c.took) {
		return nil, time.Time{}
	}
	if c.running == nil {
		c.start()
	}
	switch {
	case usable || (need.Patience > 0 && c.err != nil):
		deadline := earlier(c.running.started, need.Start).Add(quickLoad)
		if c.took > quickLoad/4 || deadline.Before(time.Now()) {
			return nil, time.Time{}
		}
		return c.running, deadline
	case need.Patience > 0:
		return c.running, c.running.started.Add(need.Patience)
	}
	return c.running, time.Time{}
}

func (c *cell[T]) start() {
	running, previous := &flight{started: time.Now(), done: make(chan struct{})}, c.value
	notBefore := c.ended.Add(min(max(c.took, minRest), maxRest))
	c.running = running
	c.mount.loads.Go(func() {
		defer close(running.done)
		var value T
		began := time.Now()
		err := c.mount.read(notBefore, func(ctx context.Context) (err error) {
			began = time.Now()
			value, err = c.load(ctx, previous)
			return err
		})
		c.mu.Lock()
		defer c.mu.Unlock()
		c.running, c.err, c.ended, c.took = nil, err, time.Now(), time.Since(began)
		if err == nil {
			c.value, c.readAt = value, began
		}
	})
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
