package lake

import (
	"fmt"
	"slices"
	"strings"

	"fedproxy/spool/batch"
	"fedproxy/sql/emit"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// request is what a lake makes of a plan: a scan, and the conditions that it can use.
type request struct {
	scan *plan.Scan
	used []plan.Expr
	// mayMatch is nil if every row group is read.
	mayMatch zoneTest
	keys     []keyFilter
}

// keyFilter is one column of a dynamic filter. Unlike other conditions it is
// also applied row by row, because rows with equal values must fare alike.
type keyFilter struct {
	column *plan.Column
	values []types.Value
}

func analyze(n plan.Node) (request, plan.Verdict) {
	below := skipProjects(n)
	var conds []plan.Expr
	if filter, ok := below.(*plan.Filter); ok {
		below, conds = skipProjects(filter.Input), plan.Conjuncts(filter.Cond)
	}
	scan, ok := below.(*plan.Scan)
	if !ok {
		return request{}, plan.Verdict{Reason: "Parquet files can only be scanned"}
	}
	q := request{scan: scan}
	q.mayMatch = allOf(plan.Map(conds, q.use))
	_, filterOnTop := n.(*plan.Filter)
	switch {
	case len(plan.Keep(q.used, isDynamic)) == len(conds):
		return q, plan.Verdict{Fit: plan.Exact}
	case q.mayMatch == nil:
		return q, plan.Verdict{Reason: "Parquet statistics cannot test the condition"}
	case !filterOnTop:
		return q, plan.Verdict{Reason: skipsOnly}
	}
	return q, plan.Verdict{Fit: plan.Superset, Reason: skipsOnly}
}

const skipsOnly = "Parquet statistics only skip row groups"

func isDynamic(cond plan.Expr) bool {
	_, ok := cond.(*plan.InKeys)
	return ok
}

// skipProjects returns the first node that does more than pass columns on.
func skipProjects(n plan.Node) plan.Node {
	if project, ok := n.(*plan.Project); ok && !slices.ContainsFunc(project.Items, plan.Assignment.Computes) {
		return skipProjects(project.Input)
	}
	return n
}

// use returns the test for a conjunct, and notes it unless that is nil.
func (q *request) use(cond plan.Expr) zoneTest {
	test := pruner{q.scan}.test(cond)
	if in, ok := cond.(*plan.InKeys); ok {
		test = q.useKeys(in)
	}
	if test != nil {
		q.used = append(q.used, cond)
	}
	return test
}

func (q *request) useKeys(in *plan.InKeys) zoneTest {
	p := pruner{q.scan}
	var tests []zoneTest
	for i, arg := range in.Args {
		f := keyFilter{column: p.column(arg)}
		if f.column == nil || !hasBounds(f.column.Type) || f.column.Type.NeedsKey() || f.column.Type.IsNarrow() {
			continue
		}
		if in.Keys.Columns != nil {
			f.values = in.Keys.Columns[i]
		}
		q.keys, tests = append(q.keys, f), append(tests, p.among(arg, f.values))
	}
	return allOf(tests)
}

// matcher returns the test of a row of the filter's column.
func (f keyFilter) matcher() func(c *batch.Column, row int) bool {
	if f.column.Type.Layout().Width() == 0 {
		return memberOf(f.values, types.Value.Str)
	}
	return memberOf(f.values, types.Value.Int)
}

func memberOf[K comparable](values []types.Value, key func(types.Value) K) func(*batch.Column, int) bool {
	set := make(map[K]bool, len(values))
	for _, v := range values {
		set[key(v)] = true
	}
	return func(c *batch.Column, row int) bool { return !c.IsNull(row) && set[key(c.Value(row))] }
}

func (q *request) remoteName(c *plan.Column) string {
	return q.scan.Table.Columns[q.scan.Ordinals[slices.Index(q.scan.Cols, c)]].RemoteName
}

func (s *source) Judge(n plan.Node) plan.Verdict {
	_, verdict := analyze(n)
	return verdict
}

func (s *source) Describe(r plan.Relation) string {
	q, verdict := analyze(r.Node)
	if q.scan == nil {
		return verdict.Reason
	}
	text := fmt.Sprintf("read %s (%s)", q.scan.Table.RemoteName, strings.Join(plan.Map(r.Cols, q.remoteName), ", "))
	if len(q.used) > 0 {
		text += " where " + emit.Display(plan.AllOf(q.used...))
	}
	return text
}
