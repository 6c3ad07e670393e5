package demo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/mattn/go-sqlite3" // registers the driver

	"fedproxy/internal/config"
	"fedproxy/internal/tpc"
	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

// scale gives 15,000 orders with 60,000 line items.
const scale = 0.01

// shopTables go to SQLite, and the others to Parquet files.
var shopTables = []string{"customer", "orders", "nation", "region"}

// writeSources makes the sample sources in dir, and returns them by name.
func writeSources(ctx context.Context, dir string) (_ map[string]config.Source, err error) {
	shopFile, lakeDir := filepath.Join(dir, "shop.db"), filepath.Join(dir, "lake")
	if err := os.Mkdir(lakeDir, 0o700); err != nil {
		return nil, err
	}
	data, err := tpc.Generate(ctx, tpc.H, scale)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	shop, err := sql.Open("sqlite3", fileURL("file", shopFile)+"?_sync=off")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	for _, table := range data.Tables {
		if slices.Contains(shopTables, table.Name) {
			err = writeSQLite(ctx, shop, data, table)
		} else {
			err = data.WriteParquet(ctx, table, filepath.Join(lakeDir, table.Name+".parquet"))
		}
		if err != nil {
			return nil, fmt.Errorf("writing the sample table %s: %w", table.Name, err)
		}
	}
	return map[string]config.Source{"shop": {URL: fileURL("sqlite", shopFile)}, "lake": {URL: fileURL("file", lakeDir)}}, nil
}

func fileURL(scheme, path string) string { return (&url.URL{Scheme: scheme, Path: path}).String() }

func writeSQLite(ctx context.Context, db *sql.DB, data *tpc.Data, table tpc.Table) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	if _, err := tx.ExecContext(ctx, table.Definition()); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?%s)", table.Name, strings.Repeat(", ?", len(table.Columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	rows, err := data.Rows(ctx, table)
	if err != nil {
		return err
	}
	if err := batch.Each(rows, func(b *batch.Batch) error { return insertBatch(ctx, insert, b) }); err != nil {
		return err
	}
	return tx.Commit()
}

// insertBatch sends values as text, which SQLite converts by the columns' declarations. TPC-H has no NULLs.
func insertBatch(ctx context.Context, insert *sql.Stmt, b *batch.Batch) error {
	format, args := types.DefaultFormat(), make([]any, len(b.Columns))
	for row := range b.Rows {
		for i, c := range b.Columns {
			args[i] = string(types.AppendText(nil, c.Type, c.Value(row), format))
		}
		if _, err := insert.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
