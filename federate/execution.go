package federate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// execution is one run of a statement. Only the goroutine that plans it changes its fields.
type execution struct {
	*Statement
	ctx    context.Context
	cancel context.CancelFunc
	// rehearsal plans on estimates alone and runs nothing, for EXPLAIN.
	rehearsal bool

	// remaining is what is still to be done, with a Fetched for each fragment.
	remaining plan.Relation
	fragments []*fragment
	stage     int
	// keySources names, for each key set, the fragments that it came from.
	keySources map[*plan.KeySet][]int

	own       Snapshots
	snapshots *Snapshots
	fetchers  sync.WaitGroup
	running   []*fragment
	outcomes  chan outcome
	// lastOpened is closed once the fetch last started on a source has its connection.
	lastOpened map[string]chan struct{}
}

// outcome is how a fetch ended, or what is known of it at the end of its lead.
type outcome struct {
	fragment *fragment
	rows     float64
	err      error
}

func (s *Statement) newExecution(ctx context.Context, rehearsal bool) *execution {
	x := &execution{Statement: s, rehearsal: rehearsal, remaining: s.relation, outcomes: make(chan outcome), lastOpened: map[string]chan struct{}{}}
	x.ctx, x.cancel = context.WithCancel(ctx)
	return x
}

// result runs all stages and returns the rows of the last.
func (x *execution) result() (result batch.Stream, err error) {
	defer func() {
		if result == nil {
			err = errors.Join(err, x.close())
		}
	}()
	if err := x.runStages(); err != nil {
		return nil, err
	}
	last := x.newMeter(Progress{Stage: x.stage + 1, Title: "Result"}, x.remaining.Node, time.Now())
	stream, err := x.open(x.remaining)
	if err != nil {
		last.stop()
		return nil, err
	}
	return &resultStream{stream: stream, execution: x, meter: last}, nil
}

// runStages goes on until the remaining plan reads no table.
func (x *execution) runStages() error {
	if !x.rehearsal {
		var err error
		if x.snapshots, err = x.beginSnapshots(x.ctx, &x.own); err != nil {
			return err
		}
	}
	if x.whole != nil {
		x.remaining = x.whole.relation
		return x.start(x.newCutter(x.remaining), []part{*x.whole})
	}
	if !x.rehearsal {
		err := x.runGuardedSubqueries()
		if err == nil {
			x.remaining.Node, err = x.spoolLists(x.remaining.Node)
		}
		if err != nil {
			return err
		}
	}
	for hasTables(x.remaining.Node) {
		if err := x.round(); err != nil {
			return err
		}
	}
	if err := x.awaitAll(x.isRead); err != nil {
		return err
	}
	return x.finish()
}

func hasTables(n plan.Node) bool { return plan.Contains(n, plan.IsNode[*plan.Scan]) }

func (x *execution) round() error {
	if err := x.settle(); err != nil || !hasTables(x.remaining.Node) {
		return err
	}
	c, parts, err := x.chooseParts()
	if err == nil && len(parts) > 0 {
		err = x.start(c, parts)
	}
	if err != nil || !hasTables(x.remaining.Node) {
		return err
	}
	return x.awaitOne()
}

// chooseParts cuts the remaining plan and returns the parts to start. Keys are
// computed only for those, and since their actual number may change the choice,
// it is then made again.
func (x *execution) chooseParts() (*cutter, []part, error) {
	var offers map[*plan.Scan][]*offer
	if x.sendsKeys() && len(x.fragments) > 0 {
		offers = findOffers(x.remaining.Node, x.hasArrived)
	}
	for {
		c := x.newCutter(x.remaining)
		c.root.Node = c.acceptOffers(c.root.Node, offers)
		cut := c.cut()
		if x.ctx.Err() != nil {
			return nil, nil, context.Cause(x.ctx)
		}
		chosen := plan.Pick(cut.parts, c.nextParts(cut, len(x.running) == 0))
		trimmed := plan.Map(chosen, c.trimmed)
		unknown := x.unknownKeys(trimmed, offers)
		if len(unknown) == 0 {
			replacements := map[plan.Node]plan.Node{}
			for i, p := range chosen {
				replacements[p.relation.Node] = trimmed[i].relation.Node
			}
			if len(chosen) > 0 {
				x.remaining.Node = plan.Replace(cut.node, replacements)
			}
			return c, trimmed, nil
		}
		empty, err := x.computeKeys(unknown)
		if err != nil {
			return nil, nil, err
		}
		if empty == nil {
			continue
		}
		if err := x.dropScan(empty, offers); err != nil || !hasTables(x.remaining.Node) {
			return nil, nil, err
		}
		return x.chooseParts()
	}
}

