package functions

import (
	"cmp"
	"math"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

func init() {
	define("+(date, int4)", func(_ *Call, args []types.Value) (types.Value, error) {
		return newTemporal(args[0].Date().AddDays(args[1].Int()))
	})
	define("+(int4, date)", func(_ *Call, args []types.Value) (types.Value, error) {
		return newTemporal(args[1].Date().AddDays(args[0].Int()))
	})
	define("-(date, int4)", func(_ *Call, args []types.Value) (types.Value, error) {
		return newTemporal(args[0].Date().AddDays(-args[1].Int()))
	})
	define("-(date, date)", subtractDates)
	define("-(time, time)", total(func(args []types.Value) types.Value {
		return types.NewSpan(types.Span{Micros: args[0].Int() - args[1].Int()})
	}))
	define("-(timestamp|timestamptz, timestamp|timestamptz)", func(_ *Call, args []types.Value) (types.Value, error) {
		return newInterval(args[0].Timestamp().Sub(args[1].Timestamp()))
	})
	defineShifts()
	defineIntervalArithmetic()
	defineDateWithTime()
	defineMixedComparisons()
	define("isfinite(date)", total(func(args []types.Value) types.Value { return types.NewBool(args[0].Date().IsFinite()) }))
	define("isfinite(timestamp|timestamptz)", total(func(args []types.Value) types.Value {
		return types.NewBool(args[0].Timestamp().IsFinite())
	}))
	define("isfinite(interval)", total(func([]types.Value) types.Value { return types.NewBool(true) }))
}

// newTemporal wraps the result of a calculation that may have failed.
func newTemporal[T datetime.Date | datetime.Time | datetime.Timestamp](v T, err error) (types.Value, error) {
	return types.NewInt(int64(v)), err
}

func newInterval(span types.Span, err error) (types.Value, error) { return types.NewSpan(span), err }

func timestampOf(t time.Time) datetime.Timestamp { return datetime.Timestamp(t.UnixMicro()) }

// zoneFor returns the session's zone for timestamptz, and nil for any other type.
func zoneFor(c *Call, oid types.OID) *time.Location {
	if oid != types.Timestamptz {
		return nil
	}
	return c.Env.Format.Zone
}

func errDatetimeRange(format string, args ...any) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}

func subtractDates(_ *Call, args []types.Value) (types.Value, error) {
	if !args[0].Date().IsFinite() || !args[1].Date().IsFinite() {
		return types.Null, errDatetimeRange("cannot subtract infinite dates")
	}
	return types.NewInt(args[0].Int() - args[1].Int()), nil
}

func defineShifts() {
	for _, oid := range []types.OID{types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz} {
		name := types.Info(oid).Name
		define("+("+name+", interval)", func(c *Call, args []types.Value) (types.Value, error) {
			return shiftBy(c, oid, args[0], args[1].Span())
		})
		define("+(interval, "+name+")", func(c *Call, args []types.Value) (types.Value, error) {
			return shiftBy(c, oid, args[1], args[0].Span())
		})
		define("-("+name+", interval)", func(c *Call, args []types.Value) (types.Value, error) {
			back, err := args[1].Span().Neg()
			if err != nil {
				return types.Null, err
			}
			return shiftBy(c, oid, args[0], back)
		})
	}
}

// shiftBy adds an interval to a value of the type oid. A date becomes a timestamp.
func shiftBy(c *Call, oid types.OID, v types.Value, span types.Span) (types.Value, error) {
	switch oid {
	case types.Time:
		return newTemporal(v.Time().Add(span.Micros), nil)
	case types.Timetz:
		clock := v.TimeTZ()
		clock.Time = clock.Time.Add(span.Micros)
		return types.NewTimeTZ(clock), nil
	case types.Date:
		midnight, err := v.Date().Timestamp(nil)
		if err != nil {
			return types.Null, err
		}
		return newTemporal(midnight.Add(span, nil))
	}
	return newTemporal(v.Timestamp().Add(span, zoneFor(c, oid)))
}

