package batch

import (
	"io"

	"fedproxy/sql/types"
)

// Of returns a stream of the given batches.
func Of(batches ...*Batch) Stream { return &listStream{batches} }

type listStream struct{ rest []*Batch }

func (s *listStream) Next() (*Batch, error) {
	if len(s.rest) == 0 {
		return nil, io.EOF
	}
	next := s.rest[0]
	s.rest = s.rest[1:]
	return next, nil
}

func (s *listStream) Close() error { return nil }

// FromValues returns a stream of the given rows. A value that its column cannot hold ends it in an error.
func FromValues(columns []types.Type, rows [][]types.Value) Stream {
	return &valueStream{NewBuilder(columns), rows}
}

type valueStream struct {
	builder *Builder
	rest    [][]types.Value
}

func (s *valueStream) Next() (*Batch, error) {
	if len(s.rest) == 0 {
		return nil, io.EOF
	}
	for len(s.rest) > 0 && !s.builder.Full() {
		if err := s.builder.AppendRow(s.rest[0]); err != nil {
			return nil, err
		}
		s.rest = s.rest[1:]
	}
	return s.builder.Flush(), nil
}

func (s *valueStream) Close() error { return nil }

// Each calls f with every batch of s, and closes it. It stops at the first error.
func Each(s Stream, f func(*Batch) error) error {
	for {
		b, err := s.Next()
		if err == io.EOF { //nolint:errorlint // An error that merely wraps io.EOF is a broken stream.
			return s.Close()
		}
		if err == nil {
			err = f(b)
		}
		if err != nil {
			_ = s.Close() // The first error is the one that says what happened.
			return err
		}
	}
}

// Collect reads all of s as rows, and closes it.
func Collect(s Stream) ([][]types.Value, error) {
	var rows [][]types.Value
	err := Each(s, func(b *Batch) error {
		for i := range b.Rows {
			rows = append(rows, b.Row(i))
		}
		return nil
	})
	return rows, err
}
