package spool

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/errgroup"

	"fedproxy/spool/batch"
	"fedproxy/spool/batch/batchtest"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func TestReadersRunWhileTheBufferFills(t *testing.T) {
	for name, limit := range map[string]int64{"memory": 1 << 30, "both": 8 << 20, "disk": 0} {
		t.Run(name, func(t *testing.T) {
			s, budget := newSpool(t, limit)
			b := s.NewBuffer(batchtest.Types())
			defer b.Close()
			var group errgroup.Group
			for range 3 {
				group.Go(func() error { return readsSample(b.Open(t.Context())) })
			}
			if err := errors.Join(fill(t.Context(), b), group.Wait(), readsSample(b.Open(t.Context()))); err != nil {
				t.Fatal(err)
			}
			if b.Rows() != int64(len(sample)) || budget.Used() > max(limit, smallBytes) || (s.Totals().Disk == 0) != (name == "memory") {
				t.Errorf("%d rows, %d bytes in memory, totals %+v", b.Rows(), budget.Used(), s.Totals())
			}
		})
	}
}

func TestPipeHoldsItsWriterBackUntilUnbound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newSpool(t, 1<<20)
		pipe := s.NewPipe(batchtest.Types())
		done := make(chan error, 1)
		go func() { done <- fill(t.Context(), pipe) }()
		synctest.Wait()
		if len(done) > 0 || s.Totals().DiskWritten > 0 {
			t.Error("the writer was not held back")
		}
		pipe.Unbound()
		if err := errors.Join(<-done, readsSample(pipe.Open(t.Context()))); err != nil {
			t.Error(err)
		}
	})
}

func TestPipeStreamsWithoutDisk(t *testing.T) {
	s, _ := newSpool(t, 0)
	s.disk.create = func(string) (*os.File, error) { return nil, errors.New("the pipe went to disk") }
	pipe := s.NewPipe(batchtest.Types())
	var group errgroup.Group
	group.Go(func() error { return fill(t.Context(), pipe) })
	if err := errors.Join(readsSample(pipe.Open(t.Context())), group.Wait()); err != nil {
		t.Error(err)
	}
	if _, err := pipe.Open(t.Context()).Next(); !errors.Is(err, errSecondReader) {
		t.Errorf("a second reader got %v", err)
	}
}

func TestReaderThatLeavesStopsThePipe(t *testing.T) {
	s, _ := newSpool(t, 0)
	pipe := s.NewPipe(batchtest.Types())
	done := make(chan error)
	go func() { done <- fill(t.Context(), pipe) }()
	if err := pipe.Open(t.Context()).Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-done; !errors.Is(err, ErrClosed) {
		t.Errorf("the writer got %v", err)
	}
}

func TestWaitingReaderWakes(t *testing.T) {
	broken := pgerr.New(pgerr.ConnectionFailure, "lost").WithCause(io.EOF)
	for name, end := range map[string]func(*Buffer, context.CancelCauseFunc){
		"failure": func(b *Buffer, _ context.CancelCauseFunc) { b.Finish(broken) },
		"cancel":  func(_ *Buffer, cancel context.CancelCauseFunc) { cancel(broken) },
	} {
		synctest.Test(t, func(t *testing.T) {
			s, _ := newSpool(t, 1<<20)
			b := s.NewBuffer([]types.Type{})
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			go func() {
				synctest.Wait()
				end(b, cancel)
			}()
			if _, err := batch.Collect(b.Open(ctx)); !errors.Is(err, broken) {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}

func TestDamagedFile(t *testing.T) {
	for name, damage := range map[string]func(*segment) error{
		"cut short": func(s *segment) error { return s.file.Truncate(s.size.Load() / 2) },
		"overwritten": func(s *segment) error {
			_, err := s.file.WriteAt([]byte("damage"), s.size.Load()/2)
			return err
		},
	} {
		s, _ := newSpool(t, 0)
		b := s.NewBuffer(batchtest.Types())
		if err := errors.Join(fill(t.Context(), b), damage(b.files.last)); err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(readsSample(b.Open(t.Context())), b.Close()); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPipeHoldsItsWriterBackAfterItsLead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lead = 2 << 20
		s, _ := newSpool(t, 0)
		pipe := s.NewPipe(batchtest.Types()).WithLead(lead)
		done := make(chan error, 1)
		go func() { done <- fill(t.Context(), pipe) }()
		synctest.Wait()
		if len(done) > 0 || pipe.Bytes() < lead || s.Totals().Memory > smallBytes {
			t.Errorf("the writer stopped at %d bytes, totals %+v", pipe.Bytes(), s.Totals())
		}
		if err := errors.Join(readsSample(pipe.Open(t.Context())), <-done); err != nil {
			t.Error(err)
		}
	})
}

func TestCopiesOutliveTheirBuilder(t *testing.T) {
	s, _ := newSpool(t, 8<<20)
	b, builder := s.NewBuffer(batchtest.Types()), batch.NewBuilder(batchtest.Types())
	defer b.Close()
	for rows := range slices.Chunk(sample, 333) {
		for _, row := range rows {
			if err := builder.AppendRow(row); err != nil {
				t.Fatal(err)
			}
		}
		if err := b.AppendCopy(t.Context(), builder.Lend()); err != nil {
			t.Fatal(err)
		}
	}
	b.Finish(nil)
	if totals := s.Totals(); totals.Memory == 0 || totals.Disk == 0 {
		t.Errorf("one tier is unused: %+v", totals)
	}
	wantSample(t, b)
}
