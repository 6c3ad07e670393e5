package federate

import (
	"cmp"
	"context"
	"slices"

	"fedproxy/engine/window"
	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// walksPartition reports whether onePartition takes n, if its rows have one value of its divisionKeys.
func walksPartition(n *plan.Window) bool {
	return plan.All(n.Calls, func(c plan.WindowCall) bool { return window.Supports(c) && plan.All(c.Partition, plan.IsCopyable) })
}

// onePartition spools n's input in order. The producer computes the calls in Go, as it reads along.
func (l *localRun) onePartition(n *plan.Window, cols []*plan.Column) (_ producer, err error) {
	if chain := window.Split(n); len(chain.Calls) < len(n.Calls) {
		rows, err := l.spoolPlan(plan.Relation{Node: chain, Cols: cols})
		return func(l *localRun, out sink) error { return l.runInto(plan.Relation{Node: rows, Cols: cols}, out) }, err
	}
	env := *l.options.Env
	env.Ctx = l.ctx
	program := window.Compile(n.Calls, &env)
	items := plan.Map(program.Operands, func(e plan.Expr) plan.Assignment { return plan.Assign("operand", e) })
	input, keys := plan.Extend(n.Input, items...), slices.Clone(n.Calls[0].OrderBy)
	for i := range keys {
		keys[i].Expr = items[i].Col
	}
	// Several readers go over the operands, and one over the columns that are passed on.
	passed := plan.Relation{Cols: plan.SetOf(n.Input.Columns()).Keep(cols)}
	operands := plan.Relation{Cols: plan.Assigned(items)}
	all := plan.EachOnce(slices.Concat(passed.Cols, operands.Cols))
	if len(keys) > 0 {
		if input, err = l.sortInRuns(&plan.Sort{Input: input, Keys: keys}, all); err != nil {
			return nil, err
		}
	}
	walk := &partitionWalk{program: program, passed: l.newBuffer(passed), operands: l.newBuffer(operands)}
	passedPlaces, operandPlaces := placesIn(all, passed.Cols), placesIn(all, operands.Cols)
	err = l.runInto(plan.Relation{Node: input, Cols: all}, func(b *batch.Batch) error {
		if err := walk.passed.Append(l.ctx, pickColumns(b, passedPlaces)); err != nil {
			return err
		}
		return walk.operands.Append(l.ctx, pickColumns(b, operandPlaces))
	})
	walk.passed.Finish(err)
	walk.operands.Finish(err)
	results := plan.Relation{Cols: plan.Map(n.Calls, func(c plan.WindowCall) *plan.Column { return c.Col })}
	places := placesIn(slices.Concat(passed.Cols, results.Cols), cols)
	return func(l *localRun, out sink) error {
		return walk.run(l.ctx, results.Types(), func(b *batch.Batch) error { return out(pickColumns(b, places)) })
	}, err
}

// partitionWalk is a sorted partition in the spool.
type partitionWalk struct {
	program          *window.Program
	passed, operands *spool.Buffer
}

// run gives out the passed columns, each batch followed by the calls' results.
func (w *partitionWalk) run(ctx context.Context, results []types.Type, out sink) error {
	var failure error
	partition := w.program.Start(int(w.passed.Rows()), func() window.Reader {
		seeker, values := w.operands.NewSeeker(), make([]types.Value, len(w.program.Operands))
		return func(row int) []types.Value {
			if failure == nil {
				var b *batch.Batch
				if b, row, failure = seeker.Row(ctx, int64(row)); failure == nil {
					b.ReadRow(row, values)
					return values
				}
			}
			clear(values)
			return values
		}
	})
	builder, values := batch.NewBuilder(results), make([]types.Value, len(results))
	return batch.Each(w.passed.Open(ctx), func(b *batch.Batch) error {
		for row := range b.Rows {
			err := partition.Next(values)
			if err = cmp.Or(failure, err); err == nil {
				err = builder.AppendRow(values)
			}
			// Long results cut the batch short.
			if err == nil && (row == b.Rows-1 || builder.Bytes() > batch.MaxBytes) {
				computed := builder.Flush()
				computed.Columns = slices.Concat(rowsOf(b, row+1-computed.Rows, row+1).Columns, computed.Columns)
				err = out(computed)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
