package wire

import (
	"encoding/binary"
	"math"

	"fedproxy/spool/batch"
	"fedproxy/sql/types"
)

const (
	dataRowMessage = 'D'
	nullLength     = math.MaxUint32
)

// RowSink takes the rows of a result, and returns once the client has room for them.
type RowSink interface {
	// Rows sends the rows of b from first up to end.
	Rows(b *batch.Batch, first, end int) error
	// RawRow sends fields that are encoded already; nil is NULL.
	RawRow(fields [][]byte) error
}

// DataRows returns a sink that sends rows as a query's result.
func (w *Writer) DataRows(formats Formats, format *types.Format) RowSink {
	return &tupleSink{w: w, kind: dataRowMessage, formats: formats, format: format}
}

// tupleSink writes a count and then fields with their lengths, as DataRow and binary COPY both do.
type tupleSink struct {
	w       *Writer
	kind    byte
	formats Formats
	format  *types.Format
	// prefix goes ahead of the next tuple, in the same message.
	prefix string
}

func (s *tupleSink) begin(fields int) []byte {
	buf := append(s.w.begin(s.kind), s.prefix...)
	s.prefix = ""
	return binary.BigEndian.AppendUint16(buf, uint16(fields))
}

func (s *tupleSink) Rows(b *batch.Batch, first, end int) error {
	for row := first; row < end; row++ {
		buf := s.begin(len(b.Columns))
		for i := range b.Columns {
			buf = binary.BigEndian.AppendUint32(buf, nullLength)
			if column := &b.Columns[i]; !column.IsNull(row) {
				start := len(buf)
				buf = appendField(buf, column, row, s.formats.Binary(i), s.format)
				binary.BigEndian.PutUint32(buf[start-lengthSize:], uint32(len(buf)-start))
			}
		}
		if err := s.w.end(buf); err != nil {
			return err
		}
	}
	return nil
}

func (s *tupleSink) RawRow(fields [][]byte) error {
	buf := s.begin(len(fields))
	for _, field := range fields {
		if field == nil {
			buf = binary.BigEndian.AppendUint32(buf, nullLength)
			continue
		}
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(field))), field...)
	}
	return s.w.end(buf)
}

// appendField appends a value that is not NULL.
func appendField(buf []byte, c *batch.Column, row int, asBinary bool, format *types.Format) []byte {
	switch oid := c.Type.OID; {
	case oid == types.Text || oid == types.Varchar || oid == types.Bpchar:
		return append(buf, c.Raw(row)...)
	case oid == types.Numeric && c.Type.IsNarrow() && asBinary:
		return types.AppendScaledBinary(buf, c.Scaled(row), c.Type.Digits.Scale)
	case oid == types.Numeric && c.Type.IsNarrow():
		return types.AppendScaledText(buf, c.Scaled(row), c.Type.Digits.Scale)
	case asBinary:
		return types.AppendBinary(buf, c.Type, c.Value(row))
	default:
		return types.AppendText(buf, c.Type, c.Value(row), format)
	}
}
