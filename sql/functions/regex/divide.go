package regex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// ends lists where a match of p from within.Start can end, best first.
func (re *Regexp) ends(p *part, within Span) (ends []int) {
	re.run(re.automatonOf(p), within.Start, within.End, func(end int) bool {
		ends = append(ends, end)
		return true
	})
	if !p.has(shorter) {
		slices.Reverse(ends)
	}
	return ends
}

func (re *Regexp) covers(p *part, span Span) (covered bool) {
	re.run(re.automatonOf(p), span.Start, span.End, func(end int) bool {
		covered = end == span.End
		return true
	})
	return covered
}

// divide sets the groups within p, which covers span. Only a back-reference makes it fail.
func (re *Regexp) divide(p *part, span Span) bool {
	if !p.has(captures | backrefs) {
		return true
	}
	if re.stopped(0) {
		return false
	}
	switch p.kind {
	case partGroup:
		re.spans[p.group] = span
		return re.divide(p.subs[0], span)
	case partChoice:
		return slices.ContainsFunc(p.subs, func(branch *part) bool {
			return re.covers(branch, span) && re.attempt(branch, func() bool { return re.divide(branch, span) })
		})
	case partPair:
		return re.dividePair(p, span)
	case partLoop:
		return re.divideLoop(p, span)
	default:
		return re.echoes(p, re.text[span.Start:span.End])
	}
}

// attempt leaves the groups within p unset if try fails.
func (re *Regexp) attempt(p *part, try func() bool) bool {
	if try() {
		return true
	}
	re.forget(p)
	return false
}

func (re *Regexp) forget(p *part) {
	if p.kind == partGroup {
		re.spans[p.group] = unset
	}
	for _, sub := range p.subs {
		re.forget(sub)
	}
}

func (re *Regexp) dividePair(p *part, span Span) bool {
	left, right := p.subs[0], p.subs[1]
	return slices.ContainsFunc(re.ends(left, span), func(middle int) bool {
		return re.covers(right, Span{middle, span.End}) && re.attempt(p, func() bool {
			return re.divide(left, Span{span.Start, middle}) && re.divide(right, Span{middle, span.End})
		})
	})
}

// divideLoop cuts span into rounds, each as its body prefers. An empty span is
// one empty round if the body prefers length and allows that, and else none.
func (re *Regexp) divideLoop(p *part, span Span) bool {
	mayBeAbsent := p.count.least == 0 && span.Start == span.End
	if mayBeAbsent && p.subs[0].has(shorter) {
		return true
	}
	return re.attempt(p, func() bool { return re.cutRounds(p, span) }) || mayBeAbsent
}

// round is one pass through a loop's body, with the ends that are left to try.
type round struct {
	start int
	ends  []int
}

func (re *Regexp) cutRounds(p *part, span Span) bool {
	body, least := p.subs[0], max(p.count.least, 1)
	// Without a count or a back-reference, a position that led nowhere once always will.
	forgetful, deadEnds := p.count.most == unbounded && !body.has(backrefs), map[int]bool{}
	rounds := []round{{span.Start, re.ends(body, span)}}
	for len(rounds) > 0 && !re.stopped(0) {
		last := &rounds[len(rounds)-1]
		if len(last.ends) == 0 {
			deadEnds[last.start] = forgetful
			rounds = rounds[:len(rounds)-1]
			continue
		}
		this, missing := Span{last.start, last.ends[0]}, least-len(rounds)
		last.ends = last.ends[1:]
		finished := this.End == span.End && missing <= 0
		idle := this.Start == this.End && (missing <= 0 || missing < span.End-this.End)
		if !finished && (idle || len(rounds) >= p.count.most || deadEnds[this.End]) {
			continue
		}
		if re.forget(body); !re.divide(body, this) {
			continue
		}
		if finished {
			return true
		}
		rounds = append(rounds, round{this.End, re.ends(body, Span{this.End, span.End})})
	}
	return false
}

// echoes reports whether text repeats what a back-reference's group matched.
func (re *Regexp) echoes(p *part, text string) bool {
	span := re.spans[p.group]
	if span == unset {
		return false
	}
	group := re.text[span.Start:span.End]
	if group == "" {
		return text == ""
	}
	if re.ignoreCase {
		group, text = strings.ToLower(group), strings.ToLower(text)
	}
	times := utf8.RuneCountInString(text) / utf8.RuneCountInString(group)
	return p.count.least <= times && times <= p.count.most && text == strings.Repeat(group, times)
}
