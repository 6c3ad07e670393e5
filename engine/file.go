package engine

import (
	"context"
	"errors"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"fedproxy/sql/types"
)

// Access says what may be done to a File.
type Access string

// The kinds of Access. ReadOnly leaves every byte on disk as it is.
const (
	ReadOnly  Access = "READ_ONLY"
	ReadWrite Access = "READ_WRITE"
)

// File is a durable database with an instance of its own. It runs one statement at a time.
type File struct {
	mu         sync.Mutex
	db         duckdb.Database
	connection connection
}

// OpenFile opens a database. ReadWrite creates one that is missing.
func OpenFile(path string, access Access) (*File, error) {
	db, err := openDatabase(path, map[string]string{"access_mode": string(access), "threads": "1", "enable_external_access": "false"})
	if err != nil {
		return nil, err
	}
	f := &File{db: db}
	if duckdb.Connect(db, &f.connection.conn) != duckdb.StateSuccess {
		duckdb.Close(&f.db)
		return nil, errors.New("the engine refused a connection")
	}
	return f, nil
}

// Update runs statements as one transaction, which is on disk when it returns.
// ctx cannot stop the commit, so an error means that nothing changed.
func (f *File) Update(ctx context.Context, sql string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	lasting := context.WithoutCancel(ctx)
	if err := f.connection.exec(ctx, "BEGIN;"+sql); err != nil {
		_ = f.connection.exec(lasting, "ROLLBACK") // fails only if nothing had begun
		return err
	}
	return f.connection.exec(lasting, "COMMIT")
}

// Query returns all rows of a small result with the given columns.
func (f *File) Query(ctx context.Context, sql string, columns ...types.Type) ([][]types.Value, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	err := f.connection.call(ctx, func() *nativeError {
		duckdb.Query(f.connection.conn, sql, &result)
		return resultError(&result)
	})
	if err != nil {
		return nil, err
	}
	var rows [][]types.Value
	for chunk := duckdb.FetchChunk(result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(result) {
		b, err := readChunk(chunk, 0, columns)
		duckdb.DestroyDataChunk(&chunk)
		if err != nil {
			return nil, err
		}
		for i := range b.Rows {
			rows = append(rows, b.Row(i))
		}
	}
	return rows, nil
}

// Close folds the log into the file, unless that is read-only.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	duckdb.Disconnect(&f.connection.conn)
	duckdb.Close(&f.db)
	return nil
}
