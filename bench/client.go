package main

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/oracle"
)

// client runs queries on one system.
type client interface {
	// ask returns the result, for check to judge.
	ask(ctx context.Context, query string) (oracle.Answer, error)
	check(ctx context.Context, want *oracle.Expected, got oracle.Answer) error
	// count reads the result and keeps nothing.
	count(ctx context.Context, query string) (int, error)
	Close() error
}

// postgresClient speaks PostgreSQL's protocol, and expects PostgreSQL's very answers.
type postgresClient struct {
	url  string
	conn *pgconn.PgConn
}

// connect connects at first, and again after a timeout has closed the connection.
func (c *postgresClient) connect(ctx context.Context) (err error) {
	if c.conn == nil || c.conn.IsClosed() {
		c.conn, err = pgconn.Connect(ctx, c.url)
	}
	return err
}

func (c *postgresClient) ask(ctx context.Context, query string) (oracle.Answer, error) {
	if err := c.connect(ctx); err != nil {
		return oracle.Answer{}, err
	}
	answer, err := oracle.Ask(ctx, c.conn, oracle.Statement{SQL: query})
	if answer.Error != nil {
		return answer, answer.Error
	}
	return answer, err
}

func (c *postgresClient) check(ctx context.Context, want *oracle.Expected, got oracle.Answer) error {
	return want.Check(ctx, got)
}

func (c *postgresClient) count(ctx context.Context, query string) (rows int, err error) {
	if err := c.connect(ctx); err != nil {
		return 0, err
	}
	result := c.conn.ExecParams(ctx, query, nil, nil, nil, nil)
	for result.NextRow() {
		rows++
	}
	_, err = result.Close()
	return rows, err
}

func (c *postgresClient) Close() error {
	if c.conn == nil {
		return nil
	}
	return c.conn.Close(context.Background())
}

// sqlClient reaches Trino or MySQL, whose types and roundings are their own.
type sqlClient struct{ *sql.DB }

func (c sqlClient) ask(ctx context.Context, query string) (answer oracle.Answer, err error) {
	err = c.each(ctx, query, func(rows *sql.Rows, width int) error {
		values, targets := make([]sql.NullString, width), make([]any, width)
		for i := range values {
			targets[i] = &values[i]
		}
		err := rows.Scan(targets...)
		row := make(oracle.Row, width)
		for i, value := range values {
			// Trino's driver makes a time of a date.
			if row[i] = strings.TrimSuffix(value.String, "T00:00:00Z"); !value.Valid {
				row[i] = oracle.Null
			}
		}
		answer.Rows = append(answer.Rows, row)
		return err
	})
	return answer, err
}

func (c sqlClient) check(ctx context.Context, want *oracle.Expected, got oracle.Answer) error {
	return want.CheckRounded(ctx, got.Rows)
}

func (c sqlClient) count(ctx context.Context, query string) (count int, err error) {
	err = c.each(ctx, query, func(*sql.Rows, int) error {
		count++
		return nil
	})
	return count, err
}

func (c sqlClient) each(ctx context.Context, query string, visit func(rows *sql.Rows, width int) error) error {
	rows, err := c.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		err = visit(rows, len(columns))
	}
	if err != nil {
		return err
	}
	return rows.Err()
}
