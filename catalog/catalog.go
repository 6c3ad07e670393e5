package catalog

import (
	"maps"
	"slices"

	"fedproxy/catalog/mount"
	"fedproxy/catalog/system"
	"fedproxy/connectors"
)

// Catalog knows all sources. It is safe for concurrent use.
type Catalog struct {
	// mounts are in the order of their names.
	mounts []*mount.Mount
	oids   mount.OIDs
	system *system.Catalog
}

// New mounts sources under their names. It does no I/O.
func New(sources map[string]connectors.Source) *Catalog {
	c := &Catalog{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		c.mounts = append(c.mounts, mount.New(name, sources[name], &c.oids))
	}
	c.system = system.New(c.mounts, &c.oids)
	return c
}

// Close ends the reading of metadata. It follows the last statement, and leaves the sources open.
func (c *Catalog) Close() {
	for _, m := range c.mounts {
		m.Close()
	}
}

// Invalidate forgets what is known of a source.
func (c *Catalog) Invalidate(source string) {
	if m := c.mount(source); m != nil {
		m.Invalidate()
	}
}

func (c *Catalog) mount(source string) *mount.Mount {
	for _, m := range c.mounts {
		if m.Name == source {
			return m
		}
	}
	return nil
}
