// Package store keeps what is fedproxy's own, in one DuckDB file under the data
// folder. Definitions of objects, such as roles, come in and go out as JSON.
//
// What Apply has acknowledged survives a crash. The file carries a format
// version from its first write. A newer format, or a folder that another server
// holds, is refused before anything is written.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"fedproxy/engine"
	"fedproxy/sql/types"
)

// formatVersion rises with every change that an older server would misread.
const formatVersion = 1

// Kind is a class of objects with names of their own, such as "role".
type Kind string

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	lock *os.File
	file *engine.File
}

// Open opens the store within dir, and makes both if they are missing.
func Open(ctx context.Context, dir string) (*Store, error) {
	// The file and its log hold password verifiers, and DuckDB creates them readable.
	private := filepath.Join(dir, "store")
	if err := os.MkdirAll(private, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(private)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("another server is using it: %w", err), lock.Close())
	}
	file, err := openFile(ctx, filepath.Join(private, "fedproxy.duckdb"))
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Store{lock: lock, file: file}, nil
}

func openFile(ctx context.Context, path string) (*engine.File, error) {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := create(ctx, path); err != nil {
			return nil, err
		}
	} else if err := checkVersion(ctx, path); err != nil {
		return nil, err
	}
	return engine.OpenFile(path, engine.ReadWrite)
}

// create builds the file under another name, so that none without a version is ever found.
func create(ctx context.Context, path string) error {
	draft := path + ".new"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(draft+".wal")); err != nil {
		return err
	}
	file, err := engine.OpenFile(draft, engine.ReadWrite)
	if err != nil {
		return err
	}
	err = file.Update(ctx, fmt.Sprintf(`
		CREATE TABLE format AS SELECT %d::INTEGER AS version;
		CREATE TABLE objects (kind VARCHAR NOT NULL, name VARCHAR NOT NULL, definition VARCHAR NOT NULL)`, formatVersion))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func checkVersion(ctx context.Context, path string) error {
	file, err := engine.OpenFile(path, engine.ReadOnly)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := file.Query(ctx, "SELECT max(version) FROM format", types.Int4.Type())
	if err != nil {
		return fmt.Errorf("%s is not a fedproxy store: %w", path, err)
	}
	if version := rows[0][0].Int(); version != formatVersion {
		return fmt.Errorf("%s has format version %d, and this fedproxy reads version %d", path, version, formatVersion)
	}
	return nil
}

// Load returns the objects of a kind by name.
func Load[T any](ctx context.Context, s *Store, kind Kind) (map[string]*T, error) {
	rows, err := s.file.Query(ctx, "SELECT name, definition FROM objects WHERE kind = "+engine.Literal(string(kind)), types.Text.Type(), types.Text.Type())
	if err != nil {
		return nil, err
	}
	objects := make(map[string]*T, len(rows))
	for _, row := range rows {
		object := new(T)
		if err := json.Unmarshal([]byte(row[1].Str()), object); err != nil {
			return nil, fmt.Errorf("reading %s %q: %w", kind, row[0].Str(), err)
		}
		objects[row[0].Str()] = object
	}
	return objects, nil
}

// Apply writes objects of a kind, all or none. A nil object is deleted.
func Apply[T any](ctx context.Context, s *Store, kind Kind, objects map[string]*T) error {
	var sql strings.Builder
	for name, object := range objects {
		quotedKind, quotedName := engine.Literal(string(kind)), engine.Literal(name)
		fmt.Fprintf(&sql, "DELETE FROM objects WHERE kind = %s AND name = %s;", quotedKind, quotedName)
		if object == nil {
			continue
		}
		definition, err := json.Marshal(object)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sql, "INSERT INTO objects VALUES (%s, %s, %s);", quotedKind, quotedName, engine.Literal(string(definition)))
	}
	return s.file.Update(ctx, sql.String())
}

// Close closes the file and frees the folder.
func (s *Store) Close() error { return errors.Join(s.file.Close(), s.lock.Close()) }
