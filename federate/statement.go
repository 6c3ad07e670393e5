package federate

import (
	"context"
	"sync"

	"fedproxy/connectors"
	"fedproxy/rewrite"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// Statement is a planned query. It runs once, by Run, Relay or Explain.
type Statement struct {
	executor *Executor
	options  Options
	// whole is set if one source runs everything; otherwise relation runs in rounds.
	whole    *part
	relation plan.Relation
	routing  routing
	// large is set for a plan that is cut without a search, and sends no keys.
	large bool

	mu sync.Mutex
	// unbound lifts the back-pressure on each fetch that the result streams from.
	unbound []func()
	meters  []*meter
}

func (s *Statement) rewriteOptions() rewrite.Options {
	return rewrite.Options{Env: s.options.Env, Reuse: s.options.Reuse}
}

func (s *Statement) sendsKeys() bool {
	return s.options.Pushdown && s.options.DynamicFilters && !s.large
}

// Cost estimates the statement's time in nanoseconds. It does no I/O.
func (s *Statement) Cost() float64 {
	if s.whole != nil {
		return s.whole.cost
	}
	return s.price(s.relation, 0)
}

// Run starts the statement. It returns once the last stage has begun; closing
// the stream stops all that is still running.
func (s *Statement) Run(ctx context.Context) (batch.Stream, error) {
	if s.routing.cluster != nil {
		return s.runOnCluster(ctx)
	}
	return s.newExecution(ctx, false).result()
}

// Unbound lets a suspended statement's last fetches run to their end, into the
// spool, so that their connections become free. Any goroutine may call it.
func (s *Statement) Unbound() {
	s.mu.Lock()
	unbound := s.unbound
	s.mu.Unlock()
	for _, lift := range unbound {
		lift()
	}
}

func (s *Statement) onUnbound(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unbound = append(s.unbound, f)
}

// beginSnapshots returns the snapshots to read from: the transaction's, or else own.
func (s *Statement) beginSnapshots(ctx context.Context, own *Snapshots) (*Snapshots, error) {
	wanted, lasting := map[string]connectors.SnapshotOptions{}, s.options.Snapshots != nil
	root := s.relation.Node
	if s.whole != nil {
		root = s.whole.relation.Node
	}
	for _, scan := range plan.Find[*plan.Scan](root) {
		tables := wanted[scan.Table.Source].Tables
		tables = append(tables, scan.Table)
		lone := (len(tables) == 1 || s.whole != nil) && !lasting
		wanted[scan.Table.Source] = connectors.SnapshotOptions{Lone: lone, Lasting: lasting, Tables: tables, BeforeWait: s.options.BeforeWait}
	}
	if lasting {
		own = s.options.Snapshots
	}
	return own, own.begin(ctx, s.executor, wanted)
}
