package engine

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// Config describes an Engine.
type Config struct {
	// Memory is the server's budget, of which the engine takes its share.
	Memory *workload.Budget
	// Dir holds the spill folders. It is made if it is missing, and servers may share it.
	Dir string
}

// Inputs opens the rows of a plan.Fetched, by its fragment's number. The engine
// calls it from any goroutine, and closes the stream, which must end when ctx does.
// It is called at most once for each Fetched node, except that one within a
// Recursive's Step may be read in every round.
type Inputs func(ctx context.Context, fragment int) (batch.Stream, error)

// Engine runs plans. It is safe for concurrent use.
type Engine struct {
	dir   string
	grant *workload.Budget

	mu sync.Mutex
	// shared is nil once the engine is closed.
	shared *instance
}

// Open starts an engine.
func Open(config Config) (*Engine, error) {
	e := &Engine{dir: config.Dir, grant: config.Memory.Share(workload.EngineShare)}
	var err error
	if e.shared, err = newLockedInstance(e.dir, e.grant.Limit()); err != nil {
		return nil, err
	}
	e.grant.Reserve(e.grant.Limit())
	return e, nil
}

// disabledOptimizers are the passes that must not run.
var disabledOptimizers = []string{
	// These would scan an input twice.
	"window_self_join", "late_materialization",
	// The plan already shares what it should, and a user may have turned that off.
	"common_subplan",
	// The plan's joins are ordered already, by numbers of distinct values that the engine cannot be given.
	"join_order",
	// This one mixes up the columns of a correlated ROLLUP, and fails with an internal error.
	"grouping_sets",
}

// newLockedInstance returns an instance for generated SQL.
func newLockedInstance(dir string, memoryLimit int64) (*instance, error) {
	in, err := newInstance(dir, map[string]string{
		"memory_limit":                 strconv.FormatInt(memoryLimit, 10) + "B",
		"allocator_background_threads": "true", // gives freed memory back to the system
		"ieee_floating_point_ops":      "false",
		"max_expression_depth":         "2000", // planning takes time cubic in the depth, and cannot be interrupted
		"disabled_optimizers":          strings.Join(disabledOptimizers, ","),
	})
	if err != nil {
		return nil, err
	}
	err = in.use(func(c *connection) error {
		return errors.Join(registerCallbacks(c.conn), c.exec(context.Background(), `
			SET allowed_configs = ['streaming_buffer_size'];
			SET enable_external_access = false;
			SET lock_configuration = true`))
	})
	if err != nil {
		return nil, errors.Join(err, in.retire())
	}
	return in, nil
}

// Run starts r, which has no Scan. Its rows are computed as the stream is read.
// Cancelling ctx ends it in ctx's cause.
func (e *Engine) Run(ctx context.Context, r plan.Relation, env *functions.Env, inputs Inputs) (batch.Stream, error) {
	s := newStatement(ctx, inputs)
	sql, err := s.prepare(r, env)
	var c *connection
	if err == nil {
		c, err = e.connect()
	}
	if err != nil {
		_ = s.close() // It has opened nothing that could fail to close.
		return nil, err
	}
	return c.query(s, sql, r.Types())
}

// connect returns a connection, first replacing an instance that an internal error retired.
func (e *Engine) connect() (*connection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shared == nil {
		return nil, errRetired
	}
	if c, err := e.shared.acquire(); err == nil {
		return c, nil
	}
	fresh, err := newLockedInstance(e.dir, e.grant.Limit())
	if err != nil {
		return nil, err
	}
	e.shared = fresh
	return fresh.acquire()
}

// Close stops the engine. Results that are still open may be read to their end.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shared == nil {
		return nil
	}
	last := e.shared
	e.shared = nil
	e.grant.Release(e.grant.Limit())
	return last.retire()
}
