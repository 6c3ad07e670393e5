package federate

import (
	"context"
	"errors"
	"io"
	"slices"

	"fedproxy/engine"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// localRun takes one plan through the engine within the memory that its query can
// get. While no row has been returned, a lack of memory only leads to the next of:
//
//  1. the instance that small plans share;
//  2. an instance of its own with a grant by the plan's estimate, in which it spills;
//  3. the largest grant, with one thread;
//  4. one operator at a time, each divided by its keys or sorted in runs until the parts fit.
//
// An operator that is estimated to be too large for step 3 starts at step 4.
type localRun struct {
	*execution
	ctx   context.Context
	query *workload.Query
	// inputs has the execution's fragments, and then the rows that this run has spooled.
	inputs []localInput
	// wary is set once the engine has run out of memory in spite of spilling.
	wary bool
	// spoolsAll is positive while no plan may be left with a deferred input.
	spoolsAll int
	// closers free what the run has opened.
	closers []func() error
}

type localInput struct {
	open func(context.Context) batch.Stream
	// bytes is the size of the rows, unless they can be read only once.
	bytes int64
	once  bool
	// ordered is set if the order of the rows counts.
	ordered bool
	// deferred is set if the rows are computed as they are read.
	deferred bool
}

func (x *execution) runLocally(r plan.Relation) (batch.Stream, error) {
	l := &localRun{execution: x, ctx: x.ctx, query: workload.QueryOf(x.ctx)}
	if l.query == nil {
		return nil, errors.New("a plan was run without admission")
	}
	l.inputs = plan.Map(x.fragments, func(f *fragment) localInput { return localInput{open: f.buffer.Open} })
	if !plan.Contains(r.Node, engine.Holds) && !l.mayInterpret(r) {
		return l.run(r)
	}
	err := l.inspectInputs(r)
	var stream batch.Stream
	if err == nil {
		stream, err = l.start(r)
	}
	if err != nil {
		_ = l.close() // The first error is the one that says what happened.
		return nil, err
	}
	return closingStream{stream, l.close}, nil
}

// fork returns a run that can go beside l, since it adds its inputs to a copy.
func (l *localRun) fork(ctx context.Context) *localRun {
	return &localRun{execution: l.execution, ctx: ctx, query: l.query, inputs: slices.Clone(l.inputs), wary: l.wary}
}

func (l *localRun) close() (err error) {
	for _, closer := range slices.Backward(l.closers) {
		err = errors.Join(err, closer())
	}
	l.closers = nil
	return err
}

// closingStream frees more than its stream.
type closingStream struct {
	batch.Stream
	after func() error
}

func (s closingStream) Close() error { return errors.Join(s.Stream.Close(), s.after()) }

func (l *localRun) job(r plan.Relation) engine.Job {
	inputs := slices.Clip(l.inputs)
	return engine.Job{Relation: r, Env: l.options.Env, Inputs: func(ctx context.Context, fragment int) (batch.Stream, error) {
		return inputs[fragment].open(ctx), nil
	}, Ordered: func(fragment int) bool { return inputs[fragment].ordered }}
}

func (l *localRun) mode() workload.SpillMode { return l.query.SpillMode() }

// run starts a plan over the inputs.
func (l *localRun) run(r plan.Relation) (_ batch.Stream, err error) {
	if fetched, ok := r.Node.(*plan.Fetched); ok {
		return picked(l.inputs[fetched.Fragment].open(l.ctx), fetched, r.Cols), nil
	}
	if !plan.Contains(r.Node, engine.Holds) {
		return l.executor.Engine.Stream(l.ctx, l.job(r), l.query.Threads())
	}
	if l.mode() == workload.SpillAuto && l.query.RunsAgain() && l.spilledFarSince(0) {
		return l.inPieces(r)
	}
	needs := engine.NeedsOf(r.Node)
	if l.mode() == workload.SpillForce || l.mode() == workload.SpillAuto && l.isTooLarge(needs) {
		if r, err = l.replacing(r, l.divideAtOnce); err != nil {
			return nil, err
		}
		needs = engine.NeedsOf(r.Node)
	}
	stream, err := l.whole(r, needs, l.query.Threads())
	switch {
	case !lacksMemory(err):
		return stream, err
	case l.readsAny(r.Node, func(in localInput) bool { return in.deferred }):
		// Those rows cannot be computed again, and their producer has tried all that there is.
		return nil, errors.Join(err, errTooLate)
	case l.readsOnce(r.Node):
		if l.query.RunAgain() {
			return nil, pgerr.From(err).WithCause(errors.Join(workload.ErrRunAgain, err))
		}
		return nil, err
	case l.mode() == workload.SpillOff:
		return nil, err
	}
	return l.inPieces(r)
}

func (l *localRun) inPieces(r plan.Relation) (_ batch.Stream, err error) {
	l.wary = true
	if r, err = l.replacing(r, l.oneAtATime); err != nil {
		return nil, err
	}
	return l.whole(r, engine.NeedsOf(r.Node), l.query.Threads())
}

// lacksMemory reports whether err is one that more memory or less work at a time could cure here.
func lacksMemory(err error) bool {
	return pgerr.CodeOf(err) == pgerr.OutOfMemory && !errors.Is(err, workload.ErrRunAgain) && !errors.Is(err, errTooLate)
}

// errTooLate is in the chain of an error that came after rows had been passed on.
var errTooLate = errors.New("rows have been passed on")

func (l *localRun) readsOnce(n plan.Node) bool {
	return l.readsAny(n, func(in localInput) bool { return in.once })
}

func (l *localRun) readsAny(n plan.Node, test func(localInput) bool) bool {
	return slices.ContainsFunc(plan.Find[*plan.Fetched](n), func(f *plan.Fetched) bool { return test(l.inputs[f.Fragment]) })
}

// inspectInputs learns how large the fragments that r reads really are.
func (l *localRun) inspectInputs(r plan.Relation) error {
	seen := map[int]bool{}
	for _, fetched := range plan.Find[*plan.Fetched](r.Node) {
		if seen[fetched.Fragment] {
			continue
		}
		seen[fetched.Fragment] = true
		var err error
		switch f, in := l.fragments[fetched.Fragment], &l.inputs[fetched.Fragment]; {
		case !f.piped:
			*in, err = l.inputOf(f.buffer, f.stats)
		case l.mode() == workload.SpillForce || l.mode() == workload.SpillAuto && l.query.RunsAgain():
			*in, err = l.keepPipe(f)
		default:
			*in, err = l.peekPipe(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inputOf describes a buffer that has all its rows.
func (l *localRun) inputOf(buffer *spool.Buffer, stats *plan.Statistics) (localInput, error) {
	in := localInput{open: buffer.Open, bytes: buffer.Bytes()}
	if in.bytes < headBytes {
		return in, nil
	}
	rows := buffer.Open(l.ctx)
	first, err := rows.Next()
	if err == nil {
		measureWidths(stats, first)
	}
	return in, errors.Join(err, rows.Close())
}

// measureWidths replaces the guessed widths of strings with those in a batch.
func measureWidths(stats *plan.Statistics, sample *batch.Batch) {
	for i := range stats.Columns {
		stats.Columns[i].Width = float64(len(sample.Columns[i].Data)) / float64(sample.Rows)
	}
}

// keepPipe reads a fetch to its end, so that it can be read again.
func (l *localRun) keepPipe(f *fragment) (localInput, error) {
	buffer := l.newBuffer(f.relation)
	if err := batch.Each(f.buffer.Open(l.ctx), l.appendTo(buffer)); err != nil {
		return localInput{}, err
	}
	buffer.Finish(nil)
	f.learnRows(float64(buffer.Rows()))
	return l.inputOf(buffer, f.stats)
}

// peekPipe reads the head of a fetch, which may be all of it. So the fetch has
// its connection before the query asks for a grant, and no holder of one waits for a connection.
func (l *localRun) peekPipe(f *fragment) (localInput, error) {
	ctx, stop := context.WithCancelCause(l.ctx)
	head := peek(f.buffer.Open(ctx))
	l.closers = append(l.closers, func() error {
		stop(nil)
		return head.Close()
	})
	var rows, bytes int64
	for _, b := range head.batches {
		rows, bytes = rows+int64(b.Rows), bytes+b.Bytes()
	}
	switch {
	case head.isComplete():
		f.learnRows(float64(rows))
		return localInput{bytes: bytes, open: func(context.Context) batch.Stream { return batch.Of(head.batches...) }}, nil
	case head.end != nil:
		return localInput{}, head.end
	}
	f.learnRows(max(f.stats.Rows, float64(rows)))
	measureWidths(f.stats, head.batches[0])
	return localInput{once: true, open: func(reader context.Context) batch.Stream {
		context.AfterFunc(reader, func() { stop(context.Cause(reader)) })
		return head
	}}, nil
}

func (f *fragment) learnRows(rows float64) {
	if f.stats.Rows != rows && f.stats.Rows > 0 {
		f.arrive(rows)
	}
}

func peek(stream batch.Stream) *headedStream {
	head, _ := readHead(stream)
	return head.(*headedStream)
}

func (s *headedStream) isComplete() bool { return s.end == io.EOF } //nolint:errorlint // An error that wraps io.EOF is a failure.

// newBuffer returns a buffer for r's rows that lasts until the run ends.
func (l *localRun) newBuffer(r plan.Relation) *spool.Buffer { return l.newSeries(r)() }

// newSeries returns a maker of such buffers, which together take the memory of one.
func (l *localRun) newSeries(r plan.Relation) func() *spool.Buffer {
	next := l.executor.Spool.NewSeries(r.Types())
	return func() *spool.Buffer {
		buffer := next()
		l.closers = append(l.closers, buffer.Close)
		return buffer
	}
}

// sink takes a plan's rows.
type sink func(*batch.Batch) error

func (l *localRun) appendTo(buffer *spool.Buffer) sink {
	return func(b *batch.Batch) error { return buffer.Append(l.ctx, b) }
}
