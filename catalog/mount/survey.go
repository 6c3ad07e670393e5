package mount

import (
	"context"
	"slices"
	"sync"
	"time"
)

// reachPatience is how long a source has to list its schemas before it counts as down.
const reachPatience = 2 * time.Second

// Reach is like Schemas, but does not wait long for a source that is down.
func (m *Mount) Reach(ctx context.Context, need Need) ([]*Schema, error) {
	need.Patience = reachPatience
	return m.Schemas(ctx, need)
}

// Survey is a reading of many schemas at once.
type Survey struct {
	Need
	Wanted func(schema string) bool
	// Detailed asks for each Entry's Details.
	Detailed bool
}

// Entry is a schema with its tables, as far as they are known.
type Entry struct {
	Schema  *Schema
	Listing *Listing
	Details *Details
}

// Run reads all mounts side by side. A source that is down gives what was last
// known of it. The only error is the end of ctx.
func (s Survey) Run(ctx context.Context, mounts []*Mount) ([]Entry, error) {
	entries := make([][]Entry, len(mounts))
	var group sync.WaitGroup
	for i, m := range mounts {
		group.Go(func() {
			schemas, _ := m.Reach(ctx, s.Need)
			for _, schema := range schemas {
				if s.Wanted(schema.Name) {
					entries[i] = append(entries[i], Entry{Schema: schema})
				}
			}
			for j := range entries[i] {
				entry := &entries[i][j]
				group.Go(func() { entry.Listing, _ = entry.Schema.Listing(ctx, s.Need) })
				if s.Detailed {
					group.Go(func() { entry.Details, _ = entry.Schema.details.get(ctx, s.Need) })
				}
			}
		})
	}
	group.Wait()
	return slices.Concat(entries...), context.Cause(ctx)
}
