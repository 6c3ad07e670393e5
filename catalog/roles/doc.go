// Package roles says who may log in and what each may read.
//
// A Set is one state of all roles and never changes, so a statement sees one
// state throughout. Changes make a new Set. Grants go by fedproxy's names for
// schemas and tables, and a role has nothing but what it was granted.
package roles
