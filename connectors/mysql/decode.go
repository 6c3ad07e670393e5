package mysql

import (
	"database/sql/driver"
	"math"
	"slices"
	"strconv"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// A fieldDecoder appends a field that is not NULL to its column. The driver
// gives an int64 or a float for those types, and bytes for all others.
type fieldDecoder func(column *batch.ColumnBuilder, field driver.Value) error

// rowDecoder sends its statement when the first row is asked for.
type rowDecoder struct {
	conn     *conn
	sql      string
	query    func(sql string) error
	cols     []*plan.Column
	decoders []fieldDecoder
	row      []driver.Value
}

func newRowDecoder(c *conn, sql string, r plan.Relation) *rowDecoder {
	d := &rowDecoder{conn: c, sql: sql, query: c.query, cols: r.Cols, decoders: plan.Map(r.Types(), decoderOf)}
	if favoursBinary(sql, r) {
		d.query = c.queryBinary
	}
	return d
}

// favoursBinary reports whether r may be a long result that is cheaper in the binary
// protocol. That saves about a sixth on integers, but the driver prints binary dates
// and times at a greater cost, and a statement with many keys takes longer to prepare.
func favoursBinary(sql string, r plan.Relation) bool {
	const minRows, maxLength = 100_000, 4096
	scans := connectors.Scans(r.Node)
	if len(scans) != 1 || len(sql) > maxLength {
		return false
	}
	stats := scans[0].Table.Stats
	isTemporal := func(t types.Type) bool { return hasZeroDates(t) || t.OID == types.Interval }
	return stats != nil && stats.Rows >= minRows && !slices.ContainsFunc(r.Types(), isTemporal)
}

func (d *rowDecoder) start() error {
	if err := d.query(d.sql); err != nil {
		return err
	}
	d.row = make([]driver.Value, len(d.conn.rows.Columns()))
	if len(d.row) < len(d.cols) {
		return d.conn.origin.BadValue(d.cols[len(d.row)].Name, connectors.ErrMalformed)
	}
	return nil
}

func (d *rowDecoder) decode(columns []batch.ColumnBuilder) error {
	if d.row == nil {
		if err := d.start(); err != nil {
			return err
		}
	}
	if err := d.conn.next(d.row); err != nil {
		return err
	}
	for i, decode := range d.decoders {
		if d.row[i] == nil {
			columns[i].AppendNull()
		} else if err := decode(&columns[i], d.row[i]); err != nil {
			return d.conn.origin.BadValue(d.cols[i].Name, err)
		}
	}
	return nil
}

func decoderOf(t types.Type) fieldDecoder {
	if t.IsNarrow() {
		return narrowDecoder(t.Digits.Scale)
	}
	switch t.OID {
	case types.Bool:
		return decodeBool
	case types.Int2:
		return decodeInt16
	case types.Int4:
		return decodeInt32
	case types.Int8:
		return decodeInt64
	case types.Float4, types.Float8:
		return decodeFloat
	case types.Date:
		return decodeDate
	case types.Timestamp, types.Timestamptz:
		return decodeTimestamp
	case types.Interval:
		return decodeInterval
	case types.Bytea:
		return decodeBytes
	case types.Text, types.Varchar, types.Bpchar, types.JSON:
		return decodeText
	default:
		return decodeOther
	}
}

// asBytes returns a field in its text form.
func asBytes(field driver.Value) []byte {
	if text, ok := field.([]byte); ok {
		return text
	}
	return []byte(asText(field))
}

func decodeBytes(c *batch.ColumnBuilder, field driver.Value) error {
	c.AppendBytes(asBytes(field))
	return nil
}

// decodeBool reads the result of a condition, or the byte of a BIT(1).
func decodeBool(c *batch.ColumnBuilder, field driver.Value) error {
	if bit, ok := field.([]byte); ok && len(bit) == 1 && bit[0] <= 1 {
		c.AppendBool(bit[0] == 1)
		return nil
	}
	n, err := integer(c, field, math.MaxInt64)
	c.AppendBool(n != 0)
	return err
}

func decodeInt16(c *batch.ColumnBuilder, field driver.Value) error {
	n, err := integer(c, field, math.MaxInt16)
	c.AppendInt16(int16(n))
	return err
}

func decodeInt32(c *batch.ColumnBuilder, field driver.Value) error {
	n, err := integer(c, field, math.MaxInt32)
	c.AppendInt32(int32(n))
	return err
}

func decodeInt64(c *batch.ColumnBuilder, field driver.Value) error {
	n, err := integer(c, field, math.MaxInt64)
	c.AppendInt64(n)
	return err
}

// integer reads a whole number, which a sum gives as a DECIMAL. The server
// computes in 64 bits or more, so an overflow of a smaller type shows only here.
func integer(c *batch.ColumnBuilder, field driver.Value, limit int64) (int64, error) {
	n, fits := field.(int64)
	if !fits {
		units, err := types.ParseScaledText(asBytes(field), 0)
		n = int64(units.Lo)
		fits = err == nil && units.Hi == n>>63
	}
	if !fits || n > limit || n < -limit-1 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", c.Type())
	}
	return n, nil
}

func decodeFloat(c *batch.ColumnBuilder, field driver.Value) error {
	f, ok := field.(float64)
	if !ok {
		var err error
		if f, err = strconv.ParseFloat(string(asBytes(field)), 64); err != nil {
			return connectors.ErrMalformed
		}
	}
	if c.Type().OID == types.Float8 {
		c.AppendFloat64(f)
		return nil
	}
	if math.IsInf(float64(float32(f)), 0) {
		return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	}
	c.AppendFloat32(float32(f))
	return nil
}

// narrowDecoder never rounds: a digit beyond the plan's scale needs the wide form.
func narrowDecoder(scale uint8) fieldDecoder {
	var scratch [20]byte
	return func(c *batch.ColumnBuilder, field driver.Value) error {
		var text []byte
		if n, ok := field.(int64); ok {
			text = strconv.AppendInt(scratch[:0], n, 10)
		} else {
			text = asBytes(field)
		}
		units, err := types.ParseScaledText(text, scale)
		if err != nil {
			return err
		}
		return connectors.AppendNarrow(c, units)
	}
}

func decodeText(c *batch.ColumnBuilder, field driver.Value) error {
	return connectors.AppendText(c, asBytes(field))
}

// decodeOther reads a type that the server prints in a form that PostgreSQL reads.
func decodeOther(c *batch.ColumnBuilder, field driver.Value) error {
	return connectors.AppendParsed(c, asText(field))
}
