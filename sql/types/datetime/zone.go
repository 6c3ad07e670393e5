package datetime

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
	"fedproxy/sql/types/internal/table"
)

//go:embed zones.csv
var zonesCSV string

// namedZones loads each zone once, by its name in lower case. Only these names reach the file system.
var namedZones = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	zones := map[string]func() (*time.Location, error){}
	for row := range table.Rows(zonesCSV) {
		name := row.Text("name")
		zones[ascii.ToLower(name)] = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(name) })
	}
	return zones
})

// maxZoneSeconds bounds the offset of a zone that is given by number.
const maxZoneSeconds = 168 * 3600

// LoadZone reads the TimeZone setting: a zone's name, a POSIX rule, hours east
// of UTC, or INTERVAL '...'. The Location's name is what SHOW gives.
func LoadZone(setting string) (*time.Location, error) {
	invalid := pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, setting)
	hours, err := strconv.ParseFloat(setting, 64)
	seconds := hours * 3600
	if quoted, ok := strings.CutPrefix(ascii.ToLower(setting), "interval"); ok {
		iv, err := ParseInterval(strings.Trim(quoted, " '"), NoIntervalMod)
		if err != nil || iv.Months != 0 || iv.Days != 0 {
			return nil, invalid
		}
		seconds = float64(iv.Micros / Second)
	} else if err != nil {
		if zone := findZone(setting); zone != nil {
			return zone, nil
		}
		return nil, invalid
	}
	if math.IsNaN(seconds) || math.Abs(seconds) >= maxZoneSeconds {
		return nil, invalid.WithDetail("UTC timezone offset is out of range.")
	}
	east := string(appendOffset(nil, int(seconds), false))
	west := "-"
	if east[0] == '-' {
		west = "+"
	}
	return findZone("<" + east + ">" + west + east[1:]), nil
}

// findZone returns nil for what is neither a zone's name nor a POSIX rule.
func findZone(name string) *time.Location {
	if load, ok := namedZones()[ascii.ToLower(name)]; ok {
		// The error is for a zone that this build's database lacks.
		zone, _ := load()
		return zone
	}
	return posixZone(strings.ToUpper(name))
}

const (
	posixName   = `(<[^>]*>|[^<\d,+-][^\d,+-]*)`
	posixOffset = `([+-]?\d{1,3}(?::[0-5]?\d){0,2})`
	posixRule   = `,(?:M\d+\.\d\.\d|J?\d+)(?:/[+-]?[\d:]+)?`
)

var posixPattern = regexp.MustCompile(
	`^` + posixName + `?` + posixOffset + `(?:` + posixName + posixOffset + `?(` + posixRule + posixRule + `)?)?$`)

// posixZone wraps a rule such as EST5EDT in a zone file without transitions, the one way that Go takes one.
func posixZone(spec string) *time.Location {
	const maxLength = 255
	if len(spec) > maxLength {
		return nil
	}
	match := posixPattern.FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	standard, summer := strings.Trim(match[1], "<>"), strings.Trim(match[3], "<>")
	negative, clock := ascii.CutSign(match[2])
	west := 0
	for i, part := range strings.Split(clock, ":") {
		n, _ := strconv.Atoi(part)
		west += n * [...]int{3600, 60, 1}[i]
	}
	if west >= maxZoneSeconds {
		return nil
	}
	if negative {
		west = -west
	}
	footer := ""
	if summer != "" {
		footer = fmt.Sprintf("\n<%s>%s<%s>%s%s\n", standard, match[2], summer, match[4], cmp.Or(match[5], ",M3.2.0,M11.1.0"))
	}
	// After the magic come five counts, of which only the last, that of offsets, is not 0.
	file := append([]byte("TZif"), make([]byte, 16+4*4)...)
	for _, n := range [...]int{1, len(standard) + 1, -west} {
		file = binary.BigEndian.AppendUint32(file, uint32(n))
	}
	zone, _ := time.LoadLocationFromTZData(spec, append(file, "\x00\x00"+standard+"\x00"+footer...))
	return zone
}

// Offset returns the seconds that zone is east of UTC at a finite ts. A nil zone is UTC.
func (ts Timestamp) Offset(zone *time.Location) int {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, offset := ts.In(zone).Zone()
	return offset
}

// In returns a finite ts as Go's time in zone.
func (ts Timestamp) In(zone *time.Location) time.Time { return time.UnixMicro(int64(ts)).In(zone) }

// LocalOffset returns zone's offset when its clocks show a day and a time. A
// time that they show twice is the later one, and one that they skip is read
// with the offset from before the change.
func LocalOffset(zone *time.Location, days int64, clock Time) int {
	if zone == nil || zone == time.UTC {
		return 0
	}
	const secondsPerDay = Day / Second
	local := days*secondsPerDay + int64(clock/Second)
	at := func(unix int64) int {
		_, offset := time.Unix(unix, 0).In(zone).Zone()
		return offset
	}
	before, after := at(local-secondsPerDay), at(local+secondsPerDay)
	if before == after || at(local-int64(after)) == after {
		return after
	}
	return before
}

func errUnknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}
