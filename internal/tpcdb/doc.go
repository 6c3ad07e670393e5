// Package tpcdb puts TPC-H and TPC-DS into PostgreSQL and MySQL, for tests and
// benchmarks. Every table is loaded into both servers, so a layout is only a
// choice of schema for each table that a query names.
package tpcdb
