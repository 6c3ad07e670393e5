package connectors

import "context"

// Detailer is a Source that knows more of its tables than plans use. Details are
// only shown to people, so they are read only when someone browses the catalog.
type Detailer interface {
	// Details describes a schema's tables, by their remote names.
	Details(ctx context.Context, schema string) (map[string]Details, error)
}

// Details add to a plan.Table. Columns go by their remote names, and one-letter
// codes are those of PostgreSQL's catalog.
type Details struct {
	// View is a view's query.
	View    Text
	Columns map[string]ColumnDetails
	// Indexes, unless nil, take the place of the table's.
	Indexes []IndexDetails
	// Constraints are by name. A foreign key is shown only if the table has it too.
	Constraints map[string]ConstraintDetails
	// Parents are the tables that this one inherits from or is a partition of.
	Parents []struct{ Schema, Table string }
	// PartitionKey is set for a partitioned table, and the other two for a partition.
	PartitionKey, PartitionBound, PartitionCheck string
}

// Text is SQL as PostgreSQL prints it, first with every parenthesis and then prettily.
type Text [2]string

// In returns one of the two forms.
func (t Text) In(pretty bool) string {
	if pretty {
		return t[1]
	}
	return t[0]
}

// ColumnDetails say where a column's values come from.
type ColumnDetails struct {
	// Default takes the place of the column's. For a Generated column it is the expression.
	Default             Text
	Identity, Generated string
}

// IndexDetails describe any index.
type IndexDetails struct {
	Name, Method, Comment string
	Unique, Primary       bool
	// Parts are the Keys and then the included columns.
	Parts []IndexPart
	Keys  int
	// Definition is the end of CREATE INDEX, from USING on.
	Definition, Expressions, Predicate Text
}

// IndexPart is a column of an index, or an expression if Column is empty.
type IndexPart struct {
	Column string
	Text   Text
	// Options has the bits for DESC and NULLS FIRST.
	Options int
}

// ConstraintDetails describe a constraint. Empty codes stand for the defaults.
type ConstraintDetails struct {
	Kind, Index, Comment string
	// Columns and Definition are not for a foreign key, whose text depends on the search path.
	Columns                        []string
	Definition                     Text
	OnUpdate, OnDelete, Match      string
	Deferrable, Deferred, NotValid bool
}
