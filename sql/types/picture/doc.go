// Package picture holds the templates of to_char, to_date, to_timestamp and
// to_number. A template is compiled once, and then writes or reads any number
// of values. Names and symbols are those of the C locale.
package picture
