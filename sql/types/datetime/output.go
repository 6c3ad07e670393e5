package datetime

import (
	"strconv"
	"time"
)

// AppendText appends the text form of d.
func (d Date) AppendText(buf []byte) []byte {
	if !d.IsFinite() {
		return appendInfinity(buf, d < 0)
	}
	day := d.Civil()
	return day.appendEra(day.appendDay(buf))
}

// AppendText appends the text form of t.
func (t Time) AppendText(buf []byte) []byte { return appendClock(buf, uint64(t)) }

// AppendText appends the text form of t.
func (t TimeTZ) AppendText(buf []byte) []byte {
	return appendOffset(t.Time.AppendText(buf), t.Offset, false)
}

// AppendText appends the text form of a timestamptz in zone, or of a timestamp if that is nil.
func (ts Timestamp) AppendText(buf []byte, zone *time.Location) []byte {
	return ts.appendText(buf, zone, ' ')
}

// AppendISO is like AppendText, but in the form of ISO 8601 that JSON takes.
func (ts Timestamp) AppendISO(buf []byte, zone *time.Location) []byte {
	return ts.appendText(buf, zone, 'T')
}

func (ts Timestamp) appendText(buf []byte, zone *time.Location, separator byte) []byte {
	if !ts.IsFinite() {
		return appendInfinity(buf, ts < 0)
	}
	days, clock := ts.Split(zone)
	day := CivilOf(days)
	buf = clock.Time.AppendText(append(day.appendDay(buf), separator))
	if zone != nil {
		buf = appendOffset(buf, clock.Offset, separator == 'T')
	}
	return day.appendEra(buf)
}

// AppendText appends the text form of iv.
func (iv Interval) AppendText(buf []byte) []byte {
	start, afterNegative := len(buf), false
	// A field after a negative one shows its plus sign.
	open := func(n int64) {
		if len(buf) > start {
			buf = append(buf, ' ')
		}
		if n < 0 {
			buf = append(buf, '-')
		} else if afterNegative {
			buf = append(buf, '+')
		}
		afterNegative = n < 0
	}
	names := [...]string{" year", " mon", " day"}
	for i, n := range [...]int32{iv.Months / monthsPerYear, iv.Months % monthsPerYear, iv.Days} {
		if n == 0 {
			continue
		}
		open(int64(n))
		buf = append(strconv.AppendUint(buf, magnitude(int64(n)), 10), names[i]...)
		if n != 1 {
			buf = append(buf, 's')
		}
	}
	if iv.Micros != 0 || len(buf) == start {
		open(iv.Micros)
		buf = appendClock(buf, magnitude(iv.Micros))
	}
	return buf
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func appendInfinity(buf []byte, negative bool) []byte {
	if negative {
		buf = append(buf, '-')
	}
	return append(buf, "infinity"...)
}

func (c Civil) appendDay(buf []byte) []byte {
	year, _ := c.EraYear()
	buf = appendTwo(appendTwo(buf, uint64(year/100)), uint64(year%100))
	return appendTwo(append(appendTwo(append(buf, '-'), uint64(c.Month)), '-'), uint64(c.Day))
}

func (c Civil) appendEra(buf []byte) []byte {
	if c.Year <= 0 {
		return append(buf, " BC"...)
	}
	return buf
}

func appendClock(buf []byte, micros uint64) []byte {
	seconds, fraction := micros/Second, micros%Second
	buf = append(appendTwo(buf, seconds/3600), ':')
	buf = append(appendTwo(buf, seconds/60%60), ':')
	buf = appendTwo(buf, seconds%60)
	if fraction == 0 {
		return buf
	}
	buf = appendTwo(appendTwo(appendTwo(append(buf, '.'), fraction/10000), fraction/100%100), fraction%100)
	for buf[len(buf)-1] == '0' {
		buf = buf[:len(buf)-1]
	}
	return buf
}

func appendOffset(buf []byte, offset int, withMinutes bool) []byte {
	sign, seconds := byte('+'), magnitude(int64(offset))
	if offset < 0 {
		sign = '-'
	}
	buf = appendTwo(append(buf, sign), seconds/3600)
	if withMinutes || seconds%3600 != 0 {
		buf = appendTwo(append(buf, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		buf = appendTwo(append(buf, ':'), seconds%60)
	}
	return buf
}

// appendTwo writes at least two digits.
func appendTwo(buf []byte, n uint64) []byte {
	if n >= 100 {
		return strconv.AppendUint(buf, n, 10)
	}
	return append(buf, '0'+byte(n/10), '0'+byte(n%10))
}
