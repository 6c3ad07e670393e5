package catalog_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fedproxy/catalog"
	"fedproxy/catalog/roles"
	"fedproxy/catalog/system"
	"fedproxy/connectors"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// dump returns the text of all rows of some system relations, or of every one.
func dump(t *testing.T, c *catalog.Catalog, s session, only ...string) string {
	t.Helper()
	view := c.For(t.Context(), s)
	source, format := view.Source(system.SourceName), &types.Format{Zone: time.UTC, Objects: view.Objects()}
	snapshot, _ := source.Begin(t.Context(), connectors.SnapshotOptions{})
	schemas, _ := source.Schemas(t.Context())
	var text []byte
	for _, schema := range schemas {
		tables, _ := source.Tables(t.Context(), schema.Name)
		for _, table := range tables {
			if only != nil && !slices.Contains(only, table.Name) {
				continue
			}
			scan := &plan.Scan{Table: table}
			for i, column := range table.Columns {
				scan.Cols, scan.Ordinals = append(scan.Cols, &plan.Column{Type: column.Type}), append(scan.Ordinals, i)
			}
			stream, err := snapshot.Open(t.Context(), plan.Relation{Node: scan, Cols: scan.Cols})
			if err != nil {
				t.Fatal(err)
			}
			rows, _ := batch.Collect(stream)
			for _, row := range rows {
				for i, value := range row {
					if column := table.Columns[i]; !value.IsNull() {
						text = append(types.AppendText(text, column.Type, value, format), ' ')
					} else if column.NotNull {
						t.Fatalf("%s.%s is NULL", table.Name, column.Name)
					}
				}
			}
		}
	}
	return string(text)
}

func TestUsersSeeOnlyWhatTheyWereGranted(t *testing.T) {
	c := mountFakes(t, map[string]*fake{
		"crm": newFake("main.granted", "main.secret_table", "secret_schema.granted"),
		"hr":  newFake("main.granted", "main.secret_salaries"),
	})
	set, err := roles.Initial().With(func(d *roles.Draft) error { return d.Create("ann") }, func(d *roles.Draft) error {
		return d.Grant("ann", []roles.Grant{{Schema: "crm"}, {Schema: "crm", Table: "granted"}})
	})
	if err != nil {
		t.Fatal(err)
	}
	ann := session{"ann", set, []string{"hr", "crm"}}
	for name, want := range map[string]string{
		"granted": "crm:main.granted", "crm.main.granted": "crm:main.granted", "crm.secret_table": "42501", "secret_salaries": "42P01",
		"hr.granted": "42501", "hr.nothing": "42501", "nowhere.t": "42501", "crm.secret_schema.granted": "42501", "crm.nowhere.t": "42501",
	} {
		expect(t, c, ann, name, want)
	}
	_, err = lookUp(t, c, ann, "public.granted")
	if hint := pgerr.From(err).Hint; hint != "Perhaps you meant crm.granted." {
		t.Errorf("the hint is %q", hint)
	}

	if all := dump(t, c, session{roles.Admin, set, nil}); !strings.Contains(all, "secret_") {
		t.Error("admin does not see every table")
	}
	if all := dump(t, c, ann); strings.Contains(all, "secret_") || !strings.Contains(all, "{admin=arwdDxt/admin,ann=r/admin}") {
		t.Error("ann does not see exactly her table")
	}
	secret, _ := lookUp(t, c, admin(), "crm.secret_table")
	if name := c.For(t.Context(), ann).Objects().ObjectName(types.Regclass, secret.OID); strings.Contains(name, "secret") {
		t.Errorf("an OID gave away the name %s", name)
	}
}

func TestBrowsingOutlastsASourceThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled, lost := newFake("main.never_seen"), newFake("main.seen_before")
		stalled.stalled = true
		c := mountFakes(t, map[string]*fake{"a": stalled, "b": lost, "c": newFake("main.alive")})
		for _, limit := range []time.Duration{3 * time.Second, 250 * time.Millisecond, 0} {
			start := time.Now()
			if tables := dump(t, c, admin(), "pg_tables"); !strings.Contains(tables, "alive") || !strings.Contains(tables, "seen_before") {
				t.Error("a table is missing")
			}
			if took := time.Since(start); took > limit {
				t.Errorf("browsing took %v, want at most %v", took, limit)
			}
			lost.change(func() { lost.stalled = true })
			time.Sleep(10 * time.Second)
		}
	})
}
