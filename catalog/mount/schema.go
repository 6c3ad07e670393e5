package mount

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"fedproxy/connectors"
	"fedproxy/sql/plan"
)

// maxNameLength is the most bytes of a name that the parser keeps.
const maxNameLength = 63

// Schema is a schema of a source.
type Schema struct {
	// Name is fedproxy's: crm or crm_sales. Local is the middle of crm.sales.orders.
	Name, Local string
	Remote      connectors.Schema
	Mount       *Mount

	tables  cell[*Listing]
	details cell[*Details]
}

// Listing is a schema's tables at one moment. The nil Listing is empty.
type Listing struct {
	tables []*Table
	byName map[string]*Table
}

// Table is a table or a view. Its description has no Stats.
type Table struct {
	*plan.Table
	stats cell[*plan.Statistics]
}

// SchemaName returns fedproxy's name for a schema that is not its source's default.
func SchemaName(source, schema string) string { return Clip(source + "_" + schema) }

// Clip shortens a name as PostgreSQL does, so that users can write it.
func Clip(name string) string {
	if len(name) <= maxNameLength {
		return name
	}
	return strings.ToValidUTF8(name[:maxNameLength], "")
}

func (m *Mount) newSchema(remote connectors.Schema, local string) *Schema {
	s := &Schema{Name: SchemaName(m.Name, local), Local: local, Remote: remote, Mount: m}
	if remote.Default {
		s.Name = m.Name
	}
	s.tables = cell[*Listing]{mount: m, minAge: metadataAge, load: s.loadTables}
	s.details = cell[*Details]{mount: m, minAge: metadataAge, load: s.loadDetails}
	return s
}

// Listing returns the schema's tables.
func (s *Schema) Listing(ctx context.Context, need Need) (*Listing, error) {
	return s.tables.get(ctx, need)
}

// Tables returns the tables in the order of their names.
func (l *Listing) Tables() []*Table {
	if l == nil {
		return nil
	}
	return l.tables
}

// Table finds a table by its name, or else by its source's spelling. It returns nil if there is none.
func (l *Listing) Table(name string) *Table {
	if l == nil {
		return nil
	}
	return l.byName[name]
}

func (s *Schema) loadTables(ctx context.Context, previous *Listing) (*Listing, error) {
	described, err := s.Mount.Source.Tables(ctx, s.Remote.Name)
	if err != nil {
		return nil, err
	}
	// A fixed order settles colliding OIDs the same way at every start.
	described = slices.SortedFunc(slices.Values(described), func(a, b *plan.Table) int { return cmp.Compare(a.Name, b.Name) })
	listing := &Listing{byName: make(map[string]*Table, len(described))}
	for _, description := range described {
		table := s.adopt(*description, previous)
		listing.tables = append(listing.tables, table)
		listing.byName[table.RemoteName] = table
	}
	if previous != nil && slices.Equal(listing.tables, previous.tables) {
		return previous, nil
	}
	for _, table := range listing.tables {
		listing.byName[table.Name] = table
	}
	return listing, nil
}

// adopt names a table. One that has not changed keeps its identity and its statistics.
func (s *Schema) adopt(description plan.Table, previous *Listing) *Table {
	description.Source, description.Schema, description.Name = s.Mount.Name, s.Name, Clip(description.Name)
	description.OID = s.Mount.oids.For("table", s.Name, description.RemoteName)
	if known := previous.Table(description.Name); known != nil && reflect.DeepEqual(known.Table, &description) {
		return known
	}
	load := func(ctx context.Context, _ *plan.Statistics) (*plan.Statistics, error) {
		return s.Mount.Source.Statistics(ctx, &description)
	}
	return &Table{Table: &description, stats: cell[*plan.Statistics]{mount: s.Mount, minAge: statisticsAge, load: load}}
}

// statisticsPatience bounds the wait for estimates, which a statement can do without.
const statisticsPatience = 5 * time.Second

// WithStatistics returns the table's description with Stats, unless the source gives none.
func (t *Table) WithStatistics(ctx context.Context, start time.Time) *plan.Table {
	description := *t.Table
	description.Stats, _ = t.stats.get(ctx, Need{Start: start, Patience: statisticsPatience})
	return &description
}
