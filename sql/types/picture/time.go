package picture

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/datetime"
)

// Time is a template for timestamps and intervals.
type Time struct{ items []item }

// timePatterns has each pattern before those that it starts with.
var timePatterns = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY Day DDD DD DY Dy D FF1 FF2 FF3 FF4 FF5 FF6 FX
	HH24 HH12 HH IDDD ID IW IYYY IYY IY I J MI MM MONTH Month MON Mon MS OF P.M. PM Q RM SSSSS SSSS SS
	TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

// CompileTime reads a template. Whatever is no pattern is text.
func CompileTime(template string) (Time, error) {
	if len(template) > maxTemplateBytes {
		return Time{}, errLongTemplate
	}
	var items []item
	for s := template; s != ""; {
		prefix, rest, _ := cutPattern(s, []string{"FM", "TM"})
		it, rest, found := cutPattern(rest, timePatterns)
		if !found {
			items, s = appendText(items, rest)
			continue
		}
		var suffix item
		suffix, s, _ = cutPattern(rest, []string{"TH", "SP"})
		if it.fill, it.translated = prefix.pattern == "FM", prefix.pattern == "TM"; suffix.pattern == "TH" {
			it.ordinal = suffix.text
		}
		items = append(items, it)
	}
	return Time{items}, nil
}

// moment is a timestamp or an interval in fields. An interval's may be zero or negative.
type moment struct {
	datetime.Civil
	yearDay  int
	clock    datetime.TimeTZ
	zoneName string
	interval bool
}

// FormatTimestamp writes a finite timestamptz in zone, or a timestamp if that is nil.
func (t Time) FormatTimestamp(ts datetime.Timestamp, zone *time.Location) (string, error) {
	days, clock := ts.Split(zone)
	m := moment{Civil: datetime.CivilOf(days), clock: clock}
	if m.yearDay = m.YearDay(); zone != nil {
		m.zoneName, _ = ts.In(zone).Zone()
	}
	return t.format(m)
}

// FormatInterval writes an interval.
func (t Time) FormatInterval(iv datetime.Interval) (string, error) {
	return t.format(moment{
		Civil:    datetime.Civil{Year: int(iv.Months / 12), Month: int(iv.Months % 12), Day: int(iv.Days)},
		yearDay:  int(iv.Months)*30 + int(iv.Days),
		clock:    datetime.TimeTZ{Time: datetime.Time(iv.Micros)},
		interval: true,
	})
}

