// Package numeric holds PostgreSQL's numeric type: its text and binary forms
// and exact arithmetic with PostgreSQL's result scales and limits.
//
// A Number is any value, with its own display scale. An Int128 is a finite
// value whose scale is known from elsewhere; reading and writing one does not
// allocate. Rounding is half away from zero.
package numeric
