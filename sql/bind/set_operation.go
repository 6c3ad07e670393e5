package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

func setOperationName(stmt *pg.SelectStmt) string {
	return strings.TrimPrefix(stmt.Op.String(), "SETOP_")
}

func setKind(stmt *pg.SelectStmt) plan.SetKind {
	switch {
	case stmt.Op == pg.SetOperation_SETOP_UNION:
		return plan.UnionAll
	case stmt.Op == pg.SetOperation_SETOP_INTERSECT && stmt.All:
		return plan.IntersectAll
	case stmt.Op == pg.SetOperation_SETOP_INTERSECT:
		return plan.Intersect
	case stmt.All:
		return plan.ExceptAll
	}
	return plan.Except
}

// setOperation binds UNION, INTERSECT or EXCEPT, which may define the recursive CTE self.
func (b *binder) setOperation(stmt *pg.SelectStmt, self *cte) (*selection, error) {
	kind := setKind(stmt)
	left, err := b.branch(stmt, stmt.Larg, kind == plan.IntersectAll || kind == plan.ExceptAll)
	if err != nil {
		return nil, err
	}
	if self != nil {
		if err := b.startStep(self, left); err != nil {
			return nil, err
		}
	}
	right, err := b.branch(stmt, stmt.Rarg, kind != plan.UnionAll && kind != plan.Intersect)
	if err != nil {
		return nil, err
	}
	if self != nil && self.stepReads > 0 {
		return b.recursiveUnion(stmt, self, left, right)
	}
	s, err := b.combine(stmt, left, right)
	if err != nil {
		return nil, err
	}
	if err := b.sortResult(s, stmt, ""); err != nil {
		return nil, err
	}
	if s.visible < len(s.targets) {
		return nil, b.errorAt(start(s.targets[s.visible].node), pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.")
	}
	s.planTail()
	return s, nil
}

func (b *binder) branch(parent, stmt *pg.SelectStmt, barsRecursion bool) (*selection, error) {
	if barsRecursion {
		defer b.barRecursion(setOperationName(parent))()
	}
	return b.query(stmt, nil)
}

// sortResult binds the ORDER BY and LIMIT of a query that has no FROM of its own.
func (b *binder) sortResult(s *selection, stmt *pg.SelectStmt, name string) error {
	b.level.visible = []entry{{item: &item{name: name, columns: s.columns()}, byName: name != "", byColumn: true}}
	if err := b.orderBy(s, stmt.SortClause); err != nil {
		return err
	}
	b.level.visible = nil
	return b.limit(s, stmt)
}

// matchBranches casts the outputs of two branches to common types, and returns columns of those types.
func (b *binder) matchBranches(stmt *pg.SelectStmt, left, right *selection) ([]*plan.Column, error) {
	name := setOperationName(stmt)
	if left.visible != right.visible {
		at := nowhere
		if right.visible > 0 {
			at = start(right.targets[0].node)
		}
		return nil, b.errorAt(at, pgerr.SyntaxError, "each %s query must have the same number of columns", name)
	}
	cols := make([]*plan.Column, left.visible)
	for i := range cols {
		l, r := left.targets[i], right.targets[i]
		both, typ, err := b.unify(name, []operand{l.operand(), r.operand()})
		if err != nil {
			return nil, err
		}
		if !stmt.All || stmt.Op != pg.SetOperation_SETOP_UNION {
			if err := b.requireEquality(typ, l.node); err != nil {
				return nil, err
			}
		}
		l.expr, r.expr = both[0], both[1]
		cols[i] = &plan.Column{Name: l.name, Type: typ}
		b.describeRecord(cols[i], sharedFields(l.fields, r.fields))
	}
	left.project(left.outputs(), nil)
	right.project(right.outputs(), nil)
	return cols, nil
}

func (b *binder) combine(stmt *pg.SelectStmt, left, right *selection) (*selection, error) {
	uncast := left.node
	cols, err := b.matchBranches(stmt, left, right)
	if err != nil {
		return nil, err
	}
	op := &plan.SetOp{Kind: setKind(stmt), Cols: cols, Branches: []plan.Relation{left.relation()}}
	s := b.selectAll(op, columnsOf(cols))
	for i, t := range s.targets {
		t.node = left.targets[i].node
	}
	if op.Kind == plan.UnionAll {
		s.union = op
		// A chain becomes one node, unless a UNION ALL follows a UNION.
		if left.union != nil && left.node == uncast && (!stmt.All || left.node == plan.Node(left.union)) {
			op.Branches = left.union.Branches
		}
		if !stmt.All {
			s.node = distinctRows(op)
		}
	}
	op.Branches = append(op.Branches, right.relation())
	return s, nil
}

func distinctRows(n plan.Node) plan.Node {
	if len(n.Columns()) == 0 {
		return &plan.Limit{Input: n, Count: integer(1, bigint)}
	}
	return &plan.Aggregate{Input: n, Groups: plan.PassOn(n.Columns())}
}
