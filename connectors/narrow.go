package connectors

import (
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
