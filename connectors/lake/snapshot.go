package lake

import (
	"context"
	"sync"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// snapshot keeps each table's files as its first fetch found them.
type snapshot struct {
	store *store

	mu     sync.Mutex
	tables map[string][]*dataFile
}

func (s *source) Begin(context.Context, connectors.SnapshotOptions) (connectors.Snapshot, error) {
	st, err := s.openStore()
	if err != nil {
		return nil, err
	}
	return &snapshot{store: st, tables: map[string][]*dataFile{}}, nil
}

func (s *snapshot) Open(ctx context.Context, r plan.Relation) (batch.Stream, error) {
	q, verdict := analyze(r.Node)
	if q.scan == nil {
		return nil, pgerr.Unsupported("this query in source %q", s.store.origin).WithDetail("%s.", verdict.Reason)
	}
	files, err := s.files(ctx, q.scan.Table)
	if err != nil {
		return nil, err
	}
	var groups []rowGroup
	for _, f := range files {
		err := s.store.guarded(ctx, f.key, func() error {
			groups = append(groups, q.rowGroups(f)...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return newScanner(s.store, q, r.Cols).start(ctx, groups), nil
}

func (s *snapshot) files(ctx context.Context, table *plan.Table) ([]*dataFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files, pinned := s.tables[table.RemoteName]
	if !pinned {
		var err error
		if files, err = s.store.openTable(ctx, table.RemoteName); err != nil {
			return nil, err
		}
		s.tables[table.RemoteName] = files
	}
	return files, s.store.confirm(table, files)
}

// rowGroups returns those of a file that the request cannot rule out.
func (q *request) rowGroups(f *dataFile) []rowGroup {
	var groups []rowGroup
	for i := range f.footer.NumRowGroups() {
		zoneOf := func(c *plan.Column) zone { return f.zone(i, f.field(q.remoteName(c))) }
		if rows := f.footer.RowGroup(i).NumRows(); rows > 0 && (q.mayMatch == nil || q.mayMatch(zoneOf)) {
			groups = append(groups, rowGroup{f, i, rows})
		}
	}
	return groups
}

func (s *snapshot) Close() error {
	_ = s.store.close() // It fails only when it is closed already.
	return nil
}
