package functions

import (
	"cmp"
	"math"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
	"fedproxy/sql/types/numeric"
)

func init() {
	for _, oid := range []types.OID{types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval} {
		args := "(text, " + types.Info(oid).Name + ")"
		define("extract"+args, extractor{oid, false}.call)
		define("date_part"+args, extractor{oid, true}.call)
	}
	// Unlike extract, date_part takes a date for its midnight.
	define("date_part(text, date)", func(c *Call, args []types.Value) (types.Value, error) {
		midnight, err := newTemporal(args[1].Date().Timestamp(nil))
		if err != nil {
			return types.Null, err
		}
		return extractor{types.Timestamp, true}.call(c, []types.Value{args[0], midnight})
	})
}

// extractor takes fields out of one type, as numeric or as float8.
type extractor struct {
	of      types.OID
	asFloat bool
}

func (e extractor) call(c *Call, args []types.Value) (types.Value, error) {
	word := strings.ToLower(args[0].Str())
	unit := datetime.FieldUnit(word)
	if field, ok := e.field(c, unit, args[1]); ok {
		return field, nil
	}
	return types.Null, errUnit(word, unit, e.of)
}

func errUnit(word string, unit datetime.Unit, of types.OID) error {
	if unit == 0 {
		return invalidParameter(`unit "%s" not recognized for type %s`, word, of.Type())
	}
	return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, word, of.Type())
}

func isZoneUnit(unit datetime.Unit) bool {
	return unit >= datetime.UnitZone && unit <= datetime.UnitZoneMinute
}

// field reports false for a unit that the type does not have.
func (e extractor) field(c *Call, unit datetime.Unit, v types.Value) (types.Value, bool) {
	switch e.of {
	case types.Date:
		return e.dateField(unit, v.Date())
	case types.Time:
		return e.clockField(unit, datetime.TimeTZ{Time: v.Time()})
	case types.Timetz:
		return e.clockField(unit, v.TimeTZ())
	case types.Interval:
		return e.intervalField(unit, v.Span())
	}
	ts := v.Timestamp()
	if !ts.IsFinite() {
		return e.infiniteField(unit, v.Int()), unit != 0
	}
	switch days, clock := ts.Split(zoneFor(c, e.of)); {
	case unit == datetime.UnitEpoch:
		return e.epoch(int64(ts)), true
	case unit == datetime.UnitJulian:
		return e.julian(days+datetime.UnixJulianDay, clock.Time), true
	case unit < datetime.UnitDay || isZoneUnit(unit):
		return e.clockField(unit, clock)
	default:
		return e.dateField(unit, datetime.Date(days))
	}
}

func (e extractor) dateField(unit datetime.Unit, date datetime.Date) (types.Value, bool) {
	switch {
	case unit < datetime.UnitDay || isZoneUnit(unit):
		return types.Null, false
	case !date.IsFinite():
		return e.infiniteField(unit, int64(date)), true
	case unit == datetime.UnitEpoch:
		return e.whole(int(date) * (datetime.Day / datetime.Second)), true
	}
	return e.whole(date.Civil().Field(unit)), true
}

// infiniteField is infinite for the fields that only ever grow, and NULL for the others.
func (e extractor) infiniteField(unit datetime.Unit, sign int64) types.Value {
	switch unit {
	case datetime.UnitYear, datetime.UnitDecade, datetime.UnitCentury, datetime.UnitMillennium,
		datetime.UnitJulian, datetime.UnitISOYear, datetime.UnitEpoch:
		infinity := math.Inf(cmp.Compare(sign, 0))
		if e.asFloat {
			return types.NewFloat(infinity)
		}
		return types.NewNumeric(numeric.FromFloat(infinity, 64))
	}
	return types.Null
}

// clockField also serves intervals, whose time may be negative or longer than a day.
func (e extractor) clockField(unit datetime.Unit, clock datetime.TimeTZ) (types.Value, bool) {
	hour, minute, second, micros := clock.Time.Clock()
	hasZone := e.of == types.Timetz || e.of == types.Timestamptz
	switch unit {
	case datetime.UnitMicrosecond:
		return e.whole(second*datetime.Second + micros), true
	case datetime.UnitMillisecond:
		return e.either(float64(second*1000)+float64(micros)/1000, int64(second*datetime.Second+micros), 3), true
	case datetime.UnitSecond:
		return e.either(float64(second)+float64(micros)/datetime.Second, int64(second*datetime.Second+micros), 6), true
	case datetime.UnitMinute:
		return e.whole(minute), true
	case datetime.UnitHour:
		return e.whole(hour), true
	case datetime.UnitEpoch:
		return e.either(float64(clock.Time)/datetime.Second-float64(clock.Offset), clock.UTC(), 6), true
	case datetime.UnitZone:
		return e.whole(clock.Offset), hasZone
	case datetime.UnitZoneHour:
		return e.whole(clock.Offset / 3600), hasZone
	case datetime.UnitZoneMinute:
		return e.whole(clock.Offset / 60 % 60), hasZone
	}
	return types.Null, false
}

func (e extractor) intervalField(unit datetime.Unit, span types.Span) (types.Value, bool) {
	switch unit {
	case datetime.UnitDay:
		return e.whole(int(span.Days)), true
	case datetime.UnitMonth:
		return e.whole(int(span.Months % 12)), true
	case datetime.UnitQuarter:
		return e.whole(int(span.Months%12/3 + 1)), true
	case datetime.UnitYear, datetime.UnitDecade, datetime.UnitCentury, datetime.UnitMillennium:
		return e.whole(int(int64(span.Months) / unit.Months())), true
	case datetime.UnitEpoch:
		return e.intervalEpoch(span), true
	}
	return e.clockField(unit, datetime.TimeTZ{Time: datetime.Time(span.Micros)})
}

// intervalEpoch counts 365.25 days to the year and 30 to the month.
func (e extractor) intervalEpoch(span types.Span) types.Value {
	const day = datetime.Day / datetime.Second
	years, months, days := int64(span.Months/12)*(365.25*day), int64(span.Months%12)*30*day, int64(span.Days)*day
	if e.asFloat {
		return types.NewFloat(float64(span.Micros)/datetime.Second + float64(years) + float64(months) + float64(days))
	}
	// Numbers of this size cannot overflow.
	sum, _ := numeric.FromInt(years + months + days).Add(e.epoch(span.Micros).Numeric())
	return types.NewNumeric(sum)
}

func (e extractor) julian(day int64, clock datetime.Time) types.Value {
	if e.asFloat {
		seconds := float64(clock/datetime.Second) + float64(clock%datetime.Second)/datetime.Second
		return types.NewFloat(float64(day) + seconds/(datetime.Day/datetime.Second))
	}
	// Numbers of this size cannot overflow.
	fraction, _ := numeric.FromInt(int64(clock)).Div(numeric.FromInt(datetime.Day))
	sum, _ := fraction.Add(numeric.FromInt(day))
	return types.NewNumeric(sum)
}

func (e extractor) epoch(micros int64) types.Value {
	return e.either(float64(micros)/datetime.Second, micros, 6)
}

func (e extractor) whole(n int) types.Value { return e.either(float64(n), int64(n), 0) }

// either returns f, or the numeric n / 10^scale.
func (e extractor) either(f float64, n int64, scale uint8) types.Value {
	if e.asFloat {
		return types.NewFloat(f)
	}
	return types.NewScaled(numeric.NewInt128(n), scale)
}
