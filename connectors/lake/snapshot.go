package lake

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// snapshot keeps each table in the state that its first fetch found.
type snapshot struct {
	*source

	mu     sync.Mutex
	pinned map[[2]string]*pinnedTable
}

type pinnedTable struct {
	turn  connectors.Turn
	table *table
}

func (s *source) Begin(context.Context, connectors.SnapshotOptions) (connectors.Snapshot, error) {
	return &snapshot{source: s, pinned: map[[2]string]*pinnedTable{}}, nil
}

func (s *snapshot) Open(ctx context.Context, r plan.Relation) (batch.Stream, error) {
	q, verdict := analyze(r.Node)
	if q.scan == nil {
		return nil, pgerr.Unsupported("this query in source %q", s.store.origin).WithDetail("%s.", verdict.Reason)
	}
	t, err := s.table(ctx, q.scan.Table)
	if err != nil {
		return nil, err
	}
	scanner, err := q.scanner(s.store, t, r.Cols)
	if err != nil {
		return nil, err
	}
	files, err := t.files(ctx, scanner.mayMatch)
	if err != nil {
		return nil, err
	}
	return scanner.start(ctx, files), nil
}

func (s *snapshot) table(ctx context.Context, planned *plan.Table) (*table, error) {
	name := [2]string{planned.RemoteSchema, planned.RemoteName}
	s.mu.Lock()
	if s.pinned[name] == nil {
		s.pinned[name] = &pinnedTable{turn: connectors.NewTurn()}
	}
	pin := s.pinned[name]
	s.mu.Unlock()
	if err := pin.turn.Take(ctx, nil); err != nil {
		return nil, err
	}
	defer pin.turn.Pass()
	if pin.table == nil {
		t, err := s.catalog.load(ctx, planned.RemoteSchema, planned.RemoteName)
		if err != nil {
			return nil, err
		}
		pin.table = t
	}
	if column, differs := pin.table.differsAt(planned); differs {
		return nil, s.store.origin.Changed(column)
	}
	return pin.table, nil
}

func (*snapshot) Connectionless() {}

func (s *snapshot) Close() error { return nil }

// maxSettling is the longest wait for a file's time of change to pass.
const maxSettling = 100 * time.Millisecond

// Version waits until a further change to a local file would show, so that what is read afterwards is what the token names.
func (s *source) Version(ctx context.Context, tables []*plan.Table) (string, error) {
	hash, isSound := sha256.New(), true
	load := func(ctx context.Context, t *plan.Table) (*table, error) {
		return s.catalog.load(ctx, t.RemoteSchema, t.RemoteName)
	}
	err := inOrder(ctx, s.store.parallel, tables, load, func(t *table) (bool, error) {
		wait := time.Until(t.settles)
		if isSound = t.token != "" && wait <= maxSettling; isSound {
			time.Sleep(wait)
		}
		fmt.Fprintf(hash, "%q %q\n", t.name, t.token)
		for _, c := range t.columns {
			fmt.Fprintf(hash, "%q %s\n", c.RemoteName, c.Type)
		}
		return isSound, nil
	})
	if err != nil || !isSound {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
