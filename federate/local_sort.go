package federate

import (
	"bytes"
	"container/heap"
	"context"
	"errors"
	"io"
	"slices"

	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// sortInRuns has the engine sort one stretch of the input at a time, and returns a node that merges these runs as it is read.
func (l *localRun) sortInRuns(n *plan.Sort, cols []*plan.Column) (*plan.Fetched, error) {
	input, keys := withKeys(n.Input, plan.SetOf(cols), n.Keys)
	order := plan.Map(keys, func(key keyColumn) plan.SortKey {
		return plan.SortKey{Expr: input.Cols[key.place], Desc: key.desc, NullsFirst: key.nullsFirst}
	})
	var runs []*spool.Buffer
	var rows int64
	newRun := l.newSeries(input)
	addRun := func(produce func(sink) error) error {
		run := newRun()
		runs = append(runs, run)
		err := produce(inSlices(l.appendTo(run)))
		run.Finish(err)
		return err
	}
	err := l.eachStretch(input, keys, func(stretch plan.Node) error {
		return addRun(func(out sink) error { return l.inLargestGrant(input.Over(plan.Sorted(stretch, order)), out) })
	})
	for err == nil && len(runs) > l.fanOut() {
		first := runs[:min(l.fanOut(), len(runs)-l.fanOut()+1)]
		runs = runs[len(first):]
		err = addRun(func(out sink) error { return batch.Each(newMerge(l.ctx, first, keys), out) })
		for _, run := range first {
			err = errors.Join(err, run.Close())
		}
	}
	in := localInput{ordered: true, open: func(ctx context.Context) batch.Stream { return newMerge(ctx, runs, keys) }}
	for _, run := range runs {
		rows, in.bytes = rows+run.Rows(), in.bytes+run.Bytes()
	}
	return l.addInput(input.Cols, withRows(plan.NewEstimator(input.Node).Describe(input), rows), in), err
}

// merge is the rows of sorted runs, in order. It is a heap of the runs that have rows left.
type merge struct {
	keys    []keyColumn
	runs    []*runCursor
	started bool
	refs    []rowRef
}

// runCursor is a run's next row.
type runCursor struct {
	rows batch.Stream
	rowRef
	key []byte
}

func newMerge(ctx context.Context, runs []*spool.Buffer, keys []keyColumn) *merge {
	cursors := plan.Map(runs, func(run *spool.Buffer) *runCursor { return &runCursor{rows: run.Open(ctx)} })
	return &merge{keys: keys, runs: cursors}
}

// advance moves c to its next row, and reports whether there is one.
func (m *merge) advance(c *runCursor) (bool, error) {
	if c.row++; c.batch == nil || c.row == c.batch.Rows {
		next, err := c.rows.Next()
		if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
			return false, c.rows.Close()
		}
		if err != nil {
			return false, err
		}
		c.rowRef = rowRef{next, 0}
	}
	c.key = appendKey(c.key[:0], m.keys, c.batch, c.row)
	return true, nil
}

func (m *merge) start() error {
	m.started = true
	for i, c := range slices.Backward(m.runs) {
		if more, err := m.advance(c); err != nil {
			return err
		} else if !more {
			m.runs = slices.Delete(m.runs, i, i+1)
		}
	}
	heap.Init(m)
	return nil
}

func (m *merge) Next() (*batch.Batch, error) {
	if !m.started {
		if err := m.start(); err != nil {
			return nil, err
		}
	}
	if len(m.runs) == 0 {
		return nil, io.EOF
	}
	m.refs = m.refs[:0]
	for size := 0; len(m.runs) > 0 && len(m.refs) < batch.MaxRows && size < batch.MaxBytes; {
		least := m.runs[0]
		m.refs = append(m.refs, least.rowRef)
		size += int(least.batch.Bytes()) / least.batch.Rows
		switch more, err := m.advance(least); {
		case err != nil:
			return nil, err
		case more:
			heap.Fix(m, 0)
		default:
			heap.Pop(m)
		}
	}
	return gather(m.refs), nil
}

func (m *merge) Close() (err error) {
	for _, c := range m.runs {
		err = errors.Join(err, c.rows.Close())
	}
	return err
}

func (m *merge) Len() int           { return len(m.runs) }
func (m *merge) Less(i, j int) bool { return bytes.Compare(m.runs[i].key, m.runs[j].key) < 0 }
func (m *merge) Swap(i, j int)      { m.runs[i], m.runs[j] = m.runs[j], m.runs[i] }
func (m *merge) Push(c any)         { m.runs = append(m.runs, c.(*runCursor)) }

func (m *merge) Pop() any {
	last := m.runs[len(m.runs)-1]
	m.runs = m.runs[:len(m.runs)-1]
	return last
}
