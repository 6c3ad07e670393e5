package tpcdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/stdlib"

	"fedproxy/internal/testenv"
	"fedproxy/internal/tpc"
)

// Dataset is a suite at one scale factor.
type Dataset struct {
	Suite   tpc.Suite
	Scale   float64
	Tables  []tpc.Table
	Queries []string

	// generating makes loads that run side by side share one set of files.
	generating sync.Mutex
}

// Describe returns a suite's tables and queries. It generates no rows.
func Describe(ctx context.Context, suite tpc.Suite, scale float64) (*Dataset, error) {
	empty, err := tpc.Generate(ctx, suite, 0)
	if err != nil {
		return nil, err
	}
	return &Dataset{Suite: suite, Scale: scale, Tables: empty.Tables, Queries: empty.Queries}, empty.Close()
}

// indexes are those beside the primary keys: TPC-H's foreign keys that no primary key starts with.
var indexes = map[string][]string{
	"customer": {"c_nationkey"},
	"lineitem": {"l_partkey, l_suppkey", "l_suppkey"},
	"orders":   {"o_custkey"},
	"partsupp": {"ps_suppkey"},
	"supplier": {"s_nationkey"},
}

// Load creates, fills, indexes and analyzes all tables in a database's current
// schema. The rows are generated once into a folder within cache.
func (d *Dataset) Load(ctx context.Context, kind testenv.Kind, pool *sql.DB, cache string) error {
	d.generating.Lock()
	dir, err := tpc.Files(ctx, d.Suite, d.Scale, cache)
	d.generating.Unlock()
	if err != nil {
		return err
	}
	fill, analyze := fillMySQL, "ANALYZE TABLE "
	if kind == testenv.Postgres {
		fill, analyze = fillPostgres, "VACUUM (FREEZE, ANALYZE) "
	}
	for _, table := range d.Tables {
		err := exec(ctx, pool, table.Definition())
		if err == nil {
			err = fill(ctx, pool, table.Name, filepath.Join(dir, table.Name+".tsv"))
		}
		if err == nil {
			err = exec(ctx, pool, append(d.createIndexes(table.Name), analyze+table.Name)...)
		}
		if err != nil {
			return fmt.Errorf("loading %s into %s: %w", table.Name, kind, err)
		}
	}
	return nil
}

func (d *Dataset) createIndexes(table string) (statements []string) {
	if d.Suite != tpc.H {
		return nil
	}
	for i, columns := range indexes[table] {
		statements = append(statements, fmt.Sprintf("CREATE INDEX %s_%d ON %[1]s (%[3]s)", table, i+1, columns))
	}
	return statements
}

func exec(ctx context.Context, pool *sql.DB, statements ...string) error {
	for _, statement := range statements {
		if _, err := pool.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func fillPostgres(ctx context.Context, pool *sql.DB, table, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	err = conn.Raw(func(raw any) error {
		_, err := raw.(*stdlib.Conn).Conn().PgConn().CopyFrom(ctx, file, "COPY "+table+" FROM STDIN")
		return err
	})
	return errors.Join(err, conn.Close())
}

func fillMySQL(ctx context.Context, pool *sql.DB, table, path string) error {
	mysql.RegisterLocalFile(path)
	return exec(ctx, pool, fmt.Sprintf("LOAD DATA LOCAL INFILE '%s' INTO TABLE %s CHARACTER SET utf8mb4", path, table))
}
