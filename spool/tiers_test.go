package spool

import (
	"errors"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/errgroup"

	"fedproxy/spool/batch"
	"fedproxy/spool/batch/batchtest"
	"fedproxy/sql/pgerr"
	"fedproxy/workload"
)

// withMemory returns a spool whose share of memory is the given size.
func withMemory(t *testing.T, bytes int64) *Spool {
	s, _ := newSpool(t, int64(float64(bytes)/DefaultLimits.MemoryShare))
	return s
}

func TestOneBufferKeepsToItsShare(t *testing.T) {
	const memory = 6 << 20
	s := withMemory(t, memory)
	ctx, q := admit(t, s, workload.SpillAuto, 0)
	b := filled(t, ctx, s)
	used, totals := q.Usage(), s.Totals()
	if used.PeakMemory > memory*3/10 || used.PeakMemory < memory/5 || used.SpoolSpilled == 0 || used.SpoolSpilled != totals.Disk {
		t.Errorf("usage %+v, totals %+v", used, totals)
	}
	wantSample(t, b)
}

func TestSeriesKeepsToOneShare(t *testing.T) {
	const memory = 6 << 20
	s := withMemory(t, memory)
	next := s.NewSeries(batchtest.Types())
	for range 4 {
		b := next()
		defer b.Close()
		if err := fill(t.Context(), b); err != nil || s.Totals().Memory > memory*3/10 {
			t.Errorf("error %v, totals %+v", err, s.Totals())
		}
		wantSample(t, b)
	}
}

func TestMemoryDrainsFromTheHighWatermarkToTheLow(t *testing.T) {
	const memory = 24 << 20
	s, next := withMemory(t, memory), sampleBatches()[0]
	var buffers []*Buffer
	for s.Totals().Disk == 0 {
		if s.Totals().Memory > memory*8/10 {
			t.Fatalf("nothing has moved at %+v", s.Totals())
		}
		if len(buffers) == 0 || buffers[len(buffers)-1].Bytes() > memory/10 {
			buffers = append(buffers, s.NewBuffer(batchtest.Types()))
			defer buffers[len(buffers)-1].Close()
		}
		if err := buffers[len(buffers)-1].Append(t.Context(), next); err != nil {
			t.Fatal(err)
		}
	}
	var appended int64
	for _, b := range buffers {
		appended += b.Bytes()
	}
	if now := s.Totals().Memory; appended <= memory*8/10 || now > memory/2 || now < memory/2-next.Bytes() {
		t.Errorf("of %d bytes, %d are left in memory", appended, now)
	}
}

func TestSpillModes(t *testing.T) {
	s := withMemory(t, 1<<30)
	ctx, q := admit(t, s, workload.SpillForce, 0)
	wantSample(t, filled(t, ctx, s))
	if used := q.Usage(); used.PeakMemory != 0 || used.SpoolSpilled == 0 {
		t.Errorf("forced: %+v", used)
	}

	s = withMemory(t, 1<<20)
	ctx, _ = admit(t, s, workload.SpillOff, 0)
	wantRefusal(t, ctx, s, pgerr.OutOfMemory)

	s = withMemory(t, 20<<20)
	ctx, q = admit(t, s, workload.SpillOff, 0)
	filled(t, ctx, s)
	for range 6 {
		filled(t, t.Context(), s)
	}
	if q.Usage().SpoolSpilled != 0 || s.Totals().Disk == 0 {
		t.Errorf("beside neighbours: %+v, totals %+v", q.Usage(), s.Totals())
	}
}

func TestCapacityAndCapWithoutAnObjectStore(t *testing.T) {
	s := open(t, smallDisk(3<<20, nil))
	capped, _ := admit(t, s, workload.SpillAuto, 1<<20)
	wantRefusal(t, capped, s, pgerr.ConfigurationLimitExceeded)
	first := filled(t, t.Context(), s)
	wantRefusal(t, t.Context(), s, pgerr.DiskFull)
	if err := s.ReserveDisk(t.Context(), 2<<20); pgerr.CodeOf(err) != pgerr.DiskFull {
		t.Errorf("an engine got %v", err)
	}
	wantSample(t, first)
}

func TestFullDevice(t *testing.T) {
	s, _ := newSpool(t, 0)
	s.disk.create = fullDevice
	wantRefusal(t, t.Context(), s, pgerr.DiskFull)
}

func TestFullDeviceIsRelievedByTheObjectStore(t *testing.T) {
	s := open(t, smallDisk(1<<30, newBucket()))
	first := filled(t, t.Context(), s)
	s.disk.create = func(dir string) (*os.File, error) {
		if s.Totals().Objects == 0 {
			return nil, &os.PathError{Err: syscall.ENOSPC}
		}
		return createNameless(dir)
	}
	wantSample(t, filled(t, t.Context(), s), first)
}

