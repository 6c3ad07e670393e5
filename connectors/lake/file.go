package lake

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// readBuffer bounds the memory of a column that is being read.
const readBuffer = 256 << 10

// dataFile is one version of a Parquet file, as its footer describes it.
type dataFile struct {
	key      string
	size     int64
	modified time.Time
	footer   *metadata.FileMetaData
	manifest *pqarrow.SchemaManifest
	fields   []field
}

// field is a top-level field of a file.
type field struct {
	plan.TableColumn
	// index is its place in the file, and leaf that of its values, unless it is nested.
	index, leaf int
	// codec reads a primitive, or the elements of a list of them. It is nil for other nested fields.
	codec  codec
	isList bool
}

// guarded runs f, which reads a file. The Parquet library panics on some damaged ones.
func (st *store) guarded(ctx context.Context, key string, f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
		default:
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = st.fileError(ctx, key, err)
		}
	}()
	return f()
}

func (st *store) openFile(ctx context.Context, key string) (*dataFile, error) {
	f := &dataFile{key: key}
	return f, st.guarded(ctx, key, func() error {
		attributes, err := st.bucket.Attributes(ctx, key)
		if err != nil {
			return err
		}
		f.size, f.modified = attributes.Size, attributes.ModTime
		r, err := st.newReader(ctx, f)
		if err != nil {
			return err
		}
		f.footer = r.MetaData()
		// Without the writer's own notes on the schema, types depend on Parquet's alone.
		if f.manifest, err = pqarrow.NewSchemaManifest(f.footer.Schema, nil, &pqarrow.ArrowReadProperties{}); err != nil {
			return err
		}
		for i := range f.manifest.Fields {
			f.fields = append(f.fields, f.describe(i))
		}
		return nil
	})
}

// newReader reads the footer, unless f has it already.
func (st *store) newReader(ctx context.Context, f *dataFile) (*file.Reader, error) {
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled, properties.BufferSize = true, readBuffer
	whole := io.NewSectionReader(objectReader{ctx, st, f}, 0, f.size)
	return file.NewParquetReader(whole, file.WithReadProps(properties), file.WithMetadata(f.footer))
}

func (f *dataFile) describe(index int) field {
	top := &f.manifest.Fields[index]
	d := field{index: index, TableColumn: plan.TableColumn{
		Name: top.Field.Name, RemoteName: top.Field.Name, Type: types.JSON.Type(),
	}}
	values := top
	if top.Field.Type.ID() == arrow.LIST {
		values = &top.Children[0]
	}
	if len(values.Children) > 0 {
		return d
	}
	d.leaf, d.isList = values.ColIndex, values != top
	d.Type, d.codec = codecOf(f.footer.Schema.Column(d.leaf))
	if d.isList {
		d.Type = d.Type.ArrayOf()
	}
	return d
}

// field returns nil if the file has no field of that name.
func (f *dataFile) field(name string) *field {
	if i := slices.IndexFunc(f.fields, func(d field) bool { return d.Name == name }); i >= 0 {
		return &f.fields[i]
	}
	return nil
}

// differsAt names a column in which the file departs from the table, in whatever order it has them.
func (f *dataFile) differsAt(table *plan.Table) (name string, differs bool) {
	for _, c := range table.Columns {
		if d := f.field(c.RemoteName); d == nil || d.Type != c.Type {
			return c.Name, true
		}
	}
	for i, d := range f.fields {
		if f.field(d.Name).index != i || !slices.ContainsFunc(table.Columns, func(c plan.TableColumn) bool { return c.RemoteName == d.Name }) {
			return d.Name, true
		}
	}
	return "", false
}

// openTable reads the footers of a table's files as they are now.
func (st *store) openTable(ctx context.Context, location string) ([]*dataFile, error) {
	keys, err := st.dataFiles(ctx, location)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, st.changed(location)
	}
	files := make([]*dataFile, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, key := range keys {
		group.Go(func() (err error) {
			files[i], err = st.openFile(ctx, key)
			return err
		})
	}
	return files, group.Wait()
}

// confirm checks the files against the table, which the first of them once defined.
func (st *store) confirm(table *plan.Table, files []*dataFile) error {
	for i, f := range files {
		column, differs := f.differsAt(table)
		if differs && i == 0 {
			return st.origin.Changed(column)
		}
		if differs {
			return pgerr.New(pgerr.DatatypeMismatch, "the files of table %q in source %q differ in column %q", table.Name, st.origin, column).
				WithDetail("Compare %q with %q.", f.key, files[0].key)
		}
	}
	return nil
}
