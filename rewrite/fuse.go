package rewrite

import (
	"maps"
	"slices"

	"fedproxy/sql/plan"
)

// fusion is one plan that can stand for two. The first is node filtered by
// onlyA, under its own columns; the second is node filtered by onlyB, under renamed ones.
type fusion struct {
	node         plan.Node
	renamed      plan.Substitution
	onlyA, onlyB []plan.Expr
}

func (f fusion) isExact() bool { return len(f.onlyA) == 0 && len(f.onlyB) == 0 }

// safe reports whether the expressions may see the other plan's rows too.
func (f fusion) safe(exprs ...plan.Expr) bool {
	return plan.All(exprs, plan.IsCopyable) && (f.isExact() || !slices.ContainsFunc(exprs, plan.CanFail))
}

// fuse merges two plans that read the same tables in the same way. Neither may be volatile or correlated.
func fuse(a, b plan.Node) (fusion, bool) {
	switch {
	case plan.IsNode[*plan.Project](a) || plan.IsNode[*plan.Project](b):
		return fuseProjections(asProjection(a), asProjection(b))
	case isSelection(a) || isSelection(b):
		return fuseSelections(a, b)
	}
	switch a := a.(type) {
	case *plan.Scan:
		return fuseAlike(a, b, fuseScans)
	case *plan.Aggregate:
		return fuseAlike(a, b, fuseAggregates)
	case *plan.Join:
		return fuseAlike(a, b, fuseOuterJoins)
	case *plan.SetOp:
		return fuseAlike(a, b, fuseUnions)
	}
	return fusion{}, false
}

func fuseAlike[T plan.Node](a T, b plan.Node, f func(a, b T) (fusion, bool)) (fusion, bool) {
	if typed, ok := b.(T); ok {
		return f(a, typed)
	}
	return fusion{}, false
}

func fuseScans(a, b *plan.Scan) (fusion, bool) {
	both := &plan.Scan{Table: a.Table, Cols: slices.Clone(a.Cols), Ordinals: slices.Clone(a.Ordinals)}
	f := fusion{node: both, renamed: plan.Substitution{}}
	for i, col := range b.Cols {
		if same := a.ColumnAt(b.Ordinals[i]); same != nil {
			f.renamed[col] = same
		} else {
			both.Cols, both.Ordinals = append(both.Cols, col), append(both.Ordinals, b.Ordinals[i])
		}
	}
	return f, a.Table.OID == b.Table.OID && a.Table.Source == b.Table.Source && slices.Equal(a.Table.Columns, b.Table.Columns)
}

func asProjection(n plan.Node) *plan.Project {
	if project, ok := n.(*plan.Project); ok {
		return project
	}
	return &plan.Project{Input: n, Items: plan.PassOn(n.Columns())}
}

func fuseProjections(a, b *plan.Project) (fusion, bool) {
	f, ok := fuse(a.Input, b.Input)
	if !ok || !f.safe(slices.Concat(plan.Exprs(a), plan.Exprs(b))...) {
		return f, false
	}
	items := slices.Clone(a.Items)
	for _, item := range b.Items {
		items = f.adopt(items, item)
	}
	f.node = &plan.Project{Input: f.node, Items: plan.Passing(items, f.node, plan.References(slices.Concat(f.onlyA, f.onlyB)...))}
	return f, true
}

// adopt adds an item of the second plan, unless one that computes the same is there.
func (f fusion) adopt(items []plan.Assignment, item plan.Assignment) []plan.Assignment {
	e := f.renamed.Apply(item.Expr)
	if i := slices.IndexFunc(items, func(other plan.Assignment) bool { return plan.Equal(other.Expr, e) }); i >= 0 {
		f.renamed[item.Col] = items[i].Col
		return items
	}
	if !item.Computes() {
		return append(items, plan.Assign("", e))
	}
	return append(items, plan.Assignment{Col: item.Col, Expr: e})
}

func fuseAggregates(a, b *plan.Aggregate) (fusion, bool) {
	f, ok := fuse(a.Input, b.Input)
	groups := func(n *plan.Aggregate) []plan.Expr { return plan.Exprs(&plan.Project{Items: n.Groups}) }
	if !ok || a.Sets != nil || b.Sets != nil || !sameSet(groups(a), plan.Map(groups(b), f.renamed.Apply), plan.Equal) ||
		!f.safe(groups(a)...) || !plan.All(slices.Concat(plan.Exprs(a), plan.Exprs(b)), plan.IsCopyable) {
		return f, false
	}
	// A group's key could otherwise come from a row that only the other plan has: 2.50 for 2.5.
	if !f.isExact() && !plan.All(plan.Assigned(a.Groups), plan.EqualMeansSame) {
		return f, false
	}
	both := &plan.Aggregate{Input: f.node, Groups: a.Groups}
	var maskA, maskB []plan.Expr
	f.onlyA, maskA = overGroups(a.Groups, f.onlyA)
	f.onlyB, maskB = overGroups(a.Groups, f.onlyB)
	for _, call := range a.Calls {
		both.Calls = append(both.Calls, masked(call, maskA))
	}
	for _, call := range b.Calls {
		f.renamed[call.Col] = withCall(both, masked(call.MapExprs(f.renamed.Apply), maskB))
	}
	for _, group := range b.Groups {
		f.adopt(both.Groups, group)
	}
	f.onlyA, f.onlyB = append(f.onlyA, hasRows(both, maskA)...), append(f.onlyB, hasRows(both, maskB)...)
	f.node = both
	return f, true
}

