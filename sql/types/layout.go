package types

// Layout is how a column holds the values of a type, in batches and in the engine.
type Layout uint8

// The layouts. Dates count days and timestamps microseconds from 1970-01-01,
// in UTC for timestamptz; times count microseconds from midnight.
const (
	// LayoutBytes holds Value.Str as it is: bytea, uuid, wide numerics, arrays, records.
	LayoutBytes Layout = iota
	// LayoutText is like LayoutBytes, but always valid UTF-8.
	LayoutText
	LayoutBool
	LayoutInt16
	LayoutInt32
	LayoutInt64
	LayoutFloat32
	LayoutFloat64
	LayoutDecimal64
	LayoutDecimal128
	LayoutDate
	LayoutTime
	LayoutTimestamp
	LayoutInterval
)

// Layout returns how columns hold t.
func (t Type) Layout() Layout {
	switch t.OID {
	case Bool:
		return LayoutBool
	case Int2:
		return LayoutInt16
	case Int4:
		return LayoutInt32
	case Int8:
		return LayoutInt64
	case Float4:
		return LayoutFloat32
	case Float8:
		return LayoutFloat64
	case Date:
		return LayoutDate
	case Time:
		return LayoutTime
	case Timestamp, Timestamptz:
		return LayoutTimestamp
	case Interval:
		return LayoutInterval
	case Text, Varchar, Bpchar, Name, Unknown, JSON, JSONB:
		return LayoutText
	case Numeric:
		if t.Digits.Precision > MaxDecimal64Precision {
			return LayoutDecimal128
		}
		if t.IsNarrow() {
			return LayoutDecimal64
		}
	}
	switch {
	case t.isIdentifier():
		return LayoutInt64
	case t.IsEnum(), t.isOpaque():
		return LayoutText
	}
	return LayoutBytes
}

// Width returns the bytes that one value takes, or 0 if that varies.
func (l Layout) Width() int {
	switch l {
	case LayoutBool:
		return 1
	case LayoutInt16:
		return 2
	case LayoutInt32, LayoutFloat32, LayoutDate:
		return 4
	case LayoutInt64, LayoutFloat64, LayoutDecimal64, LayoutTime, LayoutTimestamp:
		return 8
	case LayoutDecimal128, LayoutInterval:
		return 16
	default:
		return 0
	}
}
