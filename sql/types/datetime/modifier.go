package datetime

import (
	"fmt"

	"fedproxy/sql/pgerr"
)

// MaxPrecision is the most decimals that seconds have.
const MaxPrecision = 6

// IntervalMod is an interval's type modifier: a mask of fields above 16 bits of precision.
type IntervalMod int32

// NoIntervalMod is the modifier of a plain interval.
const NoIntervalMod IntervalMod = -1

// The bits that PostgreSQL's parser gives to an interval's fields.
const (
	modMonth  = 1 << 1
	modYear   = 1 << 2
	modDay    = 1 << 3
	modHour   = 1 << 10
	modMinute = 1 << 11
	modSecond = 1 << 12

	modAllFields    = 0x7fff
	modAnyPrecision = 0xffff
)

var modFieldNames = map[int32]string{
	modAllFields:                             "",
	modYear:                                  " year",
	modMonth:                                 " month",
	modDay:                                   " day",
	modHour:                                  " hour",
	modMinute:                                " minute",
	modSecond:                                " second",
	modYear | modMonth:                       " year to month",
	modDay | modHour:                         " day to hour",
	modDay | modHour | modMinute:             " day to minute",
	modDay | modHour | modMinute | modSecond: " day to second",
	modHour | modMinute:                      " hour to minute",
	modHour | modMinute | modSecond:          " hour to second",
	modMinute | modSecond:                    " minute to second",
}

// NewIntervalMod packs a mask of fields and, if there is one, a precision.
func NewIntervalMod(mods []int32) (IntervalMod, error) {
	_, known := modFieldNames[mods[0]]
	switch {
	case !known || len(mods) > 2 || mods[len(mods)-1] < 0:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid INTERVAL type modifier")
	case len(mods) == 2:
		return IntervalMod(mods[0]<<16 | min(mods[1], MaxPrecision)), nil
	case mods[0] == modAllFields:
		return NoIntervalMod, nil
	}
	return IntervalMod(mods[0]<<16 | modAnyPrecision), nil
}

func (m IntervalMod) fields() int32 { return int32(m>>16) & modAllFields }

func (m IntervalMod) precision() int32 { return int32(m) & modAnyPrecision }

// String returns what follows the word interval in the type's name.
func (m IntervalMod) String() string {
	if m.precision() == modAnyPrecision {
		return modFieldNames[m.fields()]
	}
	return fmt.Sprintf("%s(%d)", modFieldNames[m.fields()], m.precision())
}

// Apply drops the fields below the modifier's last, and rounds the seconds.
func (m IntervalMod) Apply(iv Interval) Interval {
	if m < 0 {
		return iv
	}
	if unit := m.lastUnit(); unit != UnitSecond {
		iv = iv.Truncate(unit)
	}
	iv.Micros = roundMicros(iv.Micros, m.precision())
	return iv
}

// lastUnit is also the unit of a number that stands alone.
func (m IntervalMod) lastUnit() Unit {
	switch fields := m.fields(); {
	case fields&modSecond != 0:
		return UnitSecond
	case fields&modMinute != 0:
		return UnitMinute
	case fields&modHour != 0:
		return UnitHour
	case fields&modDay != 0:
		return UnitDay
	case fields&modMonth != 0:
		return UnitMonth
	}
	return UnitYear
}

// Round keeps precision decimals of the seconds, or all if that is negative.
func (t Time) Round(precision int32) Time { return Time(roundMicros(int64(t), precision)) }

// Round keeps precision decimals of the seconds, or all if that is negative.
// As in PostgreSQL, halves go away from the year 2000.
func (ts Timestamp) Round(precision int32) Timestamp {
	if !ts.IsFinite() {
		return ts
	}
	return Timestamp(roundMicros(int64(ts)-wireEpoch, precision) + wireEpoch)
}

func roundMicros(micros int64, precision int32) int64 {
	if precision < 0 || precision >= MaxPrecision {
		return micros
	}
	step := [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10}[precision]
	rest := micros % step
	return micros - rest + rest*2/step*step
}
