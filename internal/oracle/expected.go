package oracle

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// Expected is PostgreSQL's answer to a statement, which others are checked against.
type Expected struct {
	Answer

	conn      *pgconn.PgConn
	statement Statement
}

// Expect asks PostgreSQL. The checks may use conn again.
func Expect(ctx context.Context, conn *pgconn.PgConn, s Statement) (*Expected, error) {
	answer, err := Ask(ctx, conn, s)
	return &Expected{Answer: answer, conn: conn, statement: s}, err
}

// Check says how an answer differs from PostgreSQL's, or returns nil.
func (e *Expected) Check(ctx context.Context, got Answer) error {
	switch {
	case e.Error != nil || got.Error != nil:
		if e.Error != nil && got.Error != nil && e.Error.Code == got.Error.Code {
			return nil
		}
		return fmt.Errorf("got %s, want %s", got, e.Answer)
	case !slices.Equal(e.Columns, got.Columns):
		return fmt.Errorf("got columns %v, want %v", got.Columns, e.Columns)
	}
	err := e.checkRows(ctx, got.Rows, matcherFor(e.Columns, false))
	if err == nil && got.Tag != e.Tag {
		return fmt.Errorf("got the tag %q, want %q", got.Tag, e.Tag)
	}
	return err
}

// CheckRounded checks the rows of another engine, which may round numerics to fewer decimals.
func (e *Expected) CheckRounded(ctx context.Context, got []Row) error {
	if len(got) > 0 && len(got[0]) != len(e.Columns) {
		return fmt.Errorf("got %d columns, want %d", len(got[0]), len(e.Columns))
	}
	return e.checkRows(ctx, got, matcherFor(e.Columns, true))
}

// String gives the error, or the number of rows.
func (a Answer) String() string {
	if a.Error != nil {
		return fmt.Sprintf("%v %s", a.Error, a.Error.Detail)
	}
	return fmt.Sprintf("%d rows", len(a.Rows))
}

func (e *Expected) checkRows(ctx context.Context, got []Row, m rowMatcher) error {
	if slices.EqualFunc(e.Rows, got, m.same) {
		return nil
	}
	if len(got) != len(e.Rows) {
		return fmt.Errorf("got %d rows, want %d%s", len(got), len(e.Rows), difference(e.Rows, got))
	}
	free, err := freedomOf(e.statement.SQL, e.Columns)
	if err != nil {
		return err
	}
	for i, want := range e.Rows {
		if free.hiddenKey && !m.same(want, got[i]) || slices.ContainsFunc(free.keys, func(key int) bool { return !m.sameAt(key, want, got[i]) }) {
			return fmt.Errorf("row %d is %v, want %v", i+1, got[i], want)
		}
	}
	stranger := m.stranger(e.Rows, got)
	if stranger != nil && free.unlimited != "" {
		all, err := e.askUnlimited(ctx, free.unlimited)
		if err != nil {
			return err
		}
		stranger = m.stranger(all, got)
	}
	if stranger != nil {
		return errors.New("the rows differ" + difference(e.Rows, got))
	}
	return nil
}

func (e *Expected) askUnlimited(ctx context.Context, sql string) ([]Row, error) {
	s := e.statement
	s.SQL = sql
	all, err := ask(ctx, e.conn, s)
	if err != nil {
		return nil, fmt.Errorf("the rows differ, and without its limit the statement fails: %w", err)
	}
	return all.Rows, nil
}

// difference shows the first few rows that only one side has.
func difference(want, got []Row) (text string) {
	const shown = 5
	missing, extra := withoutIdentical(want, got)
	for _, row := range missing[:min(shown, len(missing))] {
		text += "\n  missing " + row.String()
	}
	for _, row := range extra[:min(shown, len(extra))] {
		text += "\n  extra   " + row.String()
	}
	return text
}
