package settings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// Kind is a setting's vartype.
type Kind string

// The kinds of Setting.
const (
	Bool    Kind = "bool"
	Integer Kind = "integer"
	Enum    Kind = "enum"
	String  Kind = "string"
)

// Setting describes one parameter.
type Setting struct {
	Name, Description string
	Kind              Kind
	Default           string
	// Unit is "ms", "kB" or empty. It, Min and Max describe an Integer.
	Unit     string
	Min, Max int64
	// Choices are the values of an Enum.
	Choices []string
	// Fixed settings cannot be changed.
	Fixed bool
	// Reported settings are sent to the client whenever they change.
	Reported bool
	// Hidden settings are not listed, and RESET ALL leaves them.
	Hidden bool
	// List settings take several values in SET.
	List bool

	// honoured, if set, are the only values that fedproxy implements.
	honoured []string
	// read, if set, checks the text of a String.
	read func(s *Setting, text string) (value, error)
	// follows is the setting that gives the value until the transaction sets one.
	follows *Setting
	index   int
}

// value is a setting's value: as SHOW prints it, and as code needs it.
type value struct {
	text   string
	number int64
	zone   *time.Location
	names  []string
}

func (s *Setting) parse(text string) (v value, err error) {
	switch {
	case s.read != nil:
		v, err = s.read(s, text)
	case s.Kind == Bool:
		v, err = s.parseBool(text)
	case s.Kind == Integer:
		v, err = s.parseInteger(text)
	case s.Kind == Enum:
		v, err = s.parseEnum(text)
	default:
		v.text = text
	}
	if err == nil && s.honoured != nil && !slices.Contains(s.honoured, v.text) {
		err = pgerr.Unsupported(`%s = '%s'`, s.Name, v.text).WithHint("Supported values: %s.", strings.Join(s.honoured, "; "))
	}
	return v, err
}

func (s *Setting) invalid(text string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, s.Name, text)
}

// ParseBool reads a boolean as settings and options spell it.
func ParseBool(text string) (result, ok bool) {
	v, err := types.Parse(types.Bool.Type(), text, nil)
	return v.Bool(), err == nil
}

func (s *Setting) parseBool(text string) (value, error) {
	on, ok := ParseBool(text)
	switch {
	case !ok:
		return value{}, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, s.Name)
	case on:
		return value{text: "on", number: 1}, nil
	default:
		return value{text: "off"}, nil
	}
}

func (s *Setting) parseEnum(text string) (value, error) {
	word := strings.ToLower(text)
	if on, ok := ParseBool(word); ok && !on && slices.Contains(s.Choices, "off") {
		word = "off"
	}
	if !slices.Contains(s.Choices, word) {
		return value{}, s.invalid(text).WithHint("Available values: %s.", strings.Join(s.Choices, ", "))
	}
	return value{text: word}, nil
}

type unit struct {
	name   string
	factor float64
}

// units lists the multiples of each base unit, largest first.
var units = map[string][]unit{
	"ms": {{"d", 86_400_000}, {"h", 3_600_000}, {"min", 60_000}, {"s", 1000}, {"ms", 1}, {"us", 0.001}},
	"kB": {{"TB", 1 << 30}, {"GB", 1 << 20}, {"MB", 1 << 10}, {"kB", 1}, {"B", 1.0 / 1024}},
}

var quantity = regexp.MustCompile(`^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*([a-zA-Z]*)\s*$`)

func (s *Setting) parseInteger(text string) (value, error) {
	match := quantity.FindStringSubmatch(text)
	if match == nil {
		return value{}, s.invalid(text)
	}
	amount, err := strconv.ParseFloat(match[1], 64)
	if name := match[2]; name != "" {
		i := slices.IndexFunc(units[s.Unit], func(u unit) bool { return u.name == name })
		if i < 0 {
			return value{}, s.invalid(text)
		}
		amount *= units[s.Unit][i].factor
	}
	if err != nil || math.Abs(amount) > math.MaxInt32 {
		return value{}, s.invalid(text).WithHint("Value exceeds integer range.")
	}
	n := int64(math.RoundToEven(amount))
	if n < s.Min || n > s.Max {
		return value{}, pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%d .. %d)`,
			strings.TrimSpace(fmt.Sprint(n, " ", s.Unit)), s.Name, s.Min, s.Max)
	}
	return value{text: s.withUnit(n), number: n}, nil
}

// withUnit prints n in the largest unit that divides it.
func (s *Setting) withUnit(n int64) string {
	for _, u := range units[s.Unit] {
		if factor := int64(u.factor); n > 0 && n%factor == 0 {
			return fmt.Sprint(n/factor, u.name)
		}
	}
	return strconv.FormatInt(n, 10)
}
