// Package json reads JSON text into trees and writes them as jsonb prints.
//
// A json value is kept as it was written, and a jsonb value as its canonical
// text: keys unique and sorted by length, numbers as numeric prints them.
// Nesting past MaxDepth is refused.
package json
