// Package mysql reads MySQL 8.0 and MariaDB 10.11, and later versions.
//
// A mysql:// URL comes in; tables in PostgreSQL's types, statistics and batches go out.
//
// What always holds:
//   - Every connection is read-only and has the same settings, whatever the server's defaults are.
//   - A snapshot is one connection, on which fetches take turns.
//   - A fragment runs only if the columns that it reads are still what the plan
//     took them for, since the server would convert them without complaint.
//   - A value that PostgreSQL cannot hold is an error, but a date that does not exist is NULL.
package mysql
