package postgres_test

import (
	"testing"

	"fedproxy/connectors"
	"fedproxy/connectors/connectortest"
	"fedproxy/internal/testenv"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func TestDefaultSchemaFollowsTheSearchPath(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`CREATE SCHEMA "Sales"`)
	f.Reopen(withParameter(f, "options", `-csearch_path=absent,"Sales",public`), 1)
	for range 2 {
		schemas, err := f.Source.Schemas(t.Context())
		f.Check(err)
		f.Equal("schemas", schemas, []connectors.Schema{{Name: "Sales", Default: true}, {Name: "public"}})
	}
	f.Exec(`CREATE VIEW "Sales".path AS SELECT current_setting('search_path')`)
	f.Gives(f.Scan("path"), "pg_catalog")
}

func TestTypesWithoutATwin(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`
		CREATE EXTENSION citext;
		CREATE TYPE mood AS ENUM ('low', 'high'); ALTER TYPE mood ADD VALUE 'so so' BEFORE 'high';
		CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN sale AS price; CREATE DOMAIN temper AS mood;
		CREATE TYPE pair AS (a int, b text)`)
	f.Exec(`
		CREATE TABLE odd (gone int, a mood, b mood[], c sale, d price[], e citext, f pair, g int4range, h int[], i varchar(2)[],
			j numeric, k temper, l regclass, m timestamp(1), n numeric(50,2));
		ALTER TABLE odd DROP gone;
		INSERT INTO odd VALUES ('so so', '{high,NULL}', 1.5, '{1}', 'MiXed', (1, 'x y'), '[1,3]', '[0:1]={1,NULL}', '{{a},{b}}',
			2.50, 'low', 'pg_class', '2020-01-01 01:02:03.45', 1e45)`)
	scan := f.Scan("odd")
	f.Equal("types", plan.Map(scan.Cols, func(c *plan.Column) string { return c.Type.String() }), []string{
		"mood", "mood[]", "numeric(6,2)", "text", "text", "text", "text", "integer[]", "character varying(2)[]",
		"numeric", "mood", "text", "timestamp(1) without time zone", "numeric(50,2)",
	})
	f.Gives(scan, `so so|{high,NULL}|1.50|{1.00}|MiXed|(1,"x y")|[1,4)|[0:1]={1,NULL}|{{a},{b}}|2.50|low|pg_class|`+
		`2020-01-01 01:02:03.5|1000000000000000000000000000000000000000000000.00`)
	f.Gives(plan.Where(scan, f.Compare(scan.Cols[4], plan.Eq, "mixed")))
	f.Equal("labels", scan.Cols[0].Type.Enum.Labels, []string{"low", "so so", "high"})
	f.Equal("the enum is the same on reloading", f.Scan("odd").Cols[10].Type == scan.Cols[0].Type, true)

	f.Exec("ALTER TYPE mood ADD VALUE 'new'")
	f.Exec("UPDATE odd SET a = 'new'")
	f.IsStale(f.Fetch(scan))
	f.Equal("the enum's OID is the same after a change", f.Scan("odd").Cols[0].Type.OID, scan.Cols[0].Type.OID)
}

func TestOnlyDependableKeysAreUnique(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`
		CREATE TABLE keyed (gone int, a int, b int, c int, PRIMARY KEY (b, a) INCLUDE (c), CONSTRAINT later UNIQUE (c) DEFERRABLE);
		ALTER TABLE keyed DROP gone;
		CREATE UNIQUE INDEX partial ON keyed (a) WHERE c > 0;
		CREATE UNIQUE INDEX computed ON keyed (a, abs(b));
		CREATE INDEX rough ON keyed USING brin (a);
		CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent);
		CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
		CREATE TABLE part PARTITION OF parted DEFAULT;
		CREATE TABLE refers (x int, y int, CONSTRAINT fk FOREIGN KEY (y, x) REFERENCES keyed (b, a), CONSTRAINT fp FOREIGN KEY (x) REFERENCES parted)`)
	f.Equal("keyed", f.Table("keyed").Indexes, []plan.Index{
		{Name: "keyed_pkey", Columns: []int{1, 0}, Unique: true, Primary: true}, {Name: "later", Columns: []int{2}},
	})
	f.Equal("parent", f.Table("parent").Indexes, []plan.Index{{Name: "parent_pkey", Columns: []int{0}}})
	f.Equal("parent's NOT NULL", f.Table("parent").Columns[0].NotNull, false)
	f.Equal("parted", f.Table("parted").Indexes, []plan.Index{{Name: "parted_pkey", Columns: []int{0}, Unique: true, Primary: true}})
	f.Equal("refers", f.Table("refers").ForeignKeys, []plan.ForeignKey{
		{Name: "fk", Columns: []int{1, 0}, RemoteSchema: "public", RemoteTable: "keyed", RemoteColumns: []string{"b", "a"}},
		{Name: "fp", Columns: []int{0}, RemoteSchema: "public", RemoteTable: "parted", RemoteColumns: []string{"id"}},
	})
}

