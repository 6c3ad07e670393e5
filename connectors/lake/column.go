package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// stepRows are read from each column in turn.
const stepRows = 1024

// columnReader appends a column chunk's next rows.
type columnReader func(c builder, rows int) error

// codec is a converter, whatever its physical type.
type codec interface {
	reader(chunk file.ColumnChunkReader, isList bool) columnReader
	// appendBounds appends the least and the greatest value.
	appendBounds(c builder, stats metadata.TypedStatistics) error
}

func (convert converter[T]) appendBounds(c builder, stats metadata.TypedStatistics) error {
	bounds := stats.(interface {
		Min() T
		Max() T
	})
	return cmp.Or(convert(c, bounds.Min()), convert(c, bounds.Max()))
}

func (convert converter[T]) reader(chunk file.ColumnChunkReader, isList bool) columnReader {
	r := &leafReader[T]{
		chunk: chunk.(typedChunk[T]), convert: convert, present: chunk.Descriptor().MaxDefinitionLevel(),
		values: make([]T, stepRows), definitions: make([]int16, stepRows),
	}
	if !isList {
		return r.appendFlat
	}
	r.repetitions = make([]int16, stepRows)
	return r.appendLists
}

type typedChunk[T any] interface {
	file.ColumnChunkReader
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (levels int64, read int, err error)
}

// leafReader reads a column of primitives. Each entry has a definition level,
// which says how much of its path is not NULL, and a value only if all of it is.
type leafReader[T any] struct {
	chunk   typedChunk[T]
	convert converter[T]
	present int16

	values                   []T
	definitions, repetitions []int16
	entries, entry, value    int
}

// fill reads up to n more entries.
func (r *leafReader[T]) fill(n int) error {
	entries, _, err := r.chunk.ReadBatch(int64(n), r.values, r.definitions, r.repetitions)
	r.entries, r.entry, r.value = int(entries), 0, 0
	return cmp.Or(err, r.chunk.Err())
}

func (r *leafReader[T]) appendEntry(c builder) error {
	if r.definitions[r.entry] < r.present {
		c.AppendNull()
		return nil
	}
	r.value++
	return r.convert(c, r.values[r.value-1])
}

func (r *leafReader[T]) appendFlat(c builder, rows int) error {
	if err := r.fill(rows); err != nil || r.entries < rows {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	for ; r.entry < rows; r.entry++ {
		if err := r.appendEntry(c); err != nil {
			return err
		}
	}
	return nil
}

// more reports whether there is an entry at r.entry.
func (r *leafReader[T]) more() (bool, error) {
	if r.entry < r.entries {
		return true, nil
	}
	err := r.fill(stepRows)
	return err == nil && r.entries > 0, err
}

func (r *leafReader[T]) appendLists(c builder, rows int) error {
	elements := batch.NewBuilder([]types.Type{c.Type().Elem()})
	// An entry of this level is an element, and one just below it an empty list.
	element := r.present
	if r.chunk.Descriptor().SchemaNode().RepetitionType() == parquet.Repetitions.Optional {
		element--
	}
	for range rows {
		if more, err := r.more(); !more {
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}
		level := r.definitions[r.entry]
		if level < element {
			r.entry++
		} else if err := r.readElements(elements); err != nil {
			return err
		}
		if level < element-1 {
			c.AppendNull()
		} else {
			c.AppendString(arrayOf(elements.Lend()).Str())
		}
	}
	return nil
}

// readElements reads up to the entry that starts the next row.
func (r *leafReader[T]) readElements(elements *batch.Builder) error {
	for {
		if err := r.appendEntry(&elements.Columns[0]); err != nil {
			return err
		}
		elements.EndRow()
		r.entry++
		if more, err := r.more(); !more || r.repetitions[r.entry] == 0 {
			return err
		}
	}
}

func arrayOf(elements *batch.Batch) types.Value {
	values := make([]types.Value, elements.Rows)
	for i := range values {
		values[i] = elements.Columns[0].Value(i)
	}
	return types.NewList(values)
}

// nestedReader reads structs, maps and lists of them as JSON.
func nestedReader(ctx context.Context, r *file.Reader, f *dataFile, index, rowGroup int) (columnReader, error) {
	arrays, err := pqarrow.NewFileReader(r, pqarrow.ArrowReadProperties{BatchSize: stepRows}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	arrays.Manifest = f.manifest
	leaves := map[int]bool{}
	for leaf := range f.footer.NumColumns() {
		leaves[leaf] = true
	}
	column, err := arrays.GetFieldReader(ctx, index, leaves, []int{rowGroup})
	return func(c builder, rows int) error {
		step, err := column.NextBatch(int64(rows))
		if err != nil || step.Len() != rows {
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}
		for _, array := range step.Chunks() {
			for i := range array.Len() {
				if array.IsNull(i) {
					c.AppendNull()
				} else if text, err := json.Marshal(array.GetOneForMarshal(i)); err == nil {
					c.AppendBytes(text)
				} else {
					return pgerr.New(pgerr.InvalidJSONText, "value cannot be shown as JSON").WithCause(err)
				}
			}
		}
		return nil
	}, err
}