// overGroups splits conditions on an aggregate's input into those that can be
// checked on its groups instead, as they read there, and the others.
func overGroups(groups []plan.Assignment, conds []plan.Expr) (above, below []plan.Expr) {
	outputs, inputs := plan.Substitution{}, plan.ColumnSet{}
	for _, group := range groups {
		if col, ok := group.Expr.(*plan.Column); ok {
			outputs[col], inputs[col] = group.Col, true
		}
	}
	above, below = plan.Partition(conds, func(e plan.Expr) bool { return len(groups) > 0 && inputs.HasAll(plan.References(e)) })
	return plan.Map(above, outputs.Apply), below
}

func masked(call plan.AggregateCall, mask []plan.Expr) plan.AggregateCall {
	if len(mask) > 0 && call.Filter != nil {
		own := plan.Conjuncts(call.Filter)
		mask = append(plan.Keep(mask, func(e plan.Expr) bool { return !implies(own, e) }), own...)
	}
	if len(mask) > 0 {
		call.Filter = plan.AllOf(mask...)
	}
	return call
}

// hasRows returns the condition that a group has rows within the mask. A grand total always has its row.
func hasRows(n *plan.Aggregate, mask []plan.Expr) []plan.Expr {
	if len(mask) == 0 || len(n.Groups) == 0 {
		return nil
	}
	count, col := countOf(0)
	rows := withCall(n, plan.AggregateCall{Col: col, Func: count, Filter: plan.AllOf(mask...)})
	return []plan.Expr{&plan.Compare{Op: plan.Gt, Left: rows, Right: bigint(0)}}
}

// fuseOuterJoins needs the right sides to be the same, since their rows decide which left rows are padded or kept.
func fuseOuterJoins(a, b *plan.Join) (fusion, bool) {
	if a.Kind != b.Kind || a.Lateral || b.Lateral {
		return fusion{}, false
	}
	f, ok := fuse(a.Left, b.Left)
	right, rightOK := fuse(a.Right, b.Right)
	if !ok || !rightOK || !right.isExact() || a.Kind == plan.FullJoin && !f.isExact() || !f.safe(a.On) {
		return f, false
	}
	maps.Copy(f.renamed, right.renamed)
	f.node = a.WithInputs([]plan.Node{f.node, right.node})
	return f, sameSet(plan.Conjuncts(a.On), plan.Conjuncts(f.renamed.Apply(b.On)), sameCondition)
}

// fuseUnions marks each row with whether either plan has it, as the branches' filters differ from one another.
func fuseUnions(a, b *plan.SetOp) (fusion, bool) {
	if a.Kind != plan.UnionAll || b.Kind != plan.UnionAll || len(a.Branches) != len(b.Branches) {
		return fusion{}, false
	}
	inA, inB := &plan.Column{Name: "in_first", Type: plan.True.Type}, &plan.Column{Name: "in_second", Type: plan.True.Type}
	both := &plan.SetOp{Kind: plan.UnionAll, Cols: slices.Concat(a.Cols, b.Cols, []*plan.Column{inA, inB})}
	fused := fusion{node: both, renamed: plan.Substitution{}}
	for i, branch := range a.Branches {
		f, ok := fuse(branch.Node, b.Branches[i].Node)
		if !ok {
			return f, false
		}
		if len(f.onlyA) > 0 {
			fused.onlyA = []plan.Expr{inA}
		}
		if len(f.onlyB) > 0 {
			fused.onlyB = []plan.Expr{inB}
		}
		marks := []plan.Assignment{plan.Assign(inA.Name, plan.AllOf(f.onlyA...)), plan.Assign(inB.Name, plan.AllOf(f.onlyB...))}
		cols := slices.Concat(branch.Cols, plan.Map(b.Branches[i].Cols, f.column), plan.Assigned(marks))
		both.Branches = append(both.Branches, plan.Relation{Node: plan.Extend(f.node, marks...), Cols: cols})
	}
	for j, col := range b.Cols {
		for i, twin := range a.Cols {
			if col.Type == twin.Type && plan.All(both.Branches, func(r plan.Relation) bool { return r.Cols[i] == r.Cols[len(a.Cols)+j] }) {
				fused.renamed[col] = twin
			}
		}
	}
	return fused, true
}

// column returns the column of the fusion that stands for one of the second plan's.
func (f fusion) column(col *plan.Column) *plan.Column {
	if renamed, ok := f.renamed[col].(*plan.Column); ok {
		return renamed
	}
	return col
}

func sameSet(a, b []plan.Expr, same func(a, b plan.Expr) bool) bool {
	return len(without(a, b, same)) == 0 && len(without(b, a, same)) == 0
}

func without(all, some []plan.Expr, same func(a, b plan.Expr) bool) []plan.Expr {
	return plan.Keep(all, func(e plan.Expr) bool {
		return !slices.ContainsFunc(some, func(other plan.Expr) bool { return same(e, other) })
	})
}

func sameCondition(a, b plan.Expr) bool {
	if c, ok := a.(*plan.Compare); ok && plan.Equal(&plan.Compare{Op: c.Op.Flipped(), Left: c.Right, Right: c.Left}, b) {
		return true
	}
	return plan.Equal(a, b)
}
