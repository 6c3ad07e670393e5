package connectors

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// ErrNotNarrow is the cause of a BadValue that a narrow numeric column cannot hold.
var ErrNotNarrow = pgerr.New(pgerr.NumericValueOutOfRange, "value does not fit the expected precision and scale").
	WithCause(types.ErrNeedsWide)

// digitLimits are the powers of ten that bound the precisions of 64-bit columns.
var digitLimits = func() (limits [types.MaxDecimal64Precision + 1]int64) {
	limits[0] = 1
	for i := 1; i < len(limits); i++ {
		limits[i] = 10 * limits[i-1]
	}
	return limits
}()

// AppendNarrow appends a numeric in units of the column's scale. One with more
// digits than the plan expects comes from a column that has changed.
func AppendNarrow(c *batch.ColumnBuilder, units types.Int128) error {
	if precision := c.Type().Digits.Precision; precision <= types.MaxDecimal64Precision {
		n, limit := int64(units.Lo), digitLimits[precision]
		if units.Hi != n>>63 || n >= limit || n <= -limit {
			return ErrNotNarrow
		}
	}
	c.AppendScaled(units)
	return nil
}

// utc is the format of what sources send.
var utc = types.DefaultFormat()

// AppendParsed appends a value of any type from its text form, in UTC.
func AppendParsed(c *batch.ColumnBuilder, text string) error {
	v, err := types.Parse(c.Type(), text, utc)
	if err != nil {
		return err
	}
	return c.AppendValue(v)
}

// AppendText appends a string that PostgreSQL could hold, and pads a char(n). One
// over the length of its type comes from a column that has grown.
func AppendText(c *batch.ColumnBuilder, text []byte) error {
	length, err := characters(text)
	if err != nil {
		return err
	}
	limit, bounded := c.Type().Length()
	if bounded && length > limit {
		return ErrStaleMetadata
	}
	value := append(c.Buffer(), text...)
	if bounded && c.Type().OID == types.Bpchar {
		for range limit - length {
			value = append(value, ' ')
		}
	}
	c.Commit(value)
	return nil
}

// characters checks that PostgreSQL could hold the text, and returns its length.
func characters(text []byte) (int, error) {
	switch {
	case isPlainASCII(text):
		return len(text), nil
	case bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text):
		return 0, types.CheckText(string(text))
	}
	return utf8.RuneCount(text), nil
}

// isPlainASCII reports whether every byte is from 1 to 127, eight at a time.
func isPlainASCII(text []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		seen |= word | (word - ones)
	}
	for _, b := range text {
		seen |= uint64(b | (b - 1))
	}
	return seen&highBits == 0
}
