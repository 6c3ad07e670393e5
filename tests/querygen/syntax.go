package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// Syntax is a piece of SQL that knows simpler pieces which could take its place.
type Syntax struct {
	// format has a %s for each of parts.
	format  string
	parts   []*Syntax
	simpler []*Syntax
	// others are the values that a literal could also have.
	others []string
}

func text(format string, args ...any) *Syntax {
	return &Syntax{format: strings.ReplaceAll(fmt.Sprintf(format, args...), "%", "%%")}
}

func form(format string, parts ...*Syntax) *Syntax { return &Syntax{format: format, parts: parts} }

func list(separator string, parts ...*Syntax) *Syntax {
	return form(strings.Join(slices.Repeat([]string{"%s"}, len(parts)), separator), parts...)
}

// optional is a clause that shrinking may leave out.
func optional(format string, parts ...*Syntax) *Syntax { return form(format, parts...).or(text("")) }

func (s *Syntax) or(simpler ...*Syntax) *Syntax {
	return &Syntax{s.format, s.parts, slices.Concat(simpler, s.simpler), s.others}
}

func (s *Syntax) String() string {
	parts := make([]any, len(s.parts))
	for i, part := range s.parts {
		parts[i] = part
	}
	return fmt.Sprintf(s.format, parts...)
}

// nearly returns s with some of its literals changed.
func (s *Syntax) nearly(g *Generator) *Syntax {
	if s.others != nil && g.oneIn(3) {
		return text("%s", pick(g, s.others))
	}
	near := *s
	near.parts = make([]*Syntax, len(s.parts))
	for i, part := range s.parts {
		near.parts[i] = part.nearly(g)
	}
	return &near
}

// Shrink returns the simplest form of s that it finds for which fails still holds.
func (s *Syntax) Shrink(fails func(sql string) bool) *Syntax {
	for size := 0; size != len(s.String()); {
		size = len(s.String())
		s = s.shrinkWithin(func(whole *Syntax) bool { return fails(whole.String()) })
	}
	return s
}

func (s *Syntax) shrinkWithin(fails func(*Syntax) bool) *Syntax {
	for _, simpler := range s.simpler {
		if len(simpler.String()) < len(s.String()) && fails(simpler) {
			return simpler.shrinkWithin(fails)
		}
	}
	for i := range s.parts {
		with := func(part *Syntax) *Syntax {
			return &Syntax{s.format, slices.Replace(slices.Clone(s.parts), i, i+1, part), s.simpler, s.others}
		}
		s = with(s.parts[i].shrinkWithin(func(part *Syntax) bool { return fails(with(part)) }))
	}
	return s
}
