package engine

import (
	"context"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

// Scratch is a DuckDB database in memory that is not locked down, for its
// generators of sample data. It must never be given a user's text.
type Scratch struct{ instance *instance }

// OpenScratch returns an empty database that spills into dir.
func OpenScratch(dir string) (*Scratch, error) {
	in, err := newInstance(dir, map[string]string{})
	if err != nil {
		return nil, err
	}
	return &Scratch{in}, nil
}

// Exec runs statements in DuckDB's SQL.
func (s *Scratch) Exec(ctx context.Context, sql string) error {
	return s.instance.use(func(c *connection) error { return c.exec(ctx, sql) })
}

// Query streams the rows of a query in DuckDB's SQL, whose columns must have the layouts of the given types.
func (s *Scratch) Query(ctx context.Context, sql string, columns []types.Type) (batch.Stream, error) {
	c, err := s.instance.acquire()
	if err != nil {
		return nil, err
	}
	return c.query(newStatement(ctx, nil), sql, columns)
}

// Close frees the database, once its streams are closed.
func (s *Scratch) Close() error { return s.instance.retire() }
