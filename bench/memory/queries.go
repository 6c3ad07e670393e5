package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"fedproxy/internal/oracle"
	"fedproxy/internal/tpc"
)

type query struct{ name, sql string }

func (b *bench) suite(ctx context.Context, suite tpc.Suite) error {
	lake, texts, err := b.suiteFiles(ctx, suite)
	if err != nil {
		return err
	}
	var queries []query
	for i, sql := range texts {
		queries = append(queries, query{fmt.Sprint("query ", i+1), sql})
	}
	if b.postgres == "" {
		return b.againstAmple(ctx, lake, queries)
	}
	postgres, err := pgconn.Connect(ctx, b.postgres)
	if err != nil {
		return err
	}
	defer postgres.Close(ctx)
	answers := cmp.Or(b.answers, lake+".answers")
	return b.compare(ctx, lake, queries, func(sql string) (*oracle.Expected, cost, error) {
		want, err := oracle.Recall(ctx, postgres, sql, answers)
		return want, cost{}, err
	})
}

func (b *bench) operators(ctx context.Context) error {
	lake, rows, err := b.operatorFiles(ctx)
	if err != nil {
		return err
	}
	return b.againstAmple(ctx, lake, []query{
		{"join", "SELECT count(*), sum(a.id - b.k), max(a.pad), min(b.pad) FROM half0 a JOIN half1 b ON a.k = b.id"},
		{"sort", fmt.Sprint("SELECT * FROM whole ORDER BY k, id, pad OFFSET ", rows-1000)},
		{"aggregate", "SELECT count(*), sum(total), max(pad) FROM (SELECT pad, sum(k - id) AS total FROM whole GROUP BY pad) g"},
	})
}

func (b *bench) againstAmple(ctx context.Context, lake string, queries []query) (err error) {
	ample, err := b.start(ctx, lake, b.ample, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ample.stop()) }()
	// So a time is never that of a query that spilled.
	if err := ample.conn.Exec(ctx, "SET spill_mode = off").Close(); err != nil {
		return err
	}
	return b.compare(ctx, lake, queries, func(sql string) (want *oracle.Expected, took cost, err error) {
		// The first run may take twice as long, while the system hands out gigabytes of fresh pages.
		for run := 0; run < 2 && err == nil; run++ {
			var this cost
			this, err = ample.measure(func() (err error) {
				want, err = oracle.Expect(ctx, ample.conn, oracle.Statement{SQL: sql})
				return err
			})
			if run == 0 || this.wall < took.wall {
				took = this
			}
		}
		return want, took, err
	})
}

// compare runs each query under the limit, right after expect has given its answer.
func (b *bench) compare(ctx context.Context, lake string, queries []query, expect func(sql string) (*oracle.Expected, cost, error)) error {
	return b.withLimited(ctx, lake, "", func(s *server) (failures error) {
		var total, totalAmple cost
		for i, q := range queries {
			if b.queries != nil && !slices.Contains(b.queries, i+1) {
				continue
			}
			want, ample, err := expect(q.sql)
			if err != nil {
				return err
			}
			took, err := s.measure(func() error { return check(ctx, s.conn, want, q.sql) })
			_, peak, _ := s.Memory()
			fmt.Printf("%-10s %s  peak so far %d MB\n", q.name, took.against(ample), peak/1e6)
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", q.name, err))
			}
			total, totalAmple = total.plus(took), totalAmple.plus(ample)
		}
		fmt.Printf("%-10s %s\n", "all", total.against(totalAmple))
		return failures
	})
}

// check runs a query that must succeed.
func check(ctx context.Context, conn *pgconn.PgConn, want *oracle.Expected, sql string) error {
	got, err := oracle.Ask(ctx, conn, oracle.Statement{SQL: sql})
	switch {
	case err != nil:
		return err
	case got.Error != nil:
		return got.Error
	}
	// Parquet has no lengths of strings, so the types differ from those in PostgreSQL.
	got.Columns = want.Columns
	return want.Check(ctx, got)
}
