package federate

import (
	"maps"
	"slices"

	"fedproxy/sql/plan"
)

// donor is a local plan over fetched rows that bounds the rows at some place of
// a larger plan: for each row there that matters, the donor has one with the
// same values in its own columns, and in which every tie holds.
type donor struct {
	rows plan.Node
	own  plan.ColumnSet
	ties []tie
}

// tie equates an expression of the larger plan with a value over the donor's rows.
type tie struct{ target, value plan.Expr }

// withoutWidening lets a tie on a column serve every comparison of that column.
func withoutWidening(e plan.Expr) plan.Expr {
	if col := plan.PlainColumn(e); col != nil {
		return col
	}
	return e
}

// valueOf returns what e is for the donor's rows, or nil if it does not know.
func (d donor) valueOf(e plan.Expr) plan.Expr {
	if refs := plan.References(e); len(refs) > 0 && d.own.HasAll(refs) {
		return withoutWidening(e)
	}
	for _, t := range d.ties {
		if plan.Equal(t.target, withoutWidening(e)) {
			return t.value
		}
	}
	return nil
}

func (d donor) tied(target, value plan.Expr) donor {
	d.ties = append(d.ties[:len(d.ties):len(d.ties)], tie{withoutWidening(target), value})
	return d
}

func equalities(conds []plan.Expr) []*plan.Compare {
	var all []*plan.Compare
	for _, cond := range conds {
		if eq, ok := cond.(*plan.Compare); ok && eq.Op == plan.Eq && plan.IsCopyable(eq) {
			all = append(all, eq)
		}
	}
	return all
}

// extended follows equalities from what the donor knows to what it does not.
func (d donor) extended(all []*plan.Compare) donor {
	for grew := true; grew; {
		grew = false
		for _, eq := range all {
			left, right := d.valueOf(eq.Left), d.valueOf(eq.Right)
			if left != nil && right == nil {
				d, grew = d.tied(eq.Right, left), true
			} else if left == nil && right != nil {
				d, grew = d.tied(eq.Left, right), true
			}
		}
	}
	return d
}

// filtered applies the conjuncts that read only the donor's own columns.
func (d donor) filtered(conds []plan.Expr) donor {
	d.rows = plan.Where(d.rows, plan.Keep(conds, d.decides)...)
	return d
}

func (d donor) decides(cond plan.Expr) bool {
	refs := plan.References(cond)
	return len(refs) > 0 && d.own.HasAll(refs) && isStatic(cond) && plan.IsCopyable(cond)
}

// projected carries the donor through the items of a projection or a grouping.
func (d donor) projected(items []plan.Assignment) donor {
	for _, item := range items {
		if !item.Computes() || !plan.IsCopyable(item.Expr) {
			continue
		}
		if value := d.valueOf(item.Expr); value != nil {
			d = d.tied(item.Col, value)
		}
	}
	return d
}

// joined returns the two donors as one, if some conjunct links them.
func (d donor) joined(other donor, conds []plan.Expr) (donor, bool) {
	both := donor{own: maps.Clone(d.own), ties: slices.Concat(d.ties, other.ties)}
	maps.Copy(both.own, other.own)
	on := plan.Keep(conds, func(e plan.Expr) bool { return both.decides(e) && !d.decides(e) && !other.decides(e) })
	for _, eq := range equalities(conds) {
		for _, sides := range [][2]plan.Expr{{eq.Left, eq.Right}, {eq.Right, eq.Left}} {
			left, right := d.valueOf(sides[0]), other.valueOf(sides[1])
			if left == nil || right == nil || both.decides(eq) {
				continue
			}
			if family := plan.Family(left.ResultType()); family == plan.Family(right.ResultType()) {
				on = append(on, &plan.Compare{Op: plan.Eq, Left: plan.Widened(left, family), Right: plan.Widened(right, family)})
			}
		}
	}
	both.rows = &plan.Join{Left: d.rows, Right: other.rows, On: plan.AllOf(on...)}
	return both, len(on) > 0
}

// retargeted returns the donor for a place where targets read as translate says; nil drops one.
func (d donor) retargeted(translate func(plan.Expr) plan.Expr) donor {
	moved := donor{rows: d.rows, own: plan.ColumnSet{}}
	for _, t := range d.ties {
		if target := translate(t.target); target != nil {
			moved = moved.tied(target, t.value)
		}
	}
	for col := range d.own {
		if translate(col) == plan.Expr(col) {
			moved.own.Add(col)
		}
	}
	return moved
}

func (d donor) isSpent() bool { return len(d.ties) == 0 && len(d.own) == 0 }
