package federate

import (
	"bytes"
	"context"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"fedproxy/spool"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// maxDealers is about as many as one stream of rows keeps busy.
const maxDealers = 8

// division deals rows out to buffers, so that those with equal keys meet in one.
type division struct {
	parts []*divisionPart
	types []types.Type
	keys  []keyColumn
	// seed makes this division differ from an earlier one of the same rows.
	seed maphash.Seed
}

type divisionPart struct {
	mu sync.Mutex
	// pending has the rows that are not yet in the buffer.
	pending *batch.Builder
	buffer  *spool.Buffer
	// node reads the buffer once it has all its rows.
	node plan.Node
	// firstKey is nil until the part has a row, and mixed is set once one has another key.
	firstKey []byte
	mixed    bool
	// hasNullKey is set once the first column of a row's key is NULL.
	hasNullKey bool
	// always marks the one part of a division without keys, which counts even if it is empty.
	always bool
}

func (p *divisionPart) hasRows() bool { return p.buffer.Rows() > 0 }

// divideRows spools the columns of n that are read, in count parts.
func (l *localRun) divideRows(n plan.Node, read plan.ColumnSet, keys []plan.Expr, count int, seed maphash.Seed) ([]*divisionPart, error) {
	r, columns := withKeys(n, read, plan.Map(keys, func(key plan.Expr) plan.SortKey { return plan.SortKey{Expr: key} }))
	d, newPart := &division{parts: make([]*divisionPart, count), types: r.Types(), keys: columns, seed: seed}, l.newSeries(r)
	for i := range d.parts {
		d.parts[i] = &divisionPart{buffer: newPart(), pending: batch.NewBuilder(d.types)}
	}
	d.parts[d.partOf(nil)].always = len(keys) == 0
	err := l.dealAll(r, d)
	estimated := plan.NewEstimator(r.Node).Describe(r)
	for i := 0; i < count && err == nil; i++ {
		p := d.parts[i]
		if err = p.flush(l.ctx); err == nil {
			p.pending = nil
			p.node, err = l.register(r.Cols, estimated, p.buffer)
		}
	}
	return d.parts, err
}

// dealAll runs r, and hands each of its batches to one of several dealers.
func (l *localRun) dealAll(r plan.Relation, d *division) error {
	dealing, ctx := errgroup.WithContext(l.ctx)
	dealers := min(l.query.Threads(), maxDealers)
	batches := make(chan *batch.Batch, dealers)
	for range dealers {
		dealing.Go(func() error {
			return pgerr.Guard(func() error {
				dealer := dealer{division: d, first: make([]int32, len(d.parts)), keyBytes: []byte{}}
				for b := range batches {
					if err := dealer.deal(ctx, b); err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	dealing.Go(func() error {
		defer close(batches)
		return pgerr.Guard(func() error {
			return l.runInto(r, func(b *batch.Batch) error {
				select {
				case batches <- b:
					return nil
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			})
		})
	})
	return dealing.Wait()
}

func (d *division) partOf(key []byte) uint64 {
	part, _ := bits.Mul64(maphash.Bytes(d.seed, key), uint64(len(d.parts)))
	return part
}

// dealer is one goroutine's view of the batch that it deals.
type dealer struct {
	*division
	// The key of row i is keyBytes[ends[i]:ends[i+1]].
	keyBytes []byte
	ends     []int
	// first has each part's first row, and next each row's successor in its part.
	first, next []int32
	rows        []int32
}

const noRow = -1

func (d *dealer) key(row int32) []byte { return d.keyBytes[d.ends[row]:d.ends[row+1]] }

func (d *dealer) deal(ctx context.Context, b *batch.Batch) error {
	d.keyBytes, d.ends = d.keyBytes[:0], append(d.ends[:0], 0)
	for row := range b.Rows {
		d.keyBytes = appendKey(d.keyBytes, d.keys, b, row)
		d.ends = append(d.ends, len(d.keyBytes))
	}
	for i := range d.first {
		d.first[i] = noRow
	}
	d.next = slices.Grow(d.next[:0], b.Rows)[:b.Rows]
	for row := int32(b.Rows) - 1; row >= 0; row-- {
		part := d.partOf(d.key(row))
		d.next[row], d.first[part] = d.first[part], row
	}
	for i, row := range d.first {
		if row == noRow {
			continue
		}
		for d.rows = d.rows[:0]; row != noRow; row = d.next[row] {
			d.rows = append(d.rows, row)
		}
		if err := d.give(ctx, d.parts[i], b, d.rows); err != nil {
			return err
		}
	}
	return nil
}

func (d *dealer) give(ctx context.Context, p *divisionPart, b *batch.Batch, rows []int32) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.firstKey == nil {
		p.firstKey = slices.Clone(d.key(rows[0]))
	}
	p.mixed = p.mixed || slices.ContainsFunc(rows, func(row int32) bool { return !bytes.Equal(p.firstKey, d.key(row)) })
	if len(d.keys) > 0 && b.Columns[d.keys[0].place].Valid != nil {
		p.hasNullKey = p.hasNullKey || slices.ContainsFunc(rows, func(row int32) bool { return b.Columns[d.keys[0].place].IsNull(int(row)) })
	}
	p.pending.AppendPicked(b, rows)
	size := p.pending.Bytes()
	if size < sliceBytes {
		return nil
	}
	err := p.flush(ctx)
	// Or else every part could come to keep the room of the longest values.
	if size > 2*sliceBytes {
		p.pending = batch.NewBuilder(d.types)
	}
	return err
}

func (p *divisionPart) flush(ctx context.Context) error {
	if p.pending.Rows() == 0 {
		return nil
	}
	return p.buffer.AppendCopy(ctx, p.pending.Lend())
}