func (t Time) format(m moment) (string, error) {
	var out strings.Builder
	for _, it := range t.items {
		if it.pattern == "" {
			out.WriteString(it.text)
			continue
		}
		word, tied := m.calendarWord(it)
		if tied && m.interval {
			return "", pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
		if !tied {
			word = m.word(it)
		}
		out.WriteString(word)
	}
	return out.String(), nil
}

// calendarWord writes the patterns that an interval cannot have.
func (m moment) calendarWord(it item) (string, bool) {
	switch it.pattern {
	case "AD", "BC", "A.D.", "B.C.":
		return it.choice(m.Year <= 0, "AD", "BC"), true
	case "MONTH", "MON":
		return it.name(time.Month(m.Month).String()), true
	case "DAY", "DY":
		return it.name(m.Weekday().String()), true
	case "D":
		return it.number(int(m.Weekday())+1, 1), true
	case "ID":
		return it.number(m.ISOWeekday(), 1), true
	case "TZ":
		if it.text == "tz" {
			return strings.ToLower(m.zoneName), true
		}
		return m.zoneName, true
	case "TZH", "TZM", "OF":
		return m.offset(it), true
	}
	return "", false
}

func (m moment) offset(it item) string {
	sign, seconds := "+", m.clock.Offset
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	hours, minutes := item{fill: it.fill && it.pattern == "OF"}.number(seconds/3600, 2), item{}.number(seconds/60%60, 2)
	switch {
	case it.pattern == "TZM":
		return minutes
	case it.pattern == "OF" && seconds%3600 != 0:
		return sign + hours + ":" + minutes
	}
	return sign + hours
}

func (m moment) word(it item) string {
	hour, minute, second, micros := m.clock.Time.Clock()
	switch it.pattern {
	case "AM", "PM", "A.M.", "P.M.":
		return it.choice(hour%24 >= 12, "AM", "PM")
	case "HH", "HH12":
		return it.signedLike(hour, cmp.Or(hour%12, 12), 2)
	case "HH24":
		return it.signed(hour, 2)
	case "MI":
		return it.signed(minute, 2)
	case "SS":
		return it.signed(second, 2)
	case "SSSS", "SSSSS":
		return it.number(int(m.clock.Time/datetime.Second), 1)
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		digits := it.fractionDigits()
		return item{ordinal: it.ordinal}.number(micros/powerOfTen(datetime.MaxPrecision-digits), digits)
	case "FX":
		return ""
	}
	return m.dateWord(it)
}

func (m moment) dateWord(it item) string {
	switch it.pattern {
	case "MM":
		return it.signed(m.Month, 2)
	case "RM":
		if m.Month == 0 && m.Year == 0 {
			return ""
		}
		return it.pad(inCase(roman(m.romanMonth()), it.text), len("VIII"))
	case "Q":
		if m.Month == 0 {
			return ""
		}
		return it.number((m.Month-1)/3+1, 1)
	case "DD":
		return it.number(m.Day, 2)
	case "DDD":
		return it.number(m.yearDay, 3)
	case "IDDD":
		year, _ := m.ISOWeek()
		return it.number(int(m.Days()-datetime.ISOYearStart(year))+1, 3)
	case "W":
		return it.number((m.Day-1)/7+1, 1)
	case "WW":
		return it.number((m.yearDay-1)/7+1, 2)
	case "IW":
		return it.number(m.Field(datetime.UnitWeek), 2)
	case "J":
		return it.number(m.Field(datetime.UnitJulian), 1)
	case "CC":
		if m.interval {
			return it.signed(m.Year/100, 2)
		}
		return it.signed(m.Field(datetime.UnitCentury), 2)
	}
	return m.yearWord(it)
}

// romanMonth counts an interval's negative months back from the end of the year.
func (m moment) romanMonth() int {
	switch {
	case m.Month > 0:
		return m.Month
	case m.Month < 0:
		return 13 + m.Month
	case m.Year < 0:
		return 1
	}
	return 12
}

func (m moment) yearWord(it item) string {
	day := m.Civil
	if it.pattern[0] == 'I' {
		day.Year, _ = m.ISOWeek()
	}
	year, sign := day.Year, m.Year
	if !m.interval {
		year, _ = day.EraYear()
		sign = 1
	}
	switch digits := len(it.pattern); digits {
	case len("Y,YYY"):
		return it.suffixed(fmt.Sprintf("%d,%03d", year/1000, year%1000))
	case len("YYYY"):
		return it.signedLike(sign, year, digits)
	case len("Y"):
		return it.number(year%10, digits)
	default:
		return it.signedLike(sign, year%powerOfTen(digits), digits)
	}
}

func (it item) fractionDigits() int {
	switch it.pattern {
	case "MS":
		return 3
	case "US":
		return 6
	}
	return int(it.pattern[2] - '0')
}

func powerOfTen(n int) int { return [...]int{1, 10, 100, 1e3, 1e4, 1e5, 1e6}[n] }

// number pads n with zeros to a width that counts its sign.
func (it item) number(n, width int) string {
	digits := strconv.Itoa(n)
	if missing := width - len(digits); missing > 0 && !it.fill {
		unsigned := strings.TrimPrefix(digits, "-")
		digits = digits[:len(digits)-len(unsigned)] + strings.Repeat("0", missing) + unsigned
	}
	return it.suffixed(digits)
}

// signed pads n to a width that does not count its sign.
func (it item) signed(n, width int) string { return it.signedLike(n, n, width) }

func (it item) signedLike(sign, n, width int) string {
	if sign < 0 {
		width++
	}
	return it.number(n, width)
}

func (it item) suffixed(digits string) string {
	if it.ordinal == "" {
		return digits
	}
	return digits + ordinalSuffix(digits, it.ordinal)
}

// choice writes one of two pairs of letters, with periods if the pattern has them.
func (it item) choice(useSecond bool, first, second string) string {
	if useSecond {
		first = second
	}
	if strings.HasSuffix(it.pattern, ".") {
		return inCase(first[:1]+"."+first[1:]+".", it.text[:1])
	}
	return inCase(first, it.text)
}

func (it item) isAbbreviation() bool { return it.pattern == "MON" || it.pattern == "DY" }

func (it item) name(word string) string {
	switch word = inCase(word, it.text); {
	case it.isAbbreviation():
		return word[:3]
	case it.translated:
		return word
	}
	return it.pad(word, len("September"))
}

func (it item) pad(word string, width int) string {
	if it.fill {
		return word
	}
	return word + strings.Repeat(" ", max(width-len(word), 0))
}
