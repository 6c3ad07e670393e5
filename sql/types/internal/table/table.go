// Package table reads the generated CSV files that are embedded in the program.
// They are part of the build, so a malformed one is a fault that panics at start.
package table

import (
	"encoding/csv"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Row is one line, whose fields go by the names in the header.
type Row struct{ header, fields []string }

// Rows yields the lines below the header.
func Rows(data string) iter.Seq[Row] {
	lines := must(csv.NewReader(strings.NewReader(data)).ReadAll())
	return func(yield func(Row) bool) {
		for _, fields := range lines[1:] {
			if !yield(Row{lines[0], fields}) {
				return
			}
		}
	}
}

// Text returns a field.
func (r Row) Text(column string) string { return r.fields[slices.Index(r.header, column)] }

// Int returns an integer field.
func (r Row) Int(column string) int { return must(strconv.Atoi(r.Text(column))) }

// Bool returns a boolean field.
func (r Row) Bool(column string) bool { return r.Text(column) == "t" }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
