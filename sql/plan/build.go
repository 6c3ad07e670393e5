package plan

import "fedproxy/sql/types"

// The boolean constants.
var (
	True  = &Const{types.NewBool(true), boolean}
	False = &Const{types.NewBool(false), boolean}
)

// Map returns f of each element, and nil for none.
func Map[In, Out any](in []In, f func(In) Out) []Out {
	if len(in) == 0 {
		return nil
	}
	out := make([]Out, len(in))
	for i, v := range in {
		out[i] = f(v)
	}
	return out
}

// Whole returns all of n's columns as a Relation.
func Whole(n Node) Relation { return Relation{n, n.Columns()} }

// Over returns the same columns of another node.
func (r Relation) Over(n Node) Relation { return Relation{n, r.Cols} }

// Types returns the types of the columns.
func (r Relation) Types() []types.Type { return Map(r.Cols, (*Column).ResultType) }

// OneRow returns the input of a query without FROM.
func OneRow() *Values { return &Values{Rows: [][]Expr{nil}} }

// Assigned returns the columns that the items define.
func Assigned(items []Assignment) []*Column {
	return Map(items, func(a Assignment) *Column { return a.Col })
}

// PassOn returns items that pass the columns on unchanged.
func PassOn(cols []*Column) []Assignment {
	return Map(cols, func(c *Column) Assignment { return Assignment{c, c} })
}

// Assign returns an item for e: e itself if it is a column, or else a new column of that name.
func Assign(name string, e Expr) Assignment {
	if c, ok := e.(*Column); ok {
		return Assignment{c, c}
	}
	return Assignment{&Column{name, e.ResultType()}, e}
}

// IsConst reports whether e is a constant identical to v.
func IsConst(e Expr, v types.Value) bool {
	c, ok := e.(*Const)
	return ok && c.Value == v
}

// Conjuncts splits a condition at its ANDs, in order. True has none.
func Conjuncts(e Expr) []Expr {
	if and, ok := e.(*And); ok {
		var all []Expr
		for _, arg := range and.Args {
			all = append(all, Conjuncts(arg)...)
		}
		return all
	}
	if IsConst(e, True.Value) {
		return nil
	}
	return []Expr{e}
}

// AllOf joins conditions with AND.
func AllOf(conds ...Expr) Expr {
	switch len(conds) {
	case 0:
		return True
	case 1:
		return conds[0]
	}
	return &And{conds}
}

// AnyOf joins conditions with OR.
func AnyOf(conds ...Expr) Expr {
	switch len(conds) {
	case 0:
		return False
	case 1:
		return conds[0]
	}
	return &Or{conds}
}

// Where filters n by the conditions, after those that it already has.
func Where(n Node, conds ...Expr) Node {
	if len(conds) == 0 {
		return n
	}
	if f, ok := n.(*Filter); ok {
		return &Filter{f.Input, AllOf(append(Conjuncts(f.Cond), conds...)...)}
	}
	return &Filter{n, AllOf(conds...)}
}

// Bounds returns the count, which is -1 for no limit, and the offset, if both are valid constants.
func (n *Limit) Bounds() (count, offset int64, ok bool) {
	count, countOK := constantBound(n.Count, -1)
	offset, offsetOK := constantBound(n.Offset, 0)
	return count, offset, countOK && offsetOK
}

func constantBound(e Expr, absent int64) (int64, bool) {
	if e == nil || IsConst(e, types.Null) {
		return absent, true
	}
	c, ok := e.(*Const)
	if !ok {
		return 0, false
	}
	return c.Value.Int(), c.Value.Int() >= 0
}

// NewLimit keeps the first count rows of n.
func NewLimit(n Node, count int64) *Limit {
	return &Limit{Input: n, Count: &Const{types.NewInt(count), types.Int8.Type()}}
}

// Sorted orders n by the keys, if there are any.
func Sorted(n Node, keys []SortKey) Node {
	if len(keys) == 0 {
		return n
	}
	return &Sort{n, keys}
}

// Empty returns a node with these columns and no rows.
func Empty(cols []*Column) Node { return &Values{Cols: cols} }

// IsEmpty reports whether n is an Empty.
func IsEmpty(n Node) bool {
	values, ok := n.(*Values)
	return ok && len(values.Rows) == 0
}

// Extend returns n with further computed columns.
func Extend(n Node, items ...Assignment) Node {
	if items = Keep(items, Assignment.Computes); len(items) == 0 {
		return n
	}
	return &Project{n, append(PassOn(n.Columns()), items...)}
}

// Passing returns the items and, if they lack them, those of cols that input has.
func Passing(items []Assignment, input Node, cols []*Column) []Assignment {
	missing := SetOf(input.Columns())
	for _, item := range items {
		delete(missing, item.Col)
	}
	items = items[:len(items):len(items)]
	for _, col := range cols {
		if missing[col] {
			delete(missing, col)
			items = append(items, Assignment{col, col})
		}
	}
	return items
}

// Renamed returns r's columns as others, by position.
func Renamed(r Relation, cols []*Column) Node {
	items := make([]Assignment, len(cols))
	for i, col := range cols {
		items[i] = Assignment{col, r.Cols[i]}
	}
	return &Project{r.Node, items}
}

// KeyExprs returns the expressions that the keys sort by.
func KeyExprs(keys []SortKey) []Expr { return Map(keys, func(k SortKey) Expr { return k.Expr }) }

// WithItem appends the item, unless its column is among the items already.
func WithItem(items []Assignment, item Assignment) []Assignment {
	if Definition(items, item.Col) != nil {
		return items
	}
	return append(items, item)
}
