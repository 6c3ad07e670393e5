// Package clients tests fedproxy with real drivers and tools.
//
// Each program in testdata connects as the PG* variables say, does the work
// that is typical of its client, and prints what it saw. It runs once against
// PostgreSQL and once against fedproxy, behind SCRAM and TLS, and must succeed
// with the same output. "scripts/install.sh test" installs the clients.
package clients
