package plan

import (
	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

// Node is a relational operator.
type Node interface {
	// Columns returns the output, which the caller must not change.
	Columns() []*Column
	// Inputs returns the child nodes, without those of subqueries.
	Inputs() []Node
	// WithInputs returns a copy over as many other inputs.
	WithInputs(inputs []Node) Node
	// MapExprs returns a copy in which f has replaced each of the node's own expressions.
	MapExprs(f func(Expr) Expr) Node
}

// Relation is some of a node's columns, in order. They may repeat, or be none.
type Relation struct {
	Node Node
	Cols []*Column
}

// Query is a bound statement that returns rows.
type Query struct {
	Relation
	// Fields describes each of Cols to the client.
	Fields []Field
}

// Field is a result column as RowDescription has it.
type Field struct {
	Name string
	Type types.Type
	// Table and Attribute are 0 unless the field is a table's column.
	Table     types.OID
	Attribute int16
}

// Assignment defines a column. One whose Expr is Col itself passes an input column on.
type Assignment struct {
	Col  *Column
	Expr Expr
}

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr             Expr
	Desc, NullsFirst bool
}

// Scan reads a table. Cols[i] is Table.Columns[Ordinals[i]].
type Scan struct {
	Table    *Table
	Cols     []*Column
	Ordinals []int
}

// Values lists rows. A query without FROM reads one row of no columns.
type Values struct {
	Cols []*Column
	Rows [][]Expr
}

// Fetched stands in a local plan for the rows of a fragment.
type Fetched struct {
	// Fragment numbers the statement's fragments. Several nodes may read one.
	Fragment int
	// Cols are all of the fragment's columns, in order.
	Cols []*Column
	// Stats are actual once the fragment has run, and estimated until then.
	Stats *Statistics
}

// Filter keeps the rows for which Cond is true.
type Filter struct {
	Input Node
	Cond  Expr
}

// Project computes its output from each input row.
type Project struct {
	Input Node
	Items []Assignment
}

// JoinKind says which rows a Join keeps. A right join is a left join turned round.
type JoinKind uint8

// The joins. Semi and anti joins output only the left columns.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join pairs rows. On is never nil: a cross join has True.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          Expr
	// Lateral is set if Right refers to columns of Left.
	Lateral bool
}

// Aggregate groups rows; without Calls it is DISTINCT. Without Groups and Sets
// it gives exactly one row.
type Aggregate struct {
	Input  Node
	Groups []Assignment
	Calls  []AggregateCall
	// Sets are grouping sets, as indexes into Groups; nil means plain grouping.
	// With Sets, no group passes its input column on.
	Sets      [][]int
	Groupings []Grouping
}

// AggregateCall defines a column of an Aggregate. count(*) has no Args.
type AggregateCall struct {
	Col      *Column
	Func     *functions.Func
	Args     []Expr
	Distinct bool
	// Filter may be nil.
	Filter  Expr
	OrderBy []SortKey
	// WithinGroup makes Args the direct arguments and OrderBy the aggregated ones.
	WithinGroup bool
}

// Grouping defines a column as GROUPING(...) of the Groups at these indexes.
type Grouping struct {
	Col    *Column
	Groups []int
}

// Window adds columns to its input.
type Window struct {
	Input Node
	Calls []WindowCall
}

// WindowCall is a window function or an aggregate over a frame.
type WindowCall struct {
	Col  *Column
	Func *functions.Func
	Args []Expr
	// Filter may be nil.
	Filter    Expr
	Partition []Expr
	OrderBy   []SortKey
	Frame     Frame
}

// Expand repeats each input row for the rows of its set-returning calls. The
// calls advance together, and those that end early give NULLs.
type Expand struct {
	Input Node
	Calls []SetCall
	// Ordinality numbers the rows from 1 for each input row. It may be nil.
	Ordinality *Column
}

// SetCall is a set-returning function with a column for each of its outputs.
type SetCall struct {
	Cols []*Column
	Func *functions.Func
	Args []Expr
}

// Sort orders rows.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// Limit skips Offset rows and keeps Count. Each is a bigint, or nil if absent.
type Limit struct {
	Input         Node
	Count, Offset Expr
}

// SetKind is a set operation. UNION without ALL is an Aggregate over UnionAll.
type SetKind uint8

// The set operations.
const (
	UnionAll SetKind = iota
	Intersect
	IntersectAll
	Except
	ExceptAll
)

// SetOp combines branches by position. Only UnionAll has more than two.
type SetOp struct {
	Kind     SetKind
	Cols     []*Column
	Branches []Relation
}

// CTE is the identity of a common table expression.
type CTE struct {
	Name string
	// Materialized and NotMaterialized are what the statement asked for.
	Materialized, NotMaterialized bool
}

// With evaluates Def at most once for the CTERefs in Body, and gives Body's rows.
type With struct {
	CTE  *CTE
	Def  Relation
	Body Node
}

// CTERef reads a With's definition, or a Recursive's last rows. Cols are all of them, in order.
type CTERef struct {
	CTE  *CTE
	Cols []*Column
}

// Recursive gives the rows of Anchor, then those of Step over the previous
// round's rows until there are none.
type Recursive struct {
	CTE          *CTE
	Cols         []*Column
	Anchor, Step Relation
	// Distinct drops rows that were seen before, as UNION does.
	Distinct bool
}
