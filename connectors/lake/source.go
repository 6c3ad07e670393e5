package lake

import (
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"fedproxy/connectors"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// schemaName names a lake's only schema.
const schemaName = "main"

type source struct {
	origin connectors.Origin
	dir    string
}

// Open returns the source at a file:// URL.
func Open(config connectors.Config) (connectors.Source, error) {
	origin := connectors.Origin(config.Name)
	u, err := url.Parse(config.URL)
	if err != nil || u.Host != "" || !filepath.IsAbs(u.Path) || u.RawQuery != "" || u.Fragment != "" {
		return nil, origin.BadURL("it must be file:// followed by the absolute path of a folder")
	}
	return &source{origin, u.Path}, nil
}

func (s *source) Schemas(context.Context) ([]connectors.Schema, error) {
	st, err := s.openStore()
	if err != nil {
		return nil, err
	}
	return []connectors.Schema{{Name: schemaName, Default: true}}, st.close()
}

func (s *source) Tables(ctx context.Context, schema string) ([]*plan.Table, error) {
	if schema != schemaName {
		return nil, nil
	}
	st, err := s.openStore()
	if err != nil {
		return nil, err
	}
	defer st.close()
	keys, err := st.list(ctx, "")
	if err != nil {
		return nil, err
	}
	firstFiles := map[string]string{}
	for _, key := range slices.Backward(keys) {
		if isDataFile(key) {
			firstFiles[locationOf(key)] = key
		}
	}
	var tables []*plan.Table
	for _, location := range slices.Sorted(maps.Keys(firstFiles)) {
		t := &plan.Table{Source: string(s.origin), RemoteSchema: schemaName, RemoteName: location, Name: tableName(location), Kind: plan.KindTable}
		if slices.ContainsFunc(tables, func(other *plan.Table) bool { return other.Name == t.Name }) {
			return nil, pgerr.New(pgerr.DuplicateTable, "source %q has two files or folders for table %q", s.origin, t.Name)
		}
		// One unreadable file must not hide the other tables. Reading its own says what is wrong.
		if f, err := st.openFile(ctx, firstFiles[location]); err == nil {
			t.Columns = plan.Map(f.fields, func(f field) plan.TableColumn { return f.TableColumn })
		}
		tables = append(tables, t)
	}
	return tables, context.Cause(ctx)
}

func (s *source) Costs() connectors.Costs {
	return connectors.Costs{Statement: 300_000, ScanRow: 10, Lookup: 10, SendValue: 10, Key: 50}
}

func (s *source) Close() error { return nil }
