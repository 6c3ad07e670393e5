package federate

import (
	"fedproxy/connectors"
	"fedproxy/engine"
	"fedproxy/rewrite"
	"fedproxy/spool"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
)

// Executor holds what all statements share.
type Executor struct {
	Engine *engine.Engine
	Spool  *spool.Spool
	// Source returns the source that a plan.Table names.
	Source func(name string) connectors.Source
}

// Options are one statement's settings.
type Options struct {
	// Without Pushdown the sources get plain column scans, and so no keys either.
	Pushdown, DynamicFilters, Reuse bool
	Env                             *functions.Env
	// Snapshots are a transaction's. If nil, the statement takes its own.
	Snapshots *Snapshots
	// BeforeWait is as in connectors.SnapshotOptions.
	BeforeWait func()
}

// Prepare plans a statement. It does no I/O.
func (e *Executor) Prepare(r plan.Relation, options Options) (*Statement, error) {
	s := &Statement{executor: e, options: options}
	normal, err := rewrite.Normalize(r, s.rewriteOptions())
	if err != nil {
		return nil, err
	}
	whole := s.newCutter(normal).whole()
	if whole != nil && whole.cost < cheapStatement {
		s.whole = whole
		return s, nil
	}
	if s.relation, err = rewrite.Decompose(normal); err != nil {
		return nil, err
	}
	if whole != nil {
		staged := s.newCutter(s.relation).cut()
		// A source's own planner knows more than these estimates do.
		if staged.isRemote() || whole.cost < staged.cost*wholeBias {
			s.whole = whole
		}
	}
	return s, nil
}
