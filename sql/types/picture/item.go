package picture

import (
	"strings"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// maxTemplateBytes bounds a template, each character of which becomes an item.
const maxTemplateBytes = 1 << 20

var errLongTemplate = pgerr.New(pgerr.ProgramLimitExceeded, "format template is longer than %d bytes", maxTemplateBytes)

// item is a pattern of a template, or one character of its text.
type item struct {
	// pattern is in upper case, and empty for text.
	pattern string
	// text is the character, or the pattern as it was written.
	text string
	// quoted text never counts as a separator.
	quoted bool
	// fill is the prefix FM, and translated the prefix TM.
	fill, translated bool
	// ordinal is the suffix TH or th, if there is one.
	ordinal string
}

// cutPattern takes the first of the patterns that s starts with, in upper or in lower case.
func cutPattern(s string, patterns []string) (it item, rest string, found bool) {
	for _, pattern := range patterns {
		if text := s[:min(len(s), len(pattern))]; text == pattern || strings.EqualFold(text, pattern) && text == strings.ToLower(text) {
			return item{pattern: strings.ToUpper(pattern), text: text}, s[len(text):], true
		}
	}
	return item{}, s, false
}

// appendText adds the character or the quoted run that s starts with.
func appendText(items []item, s string) (_ []item, rest string) {
	s, quoted := strings.CutPrefix(s, `"`)
	for s != "" {
		if quoted && s[0] == '"' {
			return items, s[1:]
		}
		// Outside quotes a backslash escapes only a quote.
		if s[0] == '\\' && len(s) > 1 && (quoted || s[1] == '"') {
			s = s[1:]
		}
		rest := skipChars(s, 1)
		if items, s = append(items, item{text: s[:len(s)-len(rest)], quoted: quoted}), rest; !quoted {
			break
		}
	}
	return items, s
}

func skipChars(s string, count int) string {
	for range count {
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return s
}

// inCase writes a word that has one capital in the case of its pattern: MON, Mon or mon.
func inCase(word, written string) string {
	switch {
	case written[0] >= 'a':
		return strings.ToLower(word)
	case written[len(written)-1] < 'a':
		return strings.ToUpper(word)
	}
	return word
}

// ordinalSuffix returns what follows digits in English, in the case of written.
func ordinalSuffix(digits, written string) string {
	suffix, last := "th", len(digits)-1
	if n := digits[last] - '1'; n < 3 && (last == 0 || digits[last-1] != '1') {
		suffix = [...]string{"st", "nd", "rd"}[n]
	}
	return inCase(suffix, written)
}

// roman spells a number from 1 to 3999.
func roman(n int) string {
	const letters = "MDCLXVI"
	text := strings.Repeat("M", n/1000)
	for i, unit := range [...]int{100, 10, 1} {
		ten, five, one := letters[2*i:2*i+1], letters[2*i+1:2*i+2], letters[2*i+2:2*i+3]
		switch digit := n / unit % 10; digit {
		case 4:
			text += one + five
		case 9:
			text += one + ten
		default:
			text += strings.Repeat(five, digit/5) + strings.Repeat(one, digit%5)
		}
	}
	return text
}

func isSeparator(c byte) bool {
	return c < 0x7f && c > ' ' && !ascii.IsLetter(c) && !ascii.IsDigit(c) || ascii.IsSpace(c)
}
