// Package lake reads folders of Parquet files. Each file at the top, and each
// sub-folder with all the files below it, is a table.
//
// It runs only scans. A filter lets it skip the row groups that their statistics
// rule out, so it is at best a superset. Rows come in the order of the files'
// names, though row groups are read side by side.
//
// A snapshot lists a table's files once. A file that changes after that, or whose
// columns differ from the others', is an error and never a different answer.
package lake
