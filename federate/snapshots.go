package federate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"fedproxy/connectors"
)

// Snapshots holds one snapshot for each source read so far. The zero value is
// ready. A transaction that keeps one across statements sees each source at the
// state of its first read, and closes it after the last of their results.
type Snapshots struct {
	open map[string]connectors.Snapshot
}

// begin takes the snapshots that are missing. Every statement takes them in the
// order of their names, so that two cannot wait for each other's connections.
func (s *Snapshots) begin(ctx context.Context, e *Executor, wanted map[string]connectors.SnapshotOptions) error {
	if s.open == nil {
		s.open = map[string]connectors.Snapshot{}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if s.open[name] != nil {
			continue
		}
		snapshot, err := e.Source(name).Begin(ctx, wanted[name])
		if err != nil {
			return err
		}
		s.open[name] = snapshot
	}
	return nil
}

// Close gives all connections back.
func (s *Snapshots) Close() error { return s.closeUnless(func(string) bool { return false }) }

func (s *Snapshots) closeUnless(needed func(source string) bool) error {
	var err error
	for name, snapshot := range s.open {
		if !needed(name) {
			err = errors.Join(err, snapshot.Close())
			delete(s.open, name)
		}
	}
	return err
}
