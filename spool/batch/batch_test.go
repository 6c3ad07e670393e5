package batch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fedproxy/spool/batch"
	"fedproxy/spool/batch/batchtest"
	"fedproxy/sql/types"
)

func TestValuesSurviveEveryLayout(t *testing.T) {
	for _, n := range []int{0, 1, 9, 128, 129, 20000} {
		want := batchtest.Rows(n)
		got, err := batch.Collect(batch.FromValues(batchtest.Types(), want))
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%d rows came back changed (error %v)", n, err)
		}
	}
}

func TestBatchesAreBounded(t *testing.T) {
	for _, width := range []int{0, 10, 100_000} {
		rows := slices.Repeat([][]types.Value{{types.NewStr(strings.Repeat("x", width))}}, min(50_000, 10_000_000/(width+1)))
		err := batch.Each(batch.FromValues([]types.Type{types.Text.Type()}, rows), func(b *batch.Batch) error {
			if b.Rows > batch.MaxRows || b.Bytes() > 2*batch.MaxBytes {
				t.Errorf("values of %d bytes: a batch has %d rows and %d bytes", width, b.Rows, b.Bytes())
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestOneRowIsSmall(t *testing.T) {
	b, err := batch.FromValues(batchtest.Types(), batchtest.Rows(1)).Next()
	if err != nil || b.Bytes() > 1024 {
		t.Errorf("one row takes %d bytes (error %v)", b.Bytes(), err)
	}
}

func TestNumericThatDoesNotFitNeedsWide(t *testing.T) {
	huge := types.NewScaled(types.Int128{Hi: 1}, 2)
	_, err := batch.Collect(batch.FromValues(batchtest.Types()[:1], [][]types.Value{{huge}}))
	if !errors.Is(err, types.ErrNeedsWide) {
		t.Errorf("got %v", err)
	}
}

func TestAppendsDoNotAllocatePerValue(t *testing.T) {
	b := batch.NewBuilder([]types.Type{types.Int8.Type(), types.Text.Type()})
	allocations := testing.AllocsPerRun(20, func() {
		for !b.Full() {
			b.Columns[0].AppendInt64(1)
			b.Columns[1].AppendString("some text")
			b.EndRow()
		}
		b.Flush()
	})
	if allocations > 10 {
		t.Errorf("%v allocations a batch", allocations)
	}
}
