package plan

import (
	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

// Expr is a scalar expression.
type Expr interface {
	ResultType() types.Type
	// Operands returns the direct subexpressions, which the caller must not change.
	Operands() []Expr
	// WithOperands returns a copy over as many other operands.
	WithOperands(operands []Expr) Expr
}

// Column is a column of some node's output and, as an Expr, a reference to it.
type Column struct {
	// Name is for people; it need not be unique.
	Name string
	Type types.Type
}

// Const is a literal, or a parameter whose value is known.
type Const struct {
	Value types.Value
	Type  types.Type
}

// Param is a parameter of a statement that is only being described.
type Param struct {
	Number int
	Type   types.Type
}

// Call applies an operator or a function.
type Call struct {
	Func *functions.Func
	Args []Expr
	Type types.Type
}

// Cast converts to Type and applies its modifier.
type Cast struct {
	Arg  Expr
	Type types.Type
	// Explicit casts cut strings short where others raise an error.
	Explicit bool
}

// Compare compares two values whose types have one OID.
type Compare struct {
	Op          CompareOp
	Left, Right Expr
}

// And is the conjunction of two or more operands.
type And struct{ Args []Expr }

// Or is the disjunction of two or more operands.
type Or struct{ Args []Expr }

// Not negates a boolean.
type Not struct{ Arg Expr }

// IsNull tests a scalar for NULL.
type IsNull struct{ Arg Expr }

// Case is a searched CASE. Else is never nil.
type Case struct {
	Whens []When
	Else  Expr
	Type  types.Type
}

// When is one branch of a Case.
type When struct{ Cond, Then Expr }

// Coalesce is the first operand that is not NULL.
type Coalesce struct {
	Args []Expr
	Type types.Type
}

// In tests Arg against one or more constants of its own type, none of them NULL.
type In struct {
	Arg    Expr
	Values []types.Value
}

// Quantified is "Left op ANY (Array)", or ALL. The operator is Func, or Op if Func is nil.
type Quantified struct {
	Op          CompareOp
	Func        *functions.Func
	All         bool
	Left, Array Expr
}

// SubqueryKind says what a Subquery makes of its rows.
type SubqueryKind uint8

// The kinds of Subquery.
const (
	// SubqueryScalar is the one value, or NULL; a second row is an error.
	SubqueryScalar SubqueryKind = iota
	SubqueryExists
	// SubqueryAny is "Args Op ANY (rows)". ALL is the negation of ANY with the
	// negated operator. Only Eq takes several Args.
	SubqueryAny
)

// Subquery is a query within an expression. It may refer to outer columns.
type Subquery struct {
	Kind     SubqueryKind
	Relation Relation
	Op       CompareOp
	Args     []Expr
	Type     types.Type
}

// InKeys is a dynamic filter, and stands only as a conjunct of a Filter. It must
// keep the rows whose Args equal a key. It may keep others, as long as rows with
// equal Args fare alike.
type InKeys struct {
	Args []Expr
	Keys *KeySet
	// Unindexed asks the source to test the rows that it reads, and not to look each key up.
	Unindexed bool
}

// KeySet is the distinct join keys that one side of a join really has.
type KeySet struct {
	// Label stands for the keys where a statement is shown to people.
	Label string
	// Columns has a list for each of InKeys.Args, in that operand's type and
	// without NULLs. It is nil while the keys are not yet known, and never empty.
	Columns [][]types.Value
	// Count is the number of keys, estimated while they are not known.
	Count float64
	// Domain estimates how many keys there would be without any filter. It may be 0.
	Domain float64
}

var boolean = types.Bool.Type()

func (e *Column) ResultType() types.Type   { return e.Type }
func (e *Const) ResultType() types.Type    { return e.Type }
func (e *Param) ResultType() types.Type    { return e.Type }
func (e *Call) ResultType() types.Type     { return e.Type }
func (e *Cast) ResultType() types.Type     { return e.Type }
func (*Compare) ResultType() types.Type    { return boolean }
func (*And) ResultType() types.Type        { return boolean }
func (*Or) ResultType() types.Type         { return boolean }
func (*Not) ResultType() types.Type        { return boolean }
func (*IsNull) ResultType() types.Type     { return boolean }
func (e *Case) ResultType() types.Type     { return e.Type }
func (e *Coalesce) ResultType() types.Type { return e.Type }
func (*In) ResultType() types.Type         { return boolean }
func (*Quantified) ResultType() types.Type { return boolean }
func (e *Subquery) ResultType() types.Type { return e.Type }
func (*InKeys) ResultType() types.Type     { return boolean }

func (*Column) Operands() []Expr       { return nil }
func (*Const) Operands() []Expr        { return nil }
func (*Param) Operands() []Expr        { return nil }
func (e *Call) Operands() []Expr       { return e.Args }
func (e *Cast) Operands() []Expr       { return []Expr{e.Arg} }
func (e *Compare) Operands() []Expr    { return []Expr{e.Left, e.Right} }
func (e *And) Operands() []Expr        { return e.Args }
func (e *Or) Operands() []Expr         { return e.Args }
func (e *Not) Operands() []Expr        { return []Expr{e.Arg} }
func (e *IsNull) Operands() []Expr     { return []Expr{e.Arg} }
func (e *Coalesce) Operands() []Expr   { return e.Args }
func (e *In) Operands() []Expr         { return []Expr{e.Arg} }
func (e *Quantified) Operands() []Expr { return []Expr{e.Left, e.Array} }
func (e *Subquery) Operands() []Expr   { return e.Args }
func (e *InKeys) Operands() []Expr     { return e.Args }

func (e *Case) Operands() []Expr {
	operands := make([]Expr, 0, 2*len(e.Whens)+1)
	for _, w := range e.Whens {
		operands = append(operands, w.Cond, w.Then)
	}
	return append(operands, e.Else)
}

func (e *Column) WithOperands([]Expr) Expr     { return e }
func (e *Const) WithOperands([]Expr) Expr      { return e }
func (e *Param) WithOperands([]Expr) Expr      { return e }
func (e *Call) WithOperands(o []Expr) Expr     { return &Call{e.Func, o, e.Type} }
func (e *Cast) WithOperands(o []Expr) Expr     { return &Cast{o[0], e.Type, e.Explicit} }
func (e *Compare) WithOperands(o []Expr) Expr  { return &Compare{e.Op, o[0], o[1]} }
func (*And) WithOperands(o []Expr) Expr        { return &And{o} }
func (*Or) WithOperands(o []Expr) Expr         { return &Or{o} }
func (*Not) WithOperands(o []Expr) Expr        { return &Not{o[0]} }
func (*IsNull) WithOperands(o []Expr) Expr     { return &IsNull{o[0]} }
func (e *Coalesce) WithOperands(o []Expr) Expr { return &Coalesce{o, e.Type} }
func (e *In) WithOperands(o []Expr) Expr       { return &In{o[0], e.Values} }
func (e *InKeys) WithOperands(o []Expr) Expr   { return &InKeys{o, e.Keys, e.Unindexed} }

func (e *Quantified) WithOperands(o []Expr) Expr {
	return &Quantified{e.Op, e.Func, e.All, o[0], o[1]}
}

func (e *Subquery) WithOperands(o []Expr) Expr {
	return &Subquery{e.Kind, e.Relation, e.Op, o, e.Type}
}

func (e *Case) WithOperands(o []Expr) Expr {
	whens := make([]When, len(e.Whens))
	for i := range whens {
		whens[i] = When{o[2*i], o[2*i+1]}
	}
	return &Case{whens, o[len(o)-1], e.Type}
}
