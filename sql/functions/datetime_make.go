package functions

import (
	"cmp"
	"math"

	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

func init() {
	define("make_date", func(_ *Call, args []types.Value) (types.Value, error) { return newTemporal(makeDate(args)) })
	define("make_time", func(_ *Call, args []types.Value) (types.Value, error) { return newTemporal(makeTime(args)) })
	define("make_timestamp", makeTimestamp(types.Timestamp))
	define("make_timestamptz", makeTimestamp(types.Timestamptz))
	define("make_interval", makeInterval)
	define("to_timestamp(float8)", timestampFromEpoch)
}

// makeDate takes a negative year for one BC.
func makeDate(args []types.Value) (datetime.Date, error) {
	day := datetime.Civil{Year: int(args[0].Int()), Month: int(args[1].Int()), Day: int(args[2].Int())}
	if day.Year < 0 {
		day.Year++
	}
	if args[0].Int() == 0 || !day.IsValid() {
		return 0, errDatetimeRange("date field value out of range: %d-%02d-%02d", day.Year, day.Month, day.Day)
	}
	date, err := datetime.NewDate(day.Days())
	if err != nil {
		return 0, errDatetimeRange("date out of range: %d-%02d-%02d", day.Year, day.Month, day.Day)
	}
	return date, nil
}

func makeTime(args []types.Value) (datetime.Time, error) {
	hour, minute, micros := int(args[0].Int()), int(args[1].Int()), math.RoundToEven(args[2].Float()*datetime.Second)
	clock := datetime.NewTime(hour, minute, 0, int(micros))
	if hour >= 0 && minute >= 0 && minute < 60 && micros >= 0 && micros <= datetime.Minute && clock <= datetime.Day {
		return clock, nil
	}
	return 0, errDatetimeRange("time field value out of range: %d:%02d:%02g", hour, minute, args[2].Float())
}

func makeTimestamp(result types.OID) Scalar {
	const zoneArg = 6
	return func(c *Call, args []types.Value) (types.Value, error) {
		date, dateErr := makeDate(args)
		clock, clockErr := makeTime(args[3:])
		if err := cmp.Or(dateErr, clockErr); err != nil {
			return types.Null, err
		}
		if len(args) == zoneArg {
			return newTemporal(datetime.Combine(int64(date), clock, zoneFor(c, result)))
		}
		region, err := Cached(c, args[zoneArg].Str(), datetime.ParseRegion)
		if err != nil {
			return types.Null, err
		}
		return newTemporal(region.Combine(int64(date), clock))
	}
}

func makeInterval(_ *Call, args []types.Value) (types.Value, error) {
	years, months, weeks, days := args[0].Int(), args[1].Int(), args[2].Int(), args[3].Int()
	seconds := math.RoundToEven(args[6].Float() * datetime.Second)
	micros, fits := addInts(args[4].Int()*datetime.Hour+args[5].Int()*datetime.Minute, int64(seconds))
	if finite := math.Abs(seconds) < math.MaxInt64; !finite || !fits {
		return types.Null, datetime.ErrIntervalRange
	}
	// The months and days wrap around, as they do in PostgreSQL 15.
	return types.NewSpan(types.Span{Months: int32(years*12 + months), Days: int32(weeks*7 + days), Micros: micros}), nil
}

func timestampFromEpoch(_ *Call, args []types.Value) (types.Value, error) {
	// PostgreSQL rounds the seconds since 2000.
	const year2000 = 946684800
	seconds := args[0].Float()
	switch {
	case math.IsNaN(seconds):
		return types.Null, errDatetimeRange("timestamp cannot be NaN")
	case isInf(seconds):
		return types.NewInt(int64(cmp.Compare(seconds, 0)) * types.TimestampInfinity), nil
	case math.Abs(seconds) >= math.MaxInt64/datetime.Second:
		return types.Null, errDatetimeRange(`timestamp out of range: "%g"`, seconds)
	}
	return newTemporal(datetime.TimestampFromWire(int64(math.RoundToEven((seconds - year2000) * datetime.Second))))
}
