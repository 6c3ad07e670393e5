package postgres

import (
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
	"fedproxy/sql/types/numeric"
)

// checkFields compares the description of a result with the plan.
func checkFields(origin connectors.Origin, r plan.Relation, fields []pgproto3.FieldDescription) error {
	if len(fields) < len(r.Cols) {
		return origin.Reported(pgerr.ProtocolViolation, "a result has too few columns")
	}
	scanned := plan.ColumnSet{}
	for _, scan := range connectors.Scans(r.Node) {
		scanned.Add(scan.Cols...)
	}
	for i, c := range r.Cols {
		oid := types.OID(fields[i].DataTypeOID)
		var same bool
		switch {
		case c.Type.Enum != nil:
			same = true // Its labels are checked one by one.
		case scanned.Has(c) && fields[i].TableOID != 0:
			same = oid == c.Type.OID && (fields[i].TypeModifier == c.Type.Mod || c.Type.OID == types.Text)
		default:
			same = oid == c.Type.OID || isPlainString(oid) && isPlainString(c.Type.OID)
		}
		if !same {
			return origin.Changed(c.Name)
		}
	}
	return nil
}

func isPlainString(oid types.OID) bool {
	return oid == types.Text || oid == types.Varchar || oid == types.Name || oid == types.Unknown
}

// formatOf returns the format in which to ask for a type.
func formatOf(t types.Type) int16 {
	if t.Layout() == types.LayoutText || t.Enum != nil {
		return pgproto3.TextFormat
	}
	return pgproto3.BinaryFormat
}

// A fieldDecoder appends a field that is not NULL to its column.
type fieldDecoder func(column *batch.ColumnBuilder, field []byte) error

type rowDecoder struct {
	conn    *conn
	cols    []*plan.Column
	columns []columnDecoder
}

type columnDecoder struct {
	decode fieldDecoder
	// size is that of every field, or 0 if it varies.
	size int
}

func newRowDecoder(c *conn, cols []*plan.Column) *rowDecoder {
	return &rowDecoder{c, cols, plan.Map(cols, func(col *plan.Column) columnDecoder { return decoderOf(col.Type) })}
}

func (d *rowDecoder) decode(columns []batch.ColumnBuilder) error {
	row, err := d.conn.nextRow()
	if err != nil {
		return err
	}
	if len(row) < len(columns) {
		return d.conn.origin.BadValue(d.cols[len(row)].Name, connectors.ErrMalformed)
	}
	for i, decoder := range d.columns {
		switch field := row[i]; {
		case field == nil:
			columns[i].AppendNull()
		case decoder.size != 0 && len(field) != decoder.size:
			err = connectors.ErrMalformed
		default:
			err = decoder.decode(&columns[i], field)
		}
		if err != nil {
			return d.conn.origin.BadValue(d.cols[i].Name, err)
		}
	}
	return nil
}

func decoderOf(t types.Type) columnDecoder {
	size := t.Layout().Width()
	switch {
	case t.Enum != nil:
		return columnDecoder{decode: enumDecoder(t)}
	case t.Layout() == types.LayoutText, t.OID == types.Bytea, t.OID == types.UUID:
		// The server has checked the encoding, and prints jsonb in its one form.
		return columnDecoder{decode: decodeBytes}
	case t.IsNarrow():
		return columnDecoder{decode: narrowDecoder(t)}
	case t.OID == types.Numeric:
		return columnDecoder{decode: decodeWide}
	}
	switch t.OID {
	case types.Bool:
		return columnDecoder{decodeBool, size}
	case types.Int2:
		return columnDecoder{decode16, size}
	case types.Int4, types.Float4:
		return columnDecoder{decode32, size}
	case types.Int8, types.Float8, types.Time:
		return columnDecoder{decode64, size}
	case types.Date:
		return columnDecoder{decodeDate, size}
	case types.Timestamp, types.Timestamptz:
		return columnDecoder{decodeTimestamp, size}
	case types.Interval:
		return columnDecoder{decodeInterval, size}
	default:
		return columnDecoder{decode: decodeAny}
	}
}

func decodeBytes(c *batch.ColumnBuilder, field []byte) error {
	c.AppendBytes(field)
	return nil
}

