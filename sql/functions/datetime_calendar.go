package functions

import (
	"cmp"
	"strings"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

func init() {
	for _, oid := range []types.OID{types.Timestamp, types.Timestamptz} {
		spell := strings.NewReplacer("%", types.Info(oid).Name).Replace
		define(spell("date_trunc(text, %)"), func(c *Call, args []types.Value) (types.Value, error) {
			return truncateTimestamp(args, oid, zoneFor(c, oid))
		})
		define(spell("age(%, %)"), func(c *Call, args []types.Value) (types.Value, error) {
			return newInterval(args[0].Timestamp().Age(args[1].Timestamp(), zoneFor(c, oid)))
		})
		define(spell("age(%)"), func(c *Call, args []types.Value) (types.Value, error) {
			today := types.NewInt(int64(timestampOf(c.Env.Format.Now).Date(c.Env.Format.Zone)))
			return newInterval(promote(c, today, types.Date, oid).Age(args[0].Timestamp(), zoneFor(c, oid)))
		})
		defineSet(spell("generate_series(%, %, interval)"), func(c *Call, args []types.Value, yield func(...types.Value) error) error {
			return timestampSeries(args[0].Timestamp(), args[1].Timestamp(), args[2].Span(), zoneFor(c, oid), yield)
		})
	}
	define("date_trunc(text, timestamptz, text)", truncateInZone)
	define("date_trunc(text, interval)", truncateInterval)
	define("date_bin", binTimestamp)
	for _, f := range Overloads("overlaps") {
		f.Scalar, f.defined = periodsOverlap(f.Args), true
	}
	defineClocks()
}

func defineClocks() {
	define("now transaction_timestamp", func(c *Call, _ []types.Value) (types.Value, error) {
		return newTemporal(timestampOf(c.Env.Format.Now), nil)
	})
	define("statement_timestamp", func(c *Call, _ []types.Value) (types.Value, error) {
		return newTemporal(timestampOf(c.Env.StatementStart), nil)
	})
	define("clock_timestamp", func(*Call, []types.Value) (types.Value, error) {
		return newTemporal(timestampOf(time.Now()), nil)
	})
	define("timeofday", func(c *Call, _ []types.Value) (types.Value, error) {
		return types.NewStr(time.Now().In(c.Env.Format.Zone).Format("Mon Jan 02 15:04:05.000000 2006 MST")), nil
	})
}

func truncationUnit(word string, of types.OID) (datetime.Unit, error) {
	word = strings.ToLower(word)
	unit := datetime.SpanUnit(word)
	if unit == 0 || isZoneUnit(unit) || unit == datetime.UnitWeek && of == types.Interval {
		return 0, errUnit(word, unit, of)
	}
	return unit, nil
}

func truncateTimestamp(args []types.Value, of types.OID, zone *time.Location) (types.Value, error) {
	if !args[1].Timestamp().IsFinite() {
		return args[1], nil
	}
	unit, err := truncationUnit(args[0].Str(), of)
	if err != nil {
		return types.Null, err
	}
	return newTemporal(args[1].Timestamp().Truncate(unit, zone))
}

func truncateInZone(c *Call, args []types.Value) (types.Value, error) {
	if !args[1].Timestamp().IsFinite() {
		return args[1], nil
	}
	region, err := Cached(c, args[2].Str(), datetime.FindRegion)
	if err != nil {
		return types.Null, err
	}
	return truncateTimestamp(args, types.Timestamptz, region.Zone())
}

func truncateInterval(_ *Call, args []types.Value) (types.Value, error) {
	unit, err := truncationUnit(args[0].Str(), types.Interval)
	if err != nil {
		return types.Null, err
	}
	return types.NewSpan(args[1].Span().Truncate(unit)), nil
}

func binTimestamp(_ *Call, args []types.Value) (types.Value, error) {
	stride, ts, origin := args[0].Span(), args[1].Timestamp(), args[2].Timestamp()
	days, dayFits := multiplyInts(int64(stride.Days), datetime.Day)
	micros, fits := addInts(days, stride.Micros)
	switch {
	case !ts.IsFinite():
		return args[1], nil
	case !origin.IsFinite():
		return types.Null, errDatetimeRange("origin out of range")
	case stride.Months != 0:
		return types.Null, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !dayFits || !fits:
		return types.Null, datetime.ErrIntervalRange
	case micros <= 0:
		return types.Null, errDatetimeRange("stride must be greater than zero")
	}
	return newTemporal(ts.Bin(micros, origin))
}

func timestampSeries(ts, end datetime.Timestamp, step types.Span, zone *time.Location, yield func(...types.Value) error) error {
	direction := step.Cmp(types.Span{})
	if direction == 0 {
		return invalidParameter("step size cannot equal zero")
	}
	for cmp.Compare(ts, end) != direction {
		next, err := ts.Add(step, zone)
		if err != nil {
			return err
		}
		if err := yield(types.NewInt(int64(ts))); err != nil {
			return err
		}
		ts = next
	}
	return nil
}

// periodsOverlap is SQL's OVERLAPS. A period holds its start but not its end, and a NULL end is unknown.
func periodsOverlap(declared []types.OID) Scalar {
	t := declared[0].Type()
	// period puts the earlier end first, or else the one that is known.
	period := func(c *Call, args []types.Value, at int) (start, end types.Value, err error) {
		start, end = args[at], args[at+1]
		switch {
		case declared[at+1] != types.Interval || end.IsNull():
		case start.IsNull():
			end = types.Null
		default:
			end, err = shiftBy(c, t.OID, start, end.Span())
		}
		if start.IsNull() || !end.IsNull() && types.Compare(t, start, end) > 0 {
			return end, start, err
		}
		return start, end, err
	}
	return func(c *Call, args []types.Value) (types.Value, error) {
		start, end, err := period(c, args, 0)
		laterStart, laterEnd, laterErr := period(c, args, 2)
		if err := cmp.Or(err, laterErr); err != nil || start.IsNull() || laterStart.IsNull() {
			return types.Null, err
		}
		order := types.Compare(t, start, laterStart)
		if order > 0 {
			laterStart, end, laterEnd = start, laterEnd, end
		}
		switch {
		case order != 0 && !end.IsNull() && types.Compare(t, laterStart, end) < 0:
			return types.NewBool(true), nil
		case end.IsNull() || laterEnd.IsNull():
			return types.Null, nil
		}
		return types.NewBool(order == 0), nil
	}
}
