package functions

import (
	"strings"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func init() { define("similar_to_escape", similarToRegexp) }

var similarSpecials = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarMarks stand for the two escaped double quotes. What precedes them matches as little as it can.
var similarMarks = [...]string{"){1,1}?(", "){1,1}(?:"}

// similarToRegexp rewrites a SIMILAR TO pattern, with an optional escape character, as a regular expression.
func similarToRegexp(_ *Call, args []types.Value) (types.Value, error) {
	escape := strOr(args, 1, `\`)
	if utf8.RuneCountInString(escape) > 1 {
		return types.Null, errLongEscape
	}
	var out strings.Builder
	var within brackets
	escaped, marks := false, 0
	for _, r := range args[0].Str() {
		text := string(r)
		switch {
		case escaped && r == '"' && within.depth == 0:
			if marks == len(similarMarks) {
				return types.Null, pgerr.New(pgerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			text, escaped = similarMarks[marks], false
			marks++
		case escaped:
			text, escaped, within.hasMember = `\`+text, false, true
		case text == escape:
			text, escaped = "", true
		case within.depth > 0 || r == '[':
			within.read(r)
			text = strings.ReplaceAll(text, `\`, `\\`)
		case similarSpecials[r] != "":
			text = similarSpecials[r]
		}
		out.WriteString(text)
	}
	return joined("^(?:", out.String(), ")$")
}

// brackets follows a bracket expression, in which a leading ] is a member.
type brackets struct {
	depth              int
	negated, hasMember bool
}

func (b *brackets) read(r rune) {
	switch {
	case b.depth == 0:
		*b = brackets{depth: 1}
	case r == ']' && b.hasMember:
		b.depth--
	case r == '[':
		b.depth, b.hasMember = b.depth+1, true
	case r == '^' && !b.negated:
		b.negated = true
	default:
		b.hasMember = true
	}
}
