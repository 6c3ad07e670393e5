package system

import (
	"context"
	"slices"

	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
)

// source serves a statement's scans of the system relations. It is its own
// Snapshot, since the scope's inventory holds for the whole statement.
type source struct{ scope *Scope }

// Source returns the source of the system relations.
func (s *Scope) Source() connectors.Source { return source{s} }

func (source) Schemas(context.Context) ([]connectors.Schema, error) {
	return []connectors.Schema{{Name: pgCatalog, Default: true}, {Name: informationSchema}}, nil
}

func (source) Tables(_ context.Context, schema string) ([]*plan.Table, error) {
	return plan.Keep(builtin().tables, func(t *plan.Table) bool { return t.Schema == schema }), nil
}

func (source) Statistics(context.Context, *plan.Table) (*plan.Statistics, error) { return nil, nil }

func (source) Judge(n plan.Node) plan.Verdict {
	if _, ok := n.(*plan.Scan); ok {
		return plan.Verdict{Fit: plan.Exact}
	}
	return plan.Verdict{Reason: "the catalog is in memory"}
}

func (source) Describe(r plan.Relation) string {
	table := r.Node.(*plan.Scan).Table
	return "TABLE " + QualifiedName(table.Schema, table.Name)
}

func (source) Costs() connectors.Costs {
	return connectors.Costs{Statement: 1000, ScanRow: 1, SendValue: 1}
}

func (s source) Begin(context.Context, connectors.SnapshotOptions) (connectors.Snapshot, error) {
	return s, nil
}

func (source) Close() error { return nil }

// Open hands on the cached columns as they are.
func (s source) Open(_ context.Context, r plan.Relation) (batch.Stream, error) {
	scan := r.Node.(*plan.Scan)
	whole, err := s.scope.rows(scan.Table)
	if err != nil {
		return nil, err
	}
	return batch.Of(plan.Map(whole, func(b *batch.Batch) *batch.Batch {
		return &batch.Batch{Rows: b.Rows, Columns: plan.Map(r.Cols, func(c *plan.Column) batch.Column {
			return b.Columns[scan.Ordinals[slices.Index(scan.Cols, c)]]
		})}
	})...), nil
}

func (s *Scope) rows(table *plan.Table) ([]*batch.Batch, error) {
	if fillers[table.Name] == nil {
		return toBatches(table, func(add func(Row)) {
			for _, row := range s.session.Rows(table.Name) {
				add(row)
			}
		})
	}
	inv, err := s.inventory()
	if err != nil {
		return nil, err
	}
	return inv.rows[Relation(table.Schema, table.Name)]()
}