func decodeBool(c *batch.ColumnBuilder, field []byte) error {
	c.AppendBool(field[0] != 0)
	return nil
}

func decode16(c *batch.ColumnBuilder, field []byte) error {
	c.AppendInt16(int16(binary.BigEndian.Uint16(field)))
	return nil
}

func decode32(c *batch.ColumnBuilder, field []byte) error {
	c.AppendInt32(int32(binary.BigEndian.Uint32(field)))
	return nil
}

func decode64(c *batch.ColumnBuilder, field []byte) error {
	c.AppendInt64(int64(binary.BigEndian.Uint64(field)))
	return nil
}

func decodeDate(c *batch.ColumnBuilder, field []byte) error {
	date, err := datetime.DateFromWire(int32(binary.BigEndian.Uint32(field)))
	c.AppendInt32(int32(date))
	return err
}

func decodeTimestamp(c *batch.ColumnBuilder, field []byte) error {
	timestamp, err := datetime.TimestampFromWire(int64(binary.BigEndian.Uint64(field)))
	c.AppendInt64(int64(timestamp))
	return err
}

// errInfiniteInterval is for a value that PostgreSQL 17 has and 15 has not.
var errInfiniteInterval = pgerr.New(pgerr.DatetimeFieldOverflow, "interval out of range")

func decodeInterval(c *batch.ColumnBuilder, field []byte) error {
	span := types.Span{
		Micros: int64(binary.BigEndian.Uint64(field)),
		Days:   int32(binary.BigEndian.Uint32(field[8:])),
		Months: int32(binary.BigEndian.Uint32(field[12:])),
	}
	if span == (types.Span{Months: math.MaxInt32, Days: math.MaxInt32, Micros: math.MaxInt64}) ||
		span == (types.Span{Months: math.MinInt32, Days: math.MinInt32, Micros: math.MinInt64}) {
		return errInfiniteInterval
	}
	c.AppendSpan(span)
	return nil
}

func decodeAny(c *batch.ColumnBuilder, field []byte) error {
	v, err := types.ParseBinary(c.Type(), field)
	if err != nil {
		return err
	}
	return c.AppendValue(v)
}

// displayScale reads the header of a numeric. It is -1 if there is none.
func displayScale(field []byte) int {
	const scaleAt, headerSize = 6, 8
	if len(field) < headerSize {
		return -1
	}
	return int(binary.BigEndian.Uint16(field[scaleAt:]))
}

// decodeWide allocates only for the rare values that 128 bits do not hold.
func decodeWide(c *batch.ColumnBuilder, field []byte) error {
	if scale := displayScale(field); scale >= 0 && scale <= types.MaxNarrowPrecision {
		if units, fits, err := numeric.ParseScaledBinary(field, scale); fits && err == nil {
			c.Commit(units.AppendNumber(c.Buffer(), scale))
			return nil
		}
	}
	return decodeAny(c, field)
}

// narrowDecoder takes only values that print with the plan's scale. Any other
// comes from a column that has changed, and is read rightly in the wide form.
func narrowDecoder(t types.Type) fieldDecoder {
	scale := t.Digits.Scale
	return func(c *batch.ColumnBuilder, field []byte) error {
		if displayScale(field) != int(scale) {
			return connectors.ErrNotNarrow
		}
		units, err := types.ParseScaledBinary(field, scale)
		if err != nil {
			return err
		}
		return connectors.AppendNarrow(c, units)
	}
}

// enumDecoder takes a label that it does not know for one that was added since.
func enumDecoder(t types.Type) fieldDecoder {
	if t.IsArray() {
		return func(c *batch.ColumnBuilder, field []byte) error {
			if connectors.AppendParsed(c, string(field)) != nil {
				return connectors.ErrStaleMetadata
			}
			return nil
		}
	}
	labels := map[string]bool{}
	for _, label := range t.Enum.Labels {
		labels[label] = true
	}
	return func(c *batch.ColumnBuilder, field []byte) error {
		if !labels[string(field)] {
			return connectors.ErrStaleMetadata
		}
		return decodeBytes(c, field)
	}
}
