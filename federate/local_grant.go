package federate

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"fedproxy/engine"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/workload"
)

// A plan within these bounds tries the shared instance.
const (
	smallBytes      = 4 << 20
	smallWork       = 400_000
	smallResultRows = 20_000
)

// The sizes of grants, as found by running the engine under small limits.
const (
	// baseGrant and operatorGrant are what a plan and each of its operators take without rows.
	baseGrant     = 10 << 20
	operatorGrant = 2 << 20
	// spillingGrant is the least in which large operators spill well.
	spillingGrant = 56 << 20
	// forcedGrant makes them spill early.
	forcedGrant = 32 << 20
	// threadGrant and spillingThreadGrant are what each thread needs.
	threadGrant         = 6 << 20
	spillingThreadGrant = 40 << 20
	// maxPinnedShare is the part of a grant that may go to what cannot spill.
	maxPinnedShare = 0.4
)

// patience is how long a query waits for a grant before its fetch runs on into the spool, to free the source's connection.
const patience = time.Second

// The engine keeps blocks for each partition or run that it spills, so how many
// times its memory it can spill grows with that memory: once for each ratioGrant.
const (
	ratioGrant    = 40 << 20
	maxSpillRatio = 32
)

// isTooLarge reports whether the engine is not expected to meet these needs in any grant.
func (l *localRun) isTooLarge(needs engine.Needs) bool {
	most, reach := float64(l.query.MaxGrant()), spillReach(l.query.MaxGrant())
	if l.wary {
		reach = most
	}
	return needs.Pinned > maxPinnedShare*most || needs.Held > reach
}

// spillReach returns how many bytes the engine can hold in a grant, by its own spilling.
func spillReach(grant int64) float64 {
	return float64(grant) * min(max(float64(grant)/ratioGrant, 2), maxSpillRatio)
}

// spilledFarSince reports whether the engine has since written more than any grant holds. A larger one would not have helped.
func (l *localRun) spilledFarSince(written int64) bool {
	return l.query.Usage().EngineSpilled-written > l.query.MaxGrant()
}

// whole runs r as one statement of the engine.
func (l *localRun) whole(r plan.Relation, needs engine.Needs, threads int) (batch.Stream, error) {
	if needs.Operators == 0 {
		return l.run(r)
	}
	if l.isSmall(r, needs) {
		if stream, err := l.shared(r); stream != nil || err != nil && !lacksMemory(err) {
			return stream, err
		}
	}
	if once := l.readsOnce(r.Node); !once || !l.query.RunsAgain() {
		written := l.query.Usage().EngineSpilled
		stream, err := l.alone(r, needs, l.estimatedAsk(needs, threads))
		if !lacksMemory(err) || once || l.spilledFarSince(written) && plan.Contains(r.Node, isDivisible) {
			return stream, err
		}
	}
	most := l.query.MaxGrant()
	if needs.InGo > 0 {
		needs.InGo = float64(most)
	}
	return l.alone(r, needs, ask{want: most, least: most, threads: 1})
}

func (l *localRun) isSmall(r plan.Relation, needs engine.Needs) bool {
	var read int64
	for _, fetched := range plan.Find[*plan.Fetched](r.Node) {
		if l.inputs[fetched.Fragment].once {
			return false
		}
		read += l.inputs[fetched.Fragment].bytes
	}
	// The shared instance cannot tell one statement's memory from another's.
	return !l.query.Measured() && read <= smallBytes && needs.Held <= smallBytes && needs.Work <= smallWork && needs.Result <= smallResultRows
}

// shared returns all of r's rows, or nil if they are too many. No row is returned
// earlier, since until the last one a neighbour could still take the memory.
func (l *localRun) shared(r plan.Relation) (batch.Stream, error) {
	stream, err := l.executor.Engine.RunShared(l.ctx, l.job(r))
	if err != nil {
		return nil, err
	}
	head := peek(stream)
	if head.isComplete() {
		return head, nil
	}
	return nil, errors.Join(head.end, head.Close())
}