func defineIntervalArithmetic() {
	for pattern, f := range map[string]func(args []types.Value) (types.Span, error){
		"+(interval, interval)": func(args []types.Value) (types.Span, error) { return args[0].Span().Add(args[1].Span()) },
		"-(interval, interval)": func(args []types.Value) (types.Span, error) { return args[0].Span().Sub(args[1].Span()) },
		"-(interval)":           func(args []types.Value) (types.Span, error) { return args[0].Span().Neg() },
		"*(interval, float8)":   func(args []types.Value) (types.Span, error) { return args[0].Span().Mul(args[1].Float()) },
		"*(float8, interval)":   func(args []types.Value) (types.Span, error) { return args[1].Span().Mul(args[0].Float()) },
		"/(interval, float8)":   func(args []types.Value) (types.Span, error) { return args[0].Span().Div(args[1].Float()) },
		"justify_hours":         func(args []types.Value) (types.Span, error) { return args[0].Span().JustifyHours() },
		"justify_days":          func(args []types.Value) (types.Span, error) { return args[0].Span().JustifyDays() },
		"justify_interval":      func(args []types.Value) (types.Span, error) { return args[0].Span().Justify() },
	} {
		define(pattern, func(_ *Call, args []types.Value) (types.Value, error) { return newInterval(f(args)) })
	}
}

func defineDateWithTime() {
	for _, order := range []struct {
		time, timetz string
		date, clock  int
	}{{"+(date, time)", "+(date, timetz)", 0, 1}, {"+(time, date)", "+(timetz, date)", 1, 0}} {
		define(order.time, func(c *Call, args []types.Value) (types.Value, error) {
			return shiftBy(c, types.Date, args[order.date], types.Span{Micros: args[order.clock].Int()})
		})
		define(order.timetz, func(c *Call, args []types.Value) (types.Value, error) {
			return shiftBy(c, types.Date, args[order.date], types.Span{Micros: args[order.clock].TimeTZ().UTC()})
		})
	}
	define("timestamptz(date, time)", func(c *Call, args []types.Value) (types.Value, error) {
		local, err := shiftBy(c, types.Date, args[0], types.Span{Micros: args[1].Int()})
		if err != nil {
			return types.Null, err
		}
		return newTemporal(local.Timestamp().Instant(c.Env.Format.Zone))
	})
}

// defineMixedComparisons compares a date or a timestamp with a later type of the three.
func defineMixedComparisons() {
	outcomes := map[string][3]bool{
		"<": {true, false, false}, "<=": {true, true, false}, "=": {false, true, false},
		">": {false, false, true}, ">=": {false, true, true}, "<>": {true, false, true},
	}
	for _, pair := range [][2]types.OID{
		{types.Date, types.Timestamp}, {types.Date, types.Timestamptz}, {types.Timestamp, types.Timestamptz},
	} {
		lesser, greater := types.Info(pair[0]).Name, types.Info(pair[1]).Name
		for symbol, outcome := range outcomes {
			define(symbol+"("+lesser+", "+greater+")", func(c *Call, args []types.Value) (types.Value, error) {
				return types.NewBool(outcome[1+cmp.Compare(promote(c, args[0], pair[0], pair[1]), args[1].Timestamp())]), nil
			})
			define(symbol+"("+greater+", "+lesser+")", func(c *Call, args []types.Value) (types.Value, error) {
				return types.NewBool(outcome[1+cmp.Compare(args[0].Timestamp(), promote(c, args[1], pair[0], pair[1]))]), nil
			})
		}
	}
}

// promote is a cast that cannot fail: what is out of range lands between the finite timestamps and an infinity.
func promote(c *Call, v types.Value, from, to types.OID) datetime.Timestamp {
	var ts datetime.Timestamp
	var err error
	if from == types.Date {
		ts, err = v.Date().Timestamp(zoneFor(c, to))
	} else {
		ts, err = v.Timestamp().Instant(zoneFor(c, to))
	}
	if err != nil {
		return datetime.Timestamp(cmp.Compare(v.Int(), 0)) * (math.MaxInt64 - 1)
	}
	return ts
}
