// Package ascii scans text as the C locale does, which is how PostgreSQL reads literals.
package ascii

import "strings"

const spaces = " \t\n\r\v\f"

// IsSpace reports whether c is white space.
func IsSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is a letter of either case.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsDigits reports whether s is one or more digits.
func IsDigits(s string) bool {
	_, rest := CutDigits(s)
	return s != "" && rest == ""
}

// TrimSpace drops the white space at both ends of s.
func TrimSpace(s string) string { return strings.TrimRight(SkipSpace(s), spaces) }

// SkipSpace drops the white space that s starts with.
func SkipSpace(s string) string {
	_, rest := CutWhile(s, IsSpace)
	return rest
}

// CutWhile splits s before the first byte that does not match.
func CutWhile(s string, match func(byte) bool) (matched, rest string) {
	end := 0
	for end < len(s) && match(s[end]) {
		end++
	}
	return s[:end], s[end:]
}

// CutDigits splits s after the digits that it starts with.
func CutDigits(s string) (digits, rest string) { return CutWhile(s, IsDigit) }

// CutSign drops a leading plus or minus.
func CutSign(s string) (negative bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

// ToLower lowers A to Z and leaves all else alone.
func ToLower(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}