func (x *execution) hasArrived(n plan.Node) bool {
	fetched, ok := n.(*plan.Fetched)
	return ok && x.fragments[fetched.Fragment].arrived
}

// start turns parts of the remaining plan into running fragments.
func (x *execution) start(c *cutter, parts []part) error {
	x.stage++
	first := len(x.fragments)
	splits := make([]*split, len(parts))
	for i := 0; i < len(parts) && x.whole == nil; i++ {
		whole := parts[i].relation.Node
		inner, outer, how := c.splitPart(parts[i])
		if parts[i], splits[i] = inner, how; outer != whole {
			x.remaining.Node = plan.Replace(x.remaining.Node, map[plan.Node]plan.Node{whole: outer})
		}
	}
	read := x.readOutside(parts)
	replacements := map[plan.Node]plan.Node{}
	for i, p := range parts {
		if x.whole == nil {
			p.relation.Cols = read.Keep(p.relation.Node.Columns())
		}
		f := &fragment{source: p.source, relation: c.steered(p), cost: p.cost, split: splits[i]}
		replacements[p.relation.Node] = x.add(f, c.estimator)
	}
	x.remaining.Node = withoutPlacement(plan.Replace(x.remaining.Node, replacements))
	started := x.fragments[first:]
	streamable := x.streamable(first)
	var streamed *fragment
	if len(streamable) > 0 {
		streamed = slices.MaxFunc(streamable, func(a, b *fragment) int { return cmp.Compare(a.estimate, b.estimate) })
	}
	for _, f := range started {
		switch {
		case f == streamed:
		case slices.Contains(streamable, f):
			x.fetch(f, x.leadOf(f))
		default:
			x.fetch(f, 0)
		}
	}
	if streamed == nil {
		return nil
	}
	return x.stream(streamed)
}

// readOutside returns the columns that the remaining plan reads, other than within the parts.
func (x *execution) readOutside(parts []part) plan.ColumnSet {
	read := plan.SetOf(x.remaining.Cols)
	within := map[plan.Node]bool{}
	for _, p := range parts {
		within[p.relation.Node] = true
	}
	var collect func(n plan.Node)
	collect = func(n plan.Node) {
		if within[n] {
			return
		}
		read.Add(plan.Reads(n)...)
		for _, s := range plan.Subqueries(n) {
			read.Add(s.Relation.Cols...)
			collect(s.Relation.Node)
		}
		for _, input := range n.Inputs() {
			collect(input)
		}
	}
	collect(x.remaining.Node)
	return read
}

// add registers a fragment and returns the node that reads it.
func (x *execution) add(f *fragment, estimator *plan.Estimator) *plan.Fetched {
	f.stage, f.stats = x.stage, estimator.Describe(f.relation)
	f.estimate = f.stats.Rows
	x.fragments = append(x.fragments, f)
	if !x.rehearsal {
		f.meter = x.meterOf(f)
	}
	return &plan.Fetched{Fragment: len(x.fragments) - 1, Cols: f.relation.Cols, Stats: f.stats}
}

// withoutPlacement undoes what a round did to the parts that it did not start:
// their dynamic filters, and the splitting of filters between source and engine.
func withoutPlacement(n plan.Node) plan.Node {
	return plan.BottomUp(n, func(n plan.Node) plan.Node {
		if !plan.IsNode[*plan.Filter](n) {
			return n
		}
		input, conds := unfiltered(n)
		var kept []plan.Expr
		seen := map[plan.Expr]bool{}
		for _, cond := range conds {
			if isStatic(cond) && !seen[cond] {
				kept, seen[cond] = append(kept, cond), true
			}
		}
		return plan.Where(input, kept...)
	})
}

// close stops all fetches and frees everything.
func (x *execution) close() error {
	x.cancel()
	x.fetchers.Wait()
	err := x.own.Close()
	for _, f := range x.fragments {
		if f.buffer != nil {
			err = errors.Join(err, f.buffer.Close())
		}
	}
	return err
}

// resultStream ends the execution with its last row, so that a client which
// keeps a finished portal holds no connection.
type resultStream struct {
	stream    batch.Stream
	execution *execution
	meter     *meter
	end       error
}

func (r *resultStream) Next() (*batch.Batch, error) {
	if r.execution == nil {
		return nil, r.end
	}
	next, err := r.stream.Next()
	if err != nil {
		// The rows are complete or the error is known: a failure to tidy up changes neither.
		_ = r.Close()
		r.end = err
		return nil, err
	}
	r.meter.rows.Add(int64(next.Rows))
	return next, nil
}

func (r *resultStream) Close() error {
	x := r.execution
	if x == nil {
		return nil
	}
	r.execution, r.end = nil, context.Canceled
	r.meter.stop()
	x.cancel()
	return errors.Join(r.stream.Close(), x.close())
}
