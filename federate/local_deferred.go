package federate

import (
	"context"
	"errors"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// producer computes rows within a run.
type producer func(*localRun, sink) error

// deferred returns a node that reads r's rows as produce computes them, which saves spooling
// them. Producing takes grants, so a reader that holds one must call undefer first.
func (l *localRun) deferred(r plan.Relation, produce producer) plan.Node {
	fork := l.fork(l.ctx)
	open := func(reader context.Context) batch.Stream {
		ctx, stop := context.WithCancel(reader)
		fork.ctx = ctx
		pipe := l.executor.Spool.NewPipe(r.Types())
		moved := fillInBackground(pipe, func() (err error) {
			defer func() { err = errors.Join(err, fork.close()) }()
			return produce(fork, fork.appendTo(pipe))
		})
		return closingStream{pipe.Open(ctx), func() error {
			stop()
			_ = moved() // The reader has had any error that concerns it.
			return nil
		}}
	}
	return l.addInput(r.Cols, plan.NewEstimator(r.Node).Describe(r), localInput{open: open, deferred: true})
}

// undefer spools the deferred rows that n reads.
func (l *localRun) undefer(n plan.Node) error {
	for _, fetched := range plan.Find[*plan.Fetched](n) {
		if !l.inputs[fetched.Fragment].deferred {
			continue
		}
		spooled, err := l.spoolPlan(plan.Whole(fetched))
		if err != nil {
			return err
		}
		l.inputs[fetched.Fragment], *fetched.Stats = l.inputs[spooled.Fragment], *spooled.Stats
	}
	return nil
}
