// Package postgres reads PostgreSQL 12 and later.
//
// A postgres:// URL comes in; tables, statistics and batches go out.
//
// What always holds:
//   - Every connection is read-only and has the same settings, whatever the
//     role's and the database's defaults are.
//   - All fetches of a snapshot see one state of the database, on however many
//     connections they run, and also after one of them failed or was cancelled.
//   - A result is decoded only if its types are those of the plan.
package postgres
