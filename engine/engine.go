package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fedproxy/spool/batch"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// Config describes an Engine.
type Config struct {
	// SharedMemory is the limit of the instance that RunShared uses.
	SharedMemory int64
	// Dir holds the spill folders. It is made if it is missing, and servers may share it.
	Dir string
	// ReserveDisk takes room for spill files from the Disk of the workload.Query in ctx, or says why there is none.
	ReserveDisk func(ctx context.Context, bytes int64) error
}

// Inputs opens the rows of a plan.Fetched, by its fragment's number. The engine
// calls it from any goroutine, and closes the stream, which must end when ctx does.
// It is called at most once for each Fetched node, except that one within a
// Recursive's Step may be read in every round.
type Inputs func(ctx context.Context, fragment int) (batch.Stream, error)

// Job is a plan without a Scan, and what it reads. Its rows are computed as
// its stream is read. Cancelling the context ends that in the context's cause.
type Job struct {
	Relation plan.Relation
	Env      *functions.Env
	Inputs   Inputs
	// Ordered, if set, tells the fragments whose order must be kept in any plan.
	Ordered func(fragment int) bool
}

// Engine runs plans. It is safe for concurrent use.
type Engine struct {
	config Config

	mu sync.Mutex
	// common holds the instances that statements share, each made at its first use. It is nil once the engine is closed.
	common map[capacity]*instance
	// spare are the instances that wait for the next RunAlone.
	spare []*instance
}

// capacity describes an instance that does not spill. A memory of 0 is no limit.
type capacity struct {
	memory  int64
	threads int
}

// Open starts an engine.
func Open(config Config) (*Engine, error) {
	e := &Engine{config: config, common: map[capacity]*instance{}}
	c, err := e.connect(e.shared())
	if err != nil {
		return nil, err
	}
	return e, c.release()
}

// shared has one thread, so each statement runs on its caller's and waits for no other.
func (e *Engine) shared() capacity { return capacity{e.config.SharedMemory, 1} }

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
	// It makes an anti join of a left join whose right columns are still read. The plan's joins are simplified already.
	"outer_join_simplification",
}

func byteSetting(n int64) string { return strconv.FormatInt(n, 10) + "B" }

// newLockedInstance returns an instance for generated SQL, in which only the named settings can change.
func newLockedInstance(dir string, options map[string]string, changing ...string) (*instance, error) {
	maps.Copy(options, map[string]string{
		"allocator_background_threads": "true", // gives freed memory back to the system
		"ieee_floating_point_ops":      "false",
		"max_expression_depth":         "2000",  // planning takes time cubic in the depth, and cannot be interrupted
		"delim_join_as_cte":            "false", // planning would take minutes for 60 correlated subqueries
		"disabled_optimizers":          strings.Join(disabledOptimizers, ","),
	})
	in, err := newInstance(dir, options)
	if err != nil {
		return nil, err
	}
	allowed := strings.Join(plan.Map(append(changing, "streaming_buffer_size"), types.QuoteText), ", ")
	err = in.use(func(c *connection) error {
		return errors.Join(registerCallbacks(c.conn), c.exec(context.Background(), `
			SET allowed_configs = [`+allowed+`];
			SET enable_external_access = false;
			SET lock_configuration = true`))
	})
	if err != nil {
		return nil, errors.Join(err, in.retire())
	}
	return in, nil
}

// Stream starts a job in which no operator Holds rows. It needs no memory that a neighbour could take.
func (e *Engine) Stream(ctx context.Context, job Job, threads int) (batch.Stream, error) {
	return newStatement(ctx, job.Inputs).run(job, func() (*connection, error) { return e.connect(capacity{threads: threads}) })
}

// RunShared starts a small job. It never spills, and may end in 53200 for a neighbour's sake.
func (e *Engine) RunShared(ctx context.Context, job Job) (batch.Stream, error) {
	s := newStatement(ctx, job.Inputs)
	s.states.limit = e.config.SharedMemory / 4
	return s.run(job, func() (*connection, error) { return e.connect(e.shared()) })
}

// run takes over s, also if it fails.
func (s *statement) run(job Job, connect func() (*connection, error)) (batch.Stream, error) {
	s.ordered = job.Ordered
	sql, err := s.prepare(job.Relation, job.Env)
	var c *connection
	if err == nil {
		c, err = connect()
	}
	if err != nil {
		_ = s.close() // The first error is the one that says what happened.
		return nil, err
	}
	return c.query(s, sql, job.Relation.Types())
}

// connect returns a connection to a common instance, first replacing one that an internal error retired.
func (e *Engine) connect(size capacity) (*connection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.common == nil {
		return nil, errRetired
	}
	if in := e.common[size]; in != nil {
		if c, err := in.acquire(); err == nil {
			return c, nil
		}
	}
	options := map[string]string{"threads": strconv.Itoa(size.threads), "max_temp_directory_size": "0B"}
	if size.memory > 0 {
		options["memory_limit"] = byteSetting(size.memory)
	}
	fresh, err := newLockedInstance(e.config.Dir, options)
	if err != nil {
		return nil, err
	}
	e.common[size] = fresh
	return fresh.acquire()
}

// Close stops the engine. Results that are still open may be read to their end.
func (e *Engine) Close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, in := range slices.AppendSeq(e.spare, maps.Values(e.common)) {
		err = errors.Join(err, in.retire())
	}
	e.common, e.spare = nil, nil
	return err
}
