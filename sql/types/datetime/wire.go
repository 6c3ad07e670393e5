package datetime

import "math"

// The binary forms count from 2000-01-01, and take the lowest integer for -infinity.
const (
	wireEpochDay = 10957
	wireEpoch    = wireEpochDay * Day
)

// Wire returns the integer of d's binary form.
func (d Date) Wire() int32 {
	switch d {
	case DateInfinity:
		return math.MaxInt32
	case -DateInfinity:
		return math.MinInt32
	}
	return int32(d) - wireEpochDay
}

// DateFromWire undoes Date.Wire.
func DateFromWire(n int32) (Date, error) {
	switch n {
	case math.MaxInt32:
		return DateInfinity, nil
	case math.MinInt32:
		return -DateInfinity, nil
	}
	return NewDate(int64(n) + wireEpochDay)
}

// Wire returns the integer of ts's binary form.
func (ts Timestamp) Wire() int64 {
	switch ts {
	case TimestampInfinity:
		return math.MaxInt64
	case -TimestampInfinity:
		return math.MinInt64
	}
	return int64(ts) - wireEpoch
}

// TimestampFromWire undoes Timestamp.Wire.
func TimestampFromWire(n int64) (Timestamp, error) {
	switch n {
	case math.MaxInt64:
		return TimestampInfinity, nil
	case math.MinInt64:
		return -TimestampInfinity, nil
	}
	// A sum that wraps lands far below the first timestamp.
	return NewTimestamp(n + wireEpoch)
}

// TimeFromWire checks the integer of a time's binary form.
func TimeFromWire(n int64) (Time, error) {
	if n < 0 || n > Day {
		return 0, errRange("time out of range")
	}
	return Time(n), nil
}
