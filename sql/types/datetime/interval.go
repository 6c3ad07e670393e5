package datetime

import (
	"cmp"
	"math"

	"fedproxy/sql/types/numeric"
)

// Interval is a span of months, days and time, laid out as columns hold it.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// NewInterval checks the months and the days.
func NewInterval(months, days, micros int64) (Interval, error) {
	if !fitsInt32(months) || !fitsInt32(days) {
		return Interval{}, ErrIntervalRange
	}
	return Interval{int32(months), int32(days), micros}, nil
}

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

func add64(a, b int64) (int64, bool) {
	sum := a + b
	return sum, sum > a == (b > 0)
}

// Length returns what intervals compare by, with 30 days to the month and 24
// hours to the day. The microseconds are those of less than a day, and never negative.
func (iv Interval) Length() (days, micros int64) {
	days, micros = floorDiv(iv.Micros, Day)
	return days + int64(iv.Months)*daysPerMonth + int64(iv.Days), micros
}

// Cmp orders by Length.
func (iv Interval) Cmp(other Interval) int {
	days, micros := iv.Length()
	otherDays, otherMicros := other.Length()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}

// Add adds field by field.
func (iv Interval) Add(other Interval) (Interval, error) {
	micros, ok := add64(iv.Micros, other.Micros)
	if !ok {
		return iv, ErrIntervalRange
	}
	return NewInterval(int64(iv.Months)+int64(other.Months), int64(iv.Days)+int64(other.Days), micros)
}

// Sub subtracts field by field.
func (iv Interval) Sub(other Interval) (Interval, error) {
	micros := iv.Micros - other.Micros
	if micros < iv.Micros != (other.Micros > 0) {
		return iv, ErrIntervalRange
	}
	return NewInterval(int64(iv.Months)-int64(other.Months), int64(iv.Days)-int64(other.Days), micros)
}

// Neg returns -iv.
func (iv Interval) Neg() (Interval, error) { return Interval{}.Sub(iv) }

// Mul multiplies each field, and hands fractions of months and days down.
func (iv Interval) Mul(factor float64) (Interval, error) {
	return iv.scale(func(field float64) float64 { return field * factor })
}

// Div is like Mul.
func (iv Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return iv, numeric.ErrDivisionByZero
	}
	return iv.scale(func(field float64) float64 { return field / divisor })
}

// scale converts each product to float64 so that no machine fuses it with a sum.
func (iv Interval) scale(by func(float64) float64) (Interval, error) {
	const secondsPerDay = Day / Second
	round := func(f float64) float64 { return math.RoundToEven(f*Second) / Second }
	months, monthRest := math.Modf(by(float64(iv.Months)))
	days, dayRest := math.Modf(by(float64(iv.Days)))
	monthDays := round(monthRest * daysPerMonth)
	seconds := round((dayRest + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	seconds -= carried * secondsPerDay
	micros := math.RoundToEven(by(float64(iv.Micros)) + float64(seconds*Second))
	inRange := math.Abs(months) <= -math.MinInt32 && math.Abs(days) <= -math.MinInt32 &&
		micros >= math.MinInt64 && micros < math.MaxInt64
	if !inRange {
		return iv, ErrIntervalRange
	}
	return NewInterval(int64(months), int64(days+carried+math.Trunc(monthDays)), int64(micros))
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, Day)
	return NewInterval(int64(iv.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(iv.Months), int64(iv.Days), daysPerMonth)
	return NewInterval(months, days, iv.Micros)
}

// Justify does both, and leaves all fields with one sign.
func (iv Interval) Justify() (Interval, error) {
	days, micros := iv.Length()
	days, micros = carry(days, micros, Day)
	return NewInterval(days/daysPerMonth, days%daysPerMonth, micros)
}

// carry moves whole units from small to large, and leaves the two with one sign.
func carry(large, small, unit int64) (int64, int64) {
	large, small = large+small/unit, small%unit
	switch {
	case large > 0 && small < 0:
		return large - 1, small + unit
	case large < 0 && small > 0:
		return large + 1, small - unit
	}
	return large, small
}

// Truncate drops the fields below a unit, which is a length other than the week.
func (iv Interval) Truncate(unit Unit) Interval {
	switch {
	case unit > UnitDay:
		return Interval{Months: iv.Months - iv.Months%int32(unit.Months())}
	case unit == UnitDay:
		iv.Micros = 0
	default:
		iv.Micros -= iv.Micros % unit.Micros()
	}
	return iv
}
