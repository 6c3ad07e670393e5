package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"fedproxy/connectors"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (s *snapshot) Relay(ctx context.Context, r plan.Relation, binary []bool, format *types.Format) (connectors.RawRows, error) {
	formats := make([]int16, len(r.Cols))
	for i, c := range r.Cols {
		if !encodesAlike(c.Type, binary[i], format) {
			return nil, nil // That is how a Relayer declines.
		}
		if binary[i] {
			formats[i] = pgproto3.BinaryFormat
		}
	}
	statement, err := s.source.Generate(r)
	if err != nil {
		return nil, err
	}
	rows, err := s.start(ctx, request{statement, r, formats, s.options.Lone})
	if err != nil {
		return nil, err
	}
	return &rawRows{rows, len(r.Cols)}, nil
}

// encodesAlike reports whether the source, under its pinned settings, writes a type as the client expects.
func encodesAlike(t types.Type, binary bool, format *types.Format) bool {
	switch {
	case t.IsArray():
		// The binary form holds the OID of the elements.
		return (t.Enum == nil || !binary) && encodesAlike(t.Elem(), binary, format)
	case t.OID == types.Record:
		return false
	case t.OID == types.Timestamptz:
		return binary || format.Zone.String() == time.UTC.String()
	case t.OID == types.Float4 || t.OID == types.Float8:
		return binary || format.ExtraFloatDigits > 0
	}
	return true
}

type rawRows struct {
	cursor
	// width leaves out the stand-in column of a result that has none.
	width int
}

func (r *rawRows) Next() ([][]byte, error) {
	if err := r.Err(); err != nil {
		return nil, err
	}
	row, err := r.conn.nextRow()
	if err != nil {
		return nil, r.End(err)
	}
	return row[:r.width], nil
}
