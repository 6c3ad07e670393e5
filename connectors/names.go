package connectors

import "strings"

// FoldName returns what PostgreSQL makes of a name written without quotes: it
// lowers the ASCII letters only.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}
