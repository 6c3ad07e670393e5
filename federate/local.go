package federate

import (
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// ordered returns a local plan with its joins in the best order for the fragments' actual sizes.
// The engine keeps that order: without numbers of distinct values it would choose far worse.
func (x *execution) ordered(r plan.Relation) plan.Relation {
	if len(plan.Find[*plan.Join](r.Node)) < 2 {
		return r
	}
	return r.Over(x.newCutter(r).cut().node)
}

// open runs a plan that reads only fragments. Plain reads and rows of
// constants go without the engine, whose fixed cost would dwarf them.
func (x *execution) open(r plan.Relation) (batch.Stream, error) {
	if fetched, ok := r.Node.(*plan.Fetched); ok {
		return picked(x.fragments[fetched.Fragment].buffer.Open(x.ctx), fetched, r.Cols), nil
	}
	if plan.IsEmpty(r.Node) {
		return batch.Of(), nil
	}
	if project, ok := r.Node.(*plan.Project); ok && isOneRow(project.Input) && len(plan.Subqueries(project)) == 0 {
		return x.evaluateRow(project.Items, r)
	}
	r, err := x.inStages(r)
	if err != nil {
		return nil, err
	}
	return x.runLocally(r)
}

func isOneRow(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 1 && len(values.Cols) == 0
}

func (x *execution) evaluateRow(items []plan.Assignment, r plan.Relation) (batch.Stream, error) {
	rows, err := plan.EvaluateRows([][]plan.Expr{plan.Map(items, func(item plan.Assignment) plan.Expr { return item.Expr })}, x.options.Env)
	if err != nil {
		return nil, err
	}
	values := make(map[*plan.Column]types.Value, len(items))
	for i, item := range items {
		values[item.Col] = rows[0][i]
	}
	row := plan.Map(r.Cols, func(col *plan.Column) types.Value { return values[col] })
	return batch.FromValues(r.Types(), [][]types.Value{row}), nil
}

// pickedStream gives the columns at some places of another stream.
type pickedStream struct {
	batch.Stream
	places []int
}

func picked(rows batch.Stream, of *plan.Fetched, cols []*plan.Column) pickedStream {
	return pickedStream{rows, placesIn(of.Cols, cols)}
}

func placesIn(all, cols []*plan.Column) []int {
	return plan.Map(cols, func(col *plan.Column) int { return slices.Index(all, col) })
}

func pickColumns(b *batch.Batch, places []int) *batch.Batch {
	return &batch.Batch{Rows: b.Rows, Columns: plan.Pick(b.Columns, places)}
}

func (s pickedStream) Next() (*batch.Batch, error) {
	all, err := s.Stream.Next()
	if err != nil {
		return nil, err
	}
	return pickColumns(all, s.places), nil
}

// collect returns all rows of a local plan.
func (x *execution) collect(r plan.Relation) ([][]types.Value, error) {
	stream, err := x.open(x.ordered(r))
	if err != nil {
		return nil, err
	}
	return batch.Collect(stream)
}

// materialize runs a local plan into a fragment of its own.
func (x *execution) materialize(title string, r plan.Relation) (*plan.Fetched, error) {
	r = x.ordered(r)
	return x.spool(title, r, func() (batch.Stream, error) { return x.open(r) })
}

// spool makes a fragment of r, whose rows open gives.
func (x *execution) spool(title string, r plan.Relation, open func() (batch.Stream, error)) (*plan.Fetched, error) {
	f := &fragment{relation: r, title: title, arrived: true}
	fetched := x.add(f, plan.NewEstimator(r.Node))
	if x.rehearsal {
		return fetched, nil
	}
	f.buffer = x.executor.Spool.NewBuffer(r.Types())
	err := f.fill(x.ctx, open, func() {})
	f.arrive(float64(f.buffer.Rows()))
	return fetched, err
}
