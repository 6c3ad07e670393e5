package emit

import (
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// Statement is a query in some dialect. It has the relation's columns in order,
// or one column without meaning if the relation has none.
type Statement struct {
	SQL string
	// Args are PostgreSQL's $1, $2 and so on. Other dialects have none.
	Args []Arg
	// Callbacks are the engine's call sites, by their numbers.
	Callbacks []Callback
	// Fetched lists what the engine's calls of FragmentFunction read.
	Fetched []*plan.Fetched
}

// Arg is a parameter in PostgreSQL's binary format.
type Arg struct {
	Type   types.OID
	Binary []byte
}

// Dialect describes one kind of database. It is safe for concurrent use.
type Dialect interface{}

// Generate returns the statement that computes r.
func Generate(Dialect, plan.Relation) (Statement, error) {
	return Statement{}, pgerr.Unsupported("generating SQL")
}

// Describe returns the statement for people to read, with key sets shown by their labels.
func Describe(Dialect, plan.Relation) string { return "" }

// Judge says how faithfully the dialect computes n.
func Judge(Dialect, plan.Node) plan.Verdict { return plan.Verdict{} }

// Display returns e as EXPLAIN shows it.
func Display(plan.Expr) string { return "" }

// PostgresServer is what a statement depends on in a PostgreSQL database. With
// the zero value, only what is exact on every server is sent.
type PostgresServer struct {
	// Version is server_version_num.
	Version int
	// Encoding, Collate and Ctype are server_encoding, datcollate and datctype.
	Encoding, Collate, Ctype string
	// OtherProvider is set if the default collation is not the C library's.
	OtherProvider bool
}

// Postgres returns the dialect of a PostgreSQL database.
func Postgres(PostgresServer) Dialect { return nil }

// MySQLServer is what a statement depends on in a MySQL or MariaDB server.
type MySQLServer struct {
	MariaDB bool
	// MaxPacket is max_allowed_packet.
	MaxPacket int
}

// MySQL returns the dialect of a MySQL or MariaDB server.
func MySQL(MySQLServer) Dialect { return nil }

// SQLite returns SQLite's dialect.
func SQLite() Dialect { return nil }

// Engine returns the dialect of the embedded DuckDB.
func Engine() Dialect { return nil }