func TestKindsCommentsDefaultsAndCollations(t *testing.T) {
	db := testenv.New(t, testenv.Postgres)
	f := fixtureOn(t, db)
	f.Exec(`
		CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE "Fleet" ("Km" int DEFAULT 1 + 2, km text COLLATE "C", name text COLLATE blind, twice int GENERATED ALWAYS AS (2 * "Km") STORED);
		COMMENT ON TABLE "Fleet" IS 'all "cars"'; COMMENT ON COLUMN "Fleet".km IS 'driven';
		CREATE VIEW fleet AS SELECT; CREATE MATERIALIZED VIEW kept AS SELECT 1 AS x;
		CREATE TABLE parted (id int) PARTITION BY RANGE (id); CREATE SEQUENCE unlisted`)
	db.Admin(t).Exec(t, "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE far (x int NOT NULL) SERVER s")

	locker := db.Connect(t)
	_, err := locker.Exec(t.Context(), `BEGIN; LOCK TABLE "Fleet"`)
	f.Check(err)
	f.Equal("tables", plan.Map(f.Tables(), func(t *plan.Table) string { return t.Name + ":" + string(t.Kind) }),
		[]string{"Fleet:r", "far:f", "fleet:v", "kept:m", "parted:p"})
	table := f.Table("Fleet")
	f.Equal("comment", table.Comment, `all "cars"`)
	f.Equal("columns", table.Columns, []plan.TableColumn{
		{Name: "Km", RemoteName: "Km", Type: types.Int4.Type(), RemoteType: "integer", Default: "(1 + 2)"},
		{Name: "km", RemoteName: "km", Type: types.Text.Type(), RemoteType: "text", Collation: "C", Comment: "driven"},
		{Name: "name", RemoteName: "name", Type: types.Text.Type(), RemoteType: "text", Collation: "nondeterministic blind"},
		{Name: "twice", RemoteName: "twice", Type: types.Int4.Type(), RemoteType: "integer"},
	})
	f.Equal("a foreign table's NOT NULL", f.Table("far").Columns[0].NotNull, false)
}

func TestStatistics(t *testing.T) {
	f := harness.Fixture(t)
	f.Exec(`
		CREATE TABLE t AS SELECT g AS id, CASE WHEN g % 4 > 0 THEN 'a,"b' END AS tag, date '2020-01-01' + g % 200 AS day,
			ARRAY[g % 2] AS list, '{}'::json AS doc, (g / 100.0)::numeric(8,2) AS price FROM generate_series(1, 20000) g;
		CREATE VIEW half AS SELECT * FROM t WHERE id <= 10000; ANALYZE t`)
	stats, scan := f.Statistics("t"), f.Scan("t")
	f.Equal("rows", stats.Rows, 20000.0)
	bounds := func(i int) string {
		return connectortest.Text(scan.Cols[i].Type, stats.Columns[i].Min) + " " + connectortest.Text(scan.Cols[i].Type, stats.Columns[i].Max)
	}
	f.Equal("bounds", []string{bounds(0), bounds(2), bounds(4), bounds(5)}, []string{"1 20000", "2020-01-01 2020-07-18", "NULL NULL", "0.01 200.00"})
	f.Equal("distinct", []float64{stats.Columns[0].Distinct, stats.Columns[2].Distinct}, []float64{20000, 200})
	tag := stats.Columns[1]
	f.Equal("tag", []any{tag.NullFraction, tag.Common[0].Value.Str(), tag.Common[0].Fraction}, []any{0.25, `a,"b`, 0.75})
	if rows := f.Statistics("half").Rows; rows < 9000 || rows > 11000 {
		t.Errorf("estimated %v rows of a view with 10000", rows)
	}
}
