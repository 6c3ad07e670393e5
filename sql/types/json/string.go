package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// string reads from the opening quote to the closing one.
func (p *parser) string() (string, error) {
	var unescaped []byte
	for p.rest = p.rest[1:]; ; {
		var plain string
		plain, p.rest = ascii.CutWhile(p.rest, func(c byte) bool { return c >= ' ' && c != '"' && c != '\\' })
		switch {
		case p.rest == "" || p.rest == `\`:
			return "", errSyntax.WithDetail("The input string ended unexpectedly.")
		case p.rest[0] < ' ':
			return "", errSyntax.WithDetail("Character with value 0x%02x must be escaped.", p.rest[0])
		case p.rest[0] == '"':
			if p.rest = p.rest[1:]; unescaped != nil {
				plain = string(unescaped) + plain
			}
			return plain, nil
		}
		r, err := p.escape()
		if err != nil {
			return "", err
		}
		unescaped = utf8.AppendRune(append(unescaped, plain...), r)
	}
}

func (p *parser) escape() (rune, error) {
	letter, _ := utf8.DecodeRuneInString(p.rest[1:])
	if letter != 'u' {
		i := strings.IndexRune(escapeLetters+"/", letter)
		if i < 0 {
			return 0, errSyntax.WithDetail(`Escape sequence "\%c" is invalid.`, letter)
		}
		p.rest = p.rest[2:]
		return rune((escapedChars + "/")[i]), nil
	}
	r, ok := p.codeUnit()
	switch {
	case !ok:
		return 0, errSyntax.WithDetail(`"\u" must be followed by four hexadecimal digits.`)
	case p.mode == modeValidate:
		// json keeps its text, so it need not be one that PostgreSQL can decode.
	case r == 0:
		return 0, pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
	case utf16.IsSurrogate(r):
		low, _ := p.codeUnit()
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, errSyntax.WithDetail("Unicode low surrogate must follow a high surrogate.")
		}
	}
	return r, nil
}

func (p *parser) codeUnit() (rune, bool) {
	const length = len(`\u0000`)
	if len(p.rest) < length || !strings.HasPrefix(p.rest, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(p.rest[2:length], 16, 16)
	p.rest = p.rest[length:]
	return rune(unit), err == nil
}