func TestDiskDrainsFromTheHighWatermarkToTheLow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const capacity = 10 << 20
		s := open(t, smallDisk(capacity, newBucket()))
		b := s.NewBuffer(batchtest.Types())
		defer b.Close()
		for s.Totals().Objects == 0 {
			if err := b.Append(t.Context(), sampleBatches()[0]); err != nil || s.Totals().Disk > capacity*9/10 {
				t.Fatal(err, s.Totals())
			}
			synctest.Wait()
		}
		if got := s.Totals(); got.DiskWritten <= capacity*8/10 || got.Disk > capacity*6/10 || got.Disk < capacity/2 {
			t.Errorf("%+v", got)
		}
	})
}

func TestCapAndEngineMakeRoomInTheObjectStore(t *testing.T) {
	s := open(t, smallDisk(8<<20, newBucket()))
	neighbourCtx, neighbour := admit(t, s, workload.SpillAuto, 0)
	ctx, q := admit(t, s, workload.SpillAuto, 512<<10)
	first, second := filled(t, neighbourCtx, s), filled(t, ctx, s)
	if q.Disk().Used() > 512<<10 || q.Usage().ObjectSpilled == 0 || neighbour.Usage().ObjectSpilled != 0 {
		t.Errorf("the capped query: %+v, its neighbour: %+v", q.Usage(), neighbour.Usage())
	}
	if err := s.ReserveDisk(neighbourCtx, 8<<20); err != nil {
		t.Fatal(err)
	}
	defer neighbour.Disk().Release(8 << 20)
	wantSample(t, first, second, filled(t, t.Context(), s))
}

func TestUnboundPipeFreesWhatWasRead(t *testing.T) {
	s := open(t, smallDisk(1<<20, newBucket()))
	pipe := s.NewPipe(batchtest.Types())
	defer pipe.Close()
	pipe.Unbound()
	if err := fill(t.Context(), pipe); err != nil {
		t.Fatal(err)
	}
	reader := pipe.Open(t.Context())
	for range sampleBatches() {
		if _, err := reader.Next(); err != nil {
			t.Fatal(err)
		}
	}
	if got := s.Totals(); got.ObjectsWritten == 0 || got.Disk != 0 {
		t.Errorf("%+v", got)
	}
}

// Writers drain each other's memory and disk, while readers run and some buffers close early.
func TestBusySpool(t *testing.T) {
	config := smallDisk(2<<20, newBucket())
	config.Memory = workload.NewBudget(16 << 20)
	s := open(t, config)
	var group errgroup.Group
	for i := range 12 {
		b := s.NewBuffer(batchtest.Types())
		if i%3 == 0 {
			b = s.NewPipe(batchtest.Types())
			b.Unbound()
		}
		ctx, _ := admit(t, s, workload.SpillAuto, int64(i%2)<<20)
		group.Go(func() error {
			if err := fill(ctx, b); !errors.Is(err, ErrClosed) {
				return err
			}
			return nil
		})
		group.Go(func() error {
			defer b.Close()
			if i%4 != 0 {
				return readsSample(b.Open(ctx))
			}
			reader := b.Open(ctx)
			for range i / 4 {
				if _, err := reader.Next(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

func TestSeekerFindsRowsInEveryTier(t *testing.T) {
	s := open(t, smallDisk(1<<20, newBucket()))
	seeker, random := filled(t, t.Context(), s).NewSeeker(), rand.New(rand.NewPCG(1, 2))
	edge := sampleBatches()[0].Rows
	for _, row := range append([]int{len(sample) - 1, edge, edge - 1, 0, edge}, random.Perm(len(sample))[:50]...) {
		b, at, err := seeker.Row(t.Context(), int64(row))
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range sample[row] {
			if got := b.Columns[i].Value(at); got != want {
				t.Fatalf("row %d, column %d: got %v, want %v", row, i, got, want)
			}
		}
	}
}

func BenchmarkThroughTheDisk(b *testing.B) {
	s, _ := newSpool(b, 0)
	b.ReportAllocs()
	for b.Loop() {
		buffer := s.NewBuffer(batchtest.Types())
		err := errors.Join(fill(b.Context(), buffer), batch.Each(buffer.Open(b.Context()), func(*batch.Batch) error { return nil }))
		b.SetBytes(buffer.Bytes())
		b.ReportMetric(float64(s.Totals().Disk)/float64(buffer.Bytes()), "disk/memory")
		if err := errors.Join(err, buffer.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
