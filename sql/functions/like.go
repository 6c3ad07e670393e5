package functions

import (
	"context"
	"strings"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

var errLongEscape = pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").
	WithHint("Escape string must be empty or one character.")

func init() {
	const texts = "(text|bpchar|name, text)"
	define("~~"+texts, like{}.match)
	define("!~~"+texts, like{negated: true}.match)
	define("~~*"+texts, like{folded: true}.match)
	define("!~~*"+texts, like{negated: true, folded: true}.match)
	define("~~(bytea, bytea)", like{binary: true}.match)
	define("!~~(bytea, bytea)", like{negated: true, binary: true}.match)
	define("like_escape(text, text)", like{}.escape)
	define("like_escape(bytea, bytea)", like{binary: true}.escape)
}

type like struct{ negated, folded, binary bool }

// likePattern is the runs of a pattern between its percent signs.
type likePattern struct {
	like
	runs []likeRun
	// dangling is set if the pattern ends in its escape character.
	dangling bool
}

// likeRun is literals with one underscore between each two.
type likeRun []string

func (l like) match(c *Call, args []types.Value) (types.Value, error) {
	p, err := Cached(c, args[1].Str(), l.compile)
	if err != nil {
		return types.Null, err
	}
	s := args[0].Str()
	if l.folded {
		s = strings.ToLower(s)
	}
	matched, err := p.matches(c.Env, s)
	if err != nil {
		return types.Null, err
	}
	if matched && p.dangling {
		return types.Null, pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	}
	return types.NewBool(matched != l.negated), nil
}

func (l like) compile(pattern string) (*likePattern, error) {
	if l.folded {
		pattern = strings.ToLower(pattern)
	}
	p := &likePattern{like: l}
	var run likeRun
	var literal []byte
	wildcardsFrom := 0
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '%':
			p.runs, run, literal = append(p.runs, append(run, string(literal))), nil, nil
		case b == '_':
			run, literal = append(run, string(literal)), nil
		case b != '\\':
			literal, wildcardsFrom = append(literal, b), i+1
		case i+1 < len(pattern):
			i++
			literal, wildcardsFrom = append(literal, pattern[i]), i+1
		default:
			return l.compileDangling(pattern[:i], pattern[wildcardsFrom:i])
		}
	}
	p.runs = append(p.runs, append(run, string(literal)))
	return p, nil
}

// compileDangling matches the texts on which PostgreSQL gets as far as a final
// escape character: those with a character left after the rest of the pattern,
// or after the percent sign among the wildcards that end it.
func (l like) compileDangling(pattern, wildcards string) (*likePattern, error) {
	if !strings.Contains(wildcards, "%_") {
		pattern += "_"
	}
	p, err := l.compile(pattern + "%")
	p.dangling = true
	return p, err
}

// matches needs no backtracking: the earliest place for each run leaves the most for the rest.
func (p *likePattern) matches(env *Env, s string) (matched bool, err error) {
	s, ok := p.cutPrefix(s, p.runs[0])
	last := len(p.runs) - 1
	if last == 0 {
		return ok && s == "", nil
	}
	for i := 1; ok && i < last; i++ {
		s, ok, err = p.cutEarliest(env, s, p.runs[i])
	}
	return ok && p.hasSuffix(s, p.runs[last]), err
}

func (p *likePattern) cutPrefix(s string, run likeRun) (rest string, ok bool) {
	for i, literal := range run {
		if i > 0 {
			if s == "" {
				return "", false
			}
			s = s[p.firstWidth(s):]
		}
		if s, ok = strings.CutPrefix(s, literal); !ok {
			return "", false
		}
	}
	return s, true
}

func (p *likePattern) cutEarliest(env *Env, s string, run likeRun) (rest string, ok bool, err error) {
	const triesBetweenChecks = 1 << 12
	for tries := 1; err == nil; tries++ {
		at := strings.Index(s, run[0])
		if at < 0 {
			break
		}
		s = s[at:]
		if rest, ok = p.cutPrefix(s, run); ok || s == "" {
			return rest, ok, nil
		}
		if s = s[p.firstWidth(s):]; tries%triesBetweenChecks == 0 {
			err = context.Cause(env.Ctx)
		}
	}
	return "", false, err
}

func (p *likePattern) hasSuffix(s string, run likeRun) (ok bool) {
	for i := len(run) - 1; ; i-- {
		if s, ok = strings.CutSuffix(s, run[i]); !ok || i == 0 {
			return ok
		}
		if s == "" {
			return false
		}
		width := 1
		if !p.binary {
			_, width = utf8.DecodeLastRuneInString(s)
		}
		s = s[:len(s)-width]
	}
}

func (l like) firstWidth(s string) int {
	if l.binary {
		return 1
	}
	_, width := utf8.DecodeRuneInString(s)
	return width
}

// escape rewrites a pattern so that its escape character is the backslash.
func (l like) escape(_ *Call, args []types.Value) (types.Value, error) {
	pattern, escape := args[0].Str(), args[1].Str()
	if escape != "" && l.firstWidth(escape) != len(escape) {
		return types.Null, errLongEscape
	}
	var out strings.Builder
	for escaped := false; pattern != ""; {
		char := pattern[:l.firstWidth(pattern)]
		pattern = pattern[len(char):]
		switch {
		case escaped:
			escaped = false
		case char == escape:
			char, escaped = `\`, true
		case char == `\`:
			char = `\\`
		}
		out.WriteString(char)
	}
	return types.NewStr(out.String()), nil
}
