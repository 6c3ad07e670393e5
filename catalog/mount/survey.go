package mount

import (
	"context"
	"slices"
	"sync"
	"time"
)

// reachPatience is how long a source has to list its schemas before it counts as down.
const reachPatience = 2 * time.Second

// Entry is a schema with its tables, as far as they are known.
type Entry struct {
	Schema  *Schema
	Listing *Listing
}

// Reach is like Schemas, but does not wait long for a source that is down.
func (m *Mount) Reach(ctx context.Context, need Need) ([]*Schema, error) {
	need.Patience = reachPatience
	return m.Schemas(ctx, need)
}

// Survey reads the wanted schemas of all mounts side by side. A source that is
// down gives what was last known of it. The only error is the end of ctx.
func Survey(ctx context.Context, mounts []*Mount, need Need, wanted func(schema string) bool) ([]Entry, error) {
	entries := make([][]Entry, len(mounts))
	var group sync.WaitGroup
	for i, m := range mounts {
		group.Go(func() {
			schemas, _ := m.Reach(ctx, need)
			for _, s := range schemas {
				if wanted(s.Name) {
					entries[i] = append(entries[i], Entry{Schema: s})
				}
			}
			for j := range entries[i] {
				entry := &entries[i][j]
				group.Go(func() { entry.Listing, _ = entry.Schema.Listing(ctx, need) })
			}
		})
	}
	group.Wait()
	return slices.Concat(entries...), context.Cause(ctx)
}
