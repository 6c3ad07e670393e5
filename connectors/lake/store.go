package lake

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"

	"fedproxy/connectors"
	"fedproxy/sql/pgerr"
)

const extension = ".parquet"

// store is an open lake.
type store struct {
	*source
	bucket *blob.Bucket
}

func (s *source) openStore() (*store, error) {
	// The driver would not look into a folder that is reached by a link.
	dir, err := filepath.EvalSymlinks(s.dir)
	if err != nil {
		return nil, s.origin.Unreachable(err)
	}
	bucket, err := fileblob.OpenBucket(dir, nil)
	if err != nil {
		return nil, s.origin.Unreachable(err)
	}
	return &store{&source{s.origin, dir}, bucket}, nil
}

func (st *store) close() error { return st.bucket.Close() }

// list returns the keys that begin with prefix, in order.
func (st *store) list(ctx context.Context, prefix string) ([]string, error) {
	const pageSize = 16384 // large, since the driver walks the folder again for each page
	var keys []string
	for token := blob.FirstPageToken; len(token) > 0; {
		objects, next, err := st.bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix})
		if err != nil {
			return nil, st.fileError(ctx, prefix, err)
		}
		for _, o := range objects {
			keys = append(keys, o.Key)
		}
		token = next
	}
	slices.Sort(keys)
	return keys, nil
}

// isDataFile leaves out what writers mark as hidden or unfinished.
func isDataFile(key string) bool {
	hidden := strings.Contains("/"+key, "/_") || strings.Contains("/"+key, "/.")
	return !hidden && strings.EqualFold(path.Ext(key), extension)
}

// locationOf returns the table that a file belongs to: the file itself, or its top folder with a slash.
func locationOf(key string) string {
	if folder, _, ok := strings.Cut(key, "/"); ok {
		return folder + "/"
	}
	return key
}

func tableName(location string) string {
	if folder, ok := strings.CutSuffix(location, "/"); ok {
		return strings.TrimSuffix(folder, extension)
	}
	return location[:len(location)-len(extension)]
}

// tableFormats are the marks of formats whose folders also keep the files of deleted rows.
var tableFormats = map[string]string{"/_delta_log/": "Delta Lake", ".metadata.json": "Iceberg", "/.hoodie/": "Hudi"}

// dataFiles lists a table's files.
func (st *store) dataFiles(ctx context.Context, location string) ([]string, error) {
	if !strings.HasSuffix(location, "/") {
		return []string{location}, nil
	}
	// The driver passes over folders that it cannot read, which would lose their rows.
	err := filepath.WalkDir(filepath.Join(st.dir, location), func(_ string, _ fs.DirEntry, err error) error { return err })
	if err != nil {
		return nil, st.fileError(ctx, location, err)
	}
	keys, err := st.list(ctx, location)
	for mark, format := range tableFormats {
		if slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, mark) }) {
			return nil, pgerr.Unsupported("reading the %s table %q of source %q", format, tableName(location), st.origin)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return !isDataFile(key) }), err
}

// objectReader reads one version of a file.
type objectReader struct {
	ctx   context.Context
	store *store
	file  *dataFile
}

var errFileChanged = errors.New("the file changed")

func (o objectReader) ReadAt(p []byte, offset int64) (int, error) {
	r, err := o.store.bucket.NewRangeReader(o.ctx, o.file.key, offset, int64(len(p)), nil)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	if r.Size() != o.file.size || !r.ModTime().Equal(o.file.modified) {
		return 0, errFileChanged
	}
	return io.ReadFull(r, p)
}

// fileError returns the error that a client sees for a failure to read a file.
func (st *store) fileError(ctx context.Context, key string, err error) error {
	var known *pgerr.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &known):
		return known
	case errors.Is(err, errFileChanged), errors.Is(err, fs.ErrNotExist), gcerrors.Code(err) == gcerrors.NotFound:
		return st.changed(key)
	case errors.Is(err, fs.ErrPermission):
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %q in source %q", key, st.origin).WithCause(err)
	case errors.As(err, new(*fs.PathError)):
		return pgerr.New(pgerr.IOError, "could not read %q in source %q", key, st.origin).WithCause(err)
	}
	return pgerr.New(pgerr.DataCorrupted, "%q in source %q is not a valid Parquet file", key, st.origin).WithCause(err)
}

func (st *store) changed(key string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "%q has changed or is gone in source %q", key, st.origin).
		WithHint("Run the statement again.").WithCause(connectors.ErrStaleMetadata)
}
