// Package sqlite reads a SQLite database file, which it never writes or creates.
//
// Any column of SQLite's may hold any kind of value. A column's type comes from
// its declaration, and a value that does not fit it is an error that names the column.
//
// A snapshot is a read transaction on a connection of its own. Opening a file
// costs little, so there is no pool and no cap.
package sqlite