// ask is what one attempt requests.
type ask struct {
	want, least int64
	threads     int
}

func (l *localRun) estimatedAsk(needs engine.Needs, threads int) ask {
	most := l.query.MaxGrant()
	cut := func(bytes float64) int64 { return int64(min(bytes, float64(most))) }
	empty := float64(baseGrant + operatorGrant*needs.Operators)
	enough := cut(empty + 2*needs.Held)
	switch l.mode() {
	case workload.SpillForce:
		enough = min(enough, cut(max(empty, forcedGrant)+needs.Pinned/maxPinnedShare))
		return ask{enough, enough, 1}
	case workload.SpillOff:
		return ask{most, enough, threads}
	default:
		// Estimates are often low, and a grant grows only once spilling has begun.
		want := max(enough+int64(threads)*threadGrant, most/16)
		return ask{want, min(enough, cut(max(empty, spillingGrant, needs.Pinned/maxPinnedShare))), threads}
	}
}

// alone runs r in an instance of its own.
func (l *localRun) alone(r plan.Relation, needs engine.Needs, asked ask) (batch.Stream, error) {
	// When another query needs the memory, the rows no longer wait for their reader.
	ahead := l.executor.Spool.NewPipe(r.Types())
	grant, err := l.awaitGrant(workload.Request{Want: asked.want, Least: asked.least, Hurry: ahead.Unbound})
	if err != nil {
		return nil, errors.Join(err, ahead.Close())
	}
	size, perThread := float64(grant.Size()), float64(threadGrant)
	if needs.Held > size/2 {
		perThread = max(spillingThreadGrant, needs.Pinned/maxPinnedShare)
	}
	ctx, stop := context.WithCancel(l.ctx)
	stream, err := l.executor.Engine.RunAlone(ctx, l.job(r), engine.Room{
		Grant:   grant,
		InGo:    int64(min(needs.InGo, maxPinnedShare*size)),
		Threads: max(min(asked.threads, int(size/perThread)), 1),
	})
	if err != nil {
		stop()
		return nil, errors.Join(err, ahead.Close())
	}
	head := peek(stream)
	if head.end != nil {
		stop()
		if head.isComplete() {
			return head, ahead.Close()
		}
		return nil, errors.Join(head.end, ahead.Close())
	}
	// Where memory may yet run out, no row is returned that would bar another attempt.
	atRisk := l.mode() != workload.SpillOff && (stream.HasSpilled() || needs.Pinned > size/4)
	return l.runAhead(ctx, stop, head, ahead, atRisk)
}

func (l *localRun) awaitGrant(request workload.Request) (*workload.Grant, error) {
	if l.mode() != workload.SpillOff {
		defer time.AfterFunc(patience, l.Unbound).Stop()
	}
	return l.query.Grant(l.ctx, request)
}

// runAhead moves the rows into a pipe, from which the result reads them. stop ends ctx, and with it the rows.
func (l *localRun) runAhead(ctx context.Context, stop func(), rows batch.Stream, ahead *spool.Buffer, complete bool) (batch.Stream, error) {
	moved := fillInBackground(ahead, func() error {
		return batch.Each(rows, func(b *batch.Batch) error { return ahead.Append(ctx, b) })
	})
	end := func() error {
		stop()
		_ = moved() // The reader has had any error that concerns it.
		return errors.Join(rows.Close(), ahead.Close())
	}
	if complete {
		ahead.Unbound()
		if err := moved(); err != nil {
			return nil, errors.Join(err, end())
		}
	}
	return closingStream{ahead.Open(l.ctx), end}, nil
}

// fillInBackground finishes a buffer with the outcome of fill, for which the function that it returns waits.
func fillInBackground(buffer *spool.Buffer, fill func() error) (wait func() error) {
	var filling errgroup.Group
	filling.Go(func() error {
		err := pgerr.Guard(fill)
		buffer.Finish(err)
		return err
	})
	return filling.Wait
}
