// Package mount keeps what is known of each source's schemas, tables and
// statistics, under fedproxy's names and OIDs.
//
// Each piece is read when it is first needed, once however many ask, and again
// when it has aged or a caller needs it fresh. A piece that was read before
// comes back even with an error, which then says that it may be out of date.
// What the package returns never changes; a reload that finds no difference
// returns the same pointers.
package mount
