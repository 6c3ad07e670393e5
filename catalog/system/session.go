package system

import (
	"slices"

	"fedproxy/catalog/roles"
	"fedproxy/sql/types"
)

// The one database.
const (
	DatabaseName           = "fedproxy"
	DatabaseOID  types.OID = 5
)

// The schemas that belong to no source.
const (
	pgCatalog         = "pg_catalog"
	informationSchema = "information_schema"
	public            = "public"
)

// Row is a row of a system relation, by column name. A column that is left out
// is NULL, or false, zero or empty if it is declared NOT NULL.
type Row = map[string]types.Value

// Session is what the catalog needs to know of a client.
type Session interface {
	User() string
	// SearchPath has the user's name in place of $user.
	SearchPath() []string
	Roles() *roles.Set
	// Rows returns what the user may see of a relation that shows live state,
	// such as pg_settings or pg_stat_activity, and nil for any other. Any
	// goroutine may call it while a statement runs.
	Rows(relation string) []Row
}

// IsSchema reports whether a schema is built in. Everyone may use those.
func IsSchema(name string) bool {
	return name == pgCatalog || name == informationSchema || name == public
}

// FullPath returns a search path with pg_catalog first, unless it has a place already.
func FullPath(path []string) []string {
	if slices.Contains(path, pgCatalog) {
		return path
	}
	return append([]string{pgCatalog}, path...)
}
