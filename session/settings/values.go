package settings

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"fedproxy/sql/pgerr"
)

// Values holds a value for every setting. It never changes; With makes another.
type Values struct {
	known []value
	// custom holds the settings that users make up, whose names have a dot.
	custom map[string]string
}

// Defaults returns the built-in values.
var Defaults = sync.OnceValue(func() *Values {
	v := &Values{known: make([]value, len(All)), custom: map[string]string{}}
	for i, s := range All {
		if s.OfTransaction() {
			continue
		}
		var err error
		if v.known[i], err = s.parse(s.Default); err != nil {
			panic(fmt.Sprintf("the default of %s is invalid: %v", s.Name, err))
		}
	}
	return v
})

func (v *Values) get(s *Setting) *value {
	if s.OfTransaction() && v.known[s.index].text == "" {
		s = s.follows
	}
	return &v.known[s.index]
}

// Text returns a value as SHOW prints it.
func (v *Values) Text(s *Setting) string { return v.get(s).text }

// Plain returns a value as pg_settings has it, without a unit.
func (v *Values) Plain(s *Setting) string {
	if s.Kind == Integer {
		return strconv.Itoa(v.Int(s))
	}
	return v.Text(s)
}

// Bool returns the value of a Bool.
func (v *Values) Bool(s *Setting) bool { return v.get(s).number != 0 }

// Int returns the value of an Integer.
func (v *Values) Int(s *Setting) int { return int(v.get(s).number) }

// Duration returns the value of a timeout.
func (v *Values) Duration(s *Setting) time.Duration {
	return time.Duration(v.get(s).number) * time.Millisecond
}

// Zone returns the value of TimeZone.
func (v *Values) Zone() *time.Location { return v.get(TimeZone).zone }

// Schemas returns the names in SearchPath, which the caller must not change.
func (v *Values) Schemas() []string { return v.get(SearchPath).names }

// Show returns the value of the named setting.
func (v *Values) Show(name string) (string, error) {
	if s := Lookup(name); s != nil {
		return v.Text(s), nil
	}
	if text, ok := v.custom[strings.ToLower(name)]; ok {
		return text, nil
	}
	return "", unrecognized(name)
}

func unrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

var customName = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)+$`)

// With returns the values with the named setting changed, as a user may change it.
func (v *Values) With(name, text string) (*Values, error) {
	switch s := Lookup(name); {
	case s != nil && s.Fixed:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, s.Name)
	case s != nil:
		parsed, err := s.parse(text)
		if err != nil {
			return nil, err
		}
		return v.with(s, parsed), nil
	case customName.MatchString(name):
		custom := maps.Clone(v.custom)
		custom[strings.ToLower(name)] = text
		return &Values{known: v.known, custom: custom}, nil
	case strings.Contains(name, "."):
		return nil, pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name)
	default:
		return nil, unrecognized(name)
	}
}

// WithAll is With for each entry of a map.
func (v *Values) WithAll(texts map[string]string) (*Values, error) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if s := Lookup(name); s != nil && (s.Hidden || s.OfTransaction()) {
			return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" can only be changed with SET`, s.Name)
		}
		var err error
		if v, err = v.With(name, texts[name]); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// WithFact returns the values with a setting stated by the server, in the form that SHOW prints.
func (v *Values) WithFact(s *Setting, text string) *Values {
	fact, err := s.parse(text)
	if err != nil {
		fact.text = text
	}
	return v.with(s, fact)
}

func (v *Values) with(s *Setting, changed value) *Values {
	known := slices.Clone(v.known)
	known[s.index] = changed
	return &Values{known: known, custom: v.custom}
}

// resetTo returns initial, but for what RESET ALL leaves. A custom setting stays known, and is empty.
func (v *Values) resetTo(initial *Values) *Values {
	reset := &Values{known: slices.Clone(initial.known), custom: maps.Clone(initial.custom)}
	for i, s := range All {
		if s.Hidden || s.OfTransaction() {
			reset.known[i] = v.known[i]
		}
	}
	for name := range v.custom {
		reset.custom[name] = initial.custom[name]
	}
	return reset
}

// Changes returns the reported settings that differ from old, or all of them if that is nil.
func (v *Values) Changes(old *Values) []*Setting {
	var changed []*Setting
	for _, s := range All {
		if s.Reported && (old == nil || old.Text(s) != v.Text(s)) {
			changed = append(changed, s)
		}
	}
	return changed
}

// knowing returns v with an empty value for each custom setting that only later has.
func (v *Values) knowing(later *Values) *Values {
	if len(v.custom) == len(later.custom) {
		return v
	}
	custom := make(map[string]string, len(later.custom))
	for name := range later.custom {
		custom[name] = v.custom[name]
	}
	return &Values{known: v.known, custom: custom}
}
