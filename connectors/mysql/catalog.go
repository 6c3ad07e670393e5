package mysql

import (
	"context"
	"slices"
	"strings"

	"fedproxy/connectors"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (s *source) Schemas(ctx context.Context) ([]connectors.Schema, error) {
	var rows [][]string
	err := s.pool.Inspect(ctx, func(c *conn) (err error) {
		rows, err = c.queryText(`SELECT schema_name, DATABASE() FROM information_schema.schemata
			WHERE schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys') ORDER BY 1`)
		return err
	})
	return plan.Map(rows, func(row []string) connectors.Schema {
		return connectors.Schema{Name: row[0], Default: row[0] == row[1], Folded: true}
	}), err
}

// schemaReader gathers the tables of one schema.
type schemaReader struct {
	source *source
	conn   *conn
	schema string
	// tables are by their remote names.
	tables map[string]*plan.Table
	// merged marks the MERGE tables, whose keys do not hold across their parts.
	merged map[string]bool
}

func (s *source) Tables(ctx context.Context, schema string) ([]*plan.Table, error) {
	var tables []*plan.Table
	err := s.pool.Inspect(ctx, func(c *conn) (err error) {
		r := schemaReader{s, c, schema, map[string]*plan.Table{}, map[string]bool{}}
		if tables, err = r.readTables(); err != nil {
			return err
		}
		for _, read := range []func() error{r.readColumns, r.readIndexes, r.readForeignKeys} {
			if err := read(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A view has no columns if what it reads is gone.
	tables = plan.Keep(tables, func(t *plan.Table) bool { return len(t.Columns) > 0 })
	foldTableNames(tables)
	return tables, nil
}

// foldTableNames lets names work without quotes, but for those that differ only in case.
func foldTableNames(tables []*plan.Table) {
	spellings := map[string]int{}
	for _, t := range tables {
		spellings[connectors.FoldName(t.RemoteName)]++
	}
	for _, t := range tables {
		if t.Name = connectors.FoldName(t.RemoteName); spellings[t.Name] > 1 {
			t.Name = t.RemoteName
		}
	}
}

func (r schemaReader) readTables() ([]*plan.Table, error) {
	rows, err := r.conn.queryText(`SELECT table_name, table_type, table_comment, engine FROM information_schema.tables
		WHERE table_schema = ` + quoteText(r.schema) + ` AND table_type <> 'SEQUENCE' ORDER BY 1`)
	return plan.Map(rows, func(row []string) *plan.Table {
		t := &plan.Table{Source: string(r.source.origin), RemoteSchema: r.schema, RemoteName: row[0], Kind: plan.KindTable, Comment: row[2]}
		if row[1] == "VIEW" {
			t.Kind, t.Comment = plan.KindView, ""
		}
		r.tables[t.RemoteName], r.merged[t.RemoteName] = t, strings.EqualFold(row[3], "MRG_MyISAM")
		return t
	}), err
}

func (r schemaReader) readColumns() error {
	columns, err := r.source.columns(r.conn, "table_schema = "+quoteText(r.schema))
	for name, t := range r.tables {
		t.Columns = columns[name]
	}
	return err
}

// columns returns the columns that meet a condition, by their tables' names.
func (s *source) columns(c *conn, condition string) (map[string][]plan.TableColumn, error) {
	rows, err := c.queryText(`SELECT table_name, column_name, data_type, column_type,
			character_maximum_length, numeric_precision, numeric_scale, is_nullable, collation_name,
			column_default, column_default IS NULL OR extra LIKE '%DEFAULT_GENERATED%', column_comment
		FROM information_schema.columns WHERE ` + condition + ` ORDER BY ordinal_position`)
	// MariaDB gives a default as an expression, and MySQL gives a constant one as its value.
	quoted := s.isMariaDB()
	tables := map[string][]plan.TableColumn{}
	for _, row := range rows {
		t := columnType{strings.ToLower(row[2]), row[3], int(number(row[4])), int(number(row[5])), int(number(row[6]))}.local()
		tables[row[0]] = append(tables[row[0]], plan.TableColumn{
			Name: connectors.FoldName(row[1]), RemoteName: row[1], Type: t, NotNull: row[7] == "NO" && !hasZeroDates(t),
			RemoteType: row[3], Collation: row[8], Default: defaultOf(t, row[9], quoted || row[10] == "1"), Comment: row[11],
		})
	}
	return tables, err
}

func defaultOf(t types.Type, text string, isExpression bool) string {
	switch {
	case isExpression && text == "NULL":
		return ""
	case isExpression || t.OID == types.Bool || types.Info(t.OID).Category == 'N':
		return text
	default:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
}

// groups gathers the rows that agree in their first two fields, a table and a name within it.
func groups(rows [][]string) [][][]string {
	type key struct{ table, name string }
	var all [][][]string
	places := map[key]int{}
	for _, row := range rows {
		place, seen := places[key{row[0], row[1]}]
		if !seen {
			place, all = len(all), append(all, nil)
			places[key{row[0], row[1]}] = place
		}
		all[place] = append(all[place], row)
	}
	return all
}

// keyColumns returns the table that the rows of one key are about, and the
// columns in their third field. The table is nil if one is hidden or an expression.
func (r schemaReader) keyColumns(rows [][]string) (*plan.Table, []int) {
	t := r.tables[rows[0][0]]
	if t == nil {
		return nil, nil
	}
	ordinals := plan.Map(rows, func(row []string) int { return ordinalOf(t.Columns, row[2]) })
	if slices.Contains(ordinals, -1) {
		return nil, nil
	}
	return t, ordinals
}

func ordinalOf(columns []plan.TableColumn, remoteName string) int {
	return slices.IndexFunc(columns, func(c plan.TableColumn) bool { return c.RemoteName == remoteName })
}

// readIndexes takes a unique index at its word: values that differ under a
// collation, or in a prefix, differ in their bytes too.
func (r schemaReader) readIndexes() error {
	rows, err := r.conn.queryText(`SELECT table_name, index_name, column_name, non_unique FROM information_schema.statistics
		WHERE table_schema = ` + quoteText(r.schema) + ` AND index_type IN ('BTREE', 'HASH')
		ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`)
	for _, key := range groups(rows) {
		if t, columns := r.keyColumns(key); t != nil {
			name, unique := key[0][1], key[0][3] == "0" && !r.merged[t.RemoteName]
			t.Indexes = append(t.Indexes, plan.Index{Name: name, Columns: columns, Unique: unique, Primary: unique && name == "PRIMARY"})
		}
	}
	return err
}

func (r schemaReader) readForeignKeys() error {
	rows, err := r.conn.queryText(`SELECT table_name, constraint_name, column_name,
			referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage
		WHERE table_schema = ` + quoteText(r.schema) + ` AND referenced_table_name IS NOT NULL
		ORDER BY constraint_name, ordinal_position`)
	for _, key := range groups(rows) {
		if t, columns := r.keyColumns(key); t != nil {
			t.ForeignKeys = append(t.ForeignKeys, plan.ForeignKey{
				Name: key[0][1], Columns: columns, RemoteSchema: key[0][3], RemoteTable: key[0][4],
				RemoteColumns: plan.Map(key, func(row []string) string { return row[5] }),
			})
		}
	}
	return err
}

// aboutTable is the condition that picks a table's rows from information_schema.
func aboutTable(t *plan.Table) string {
	return "table_schema = " + quoteText(t.RemoteSchema) + " AND table_name = " + quoteText(t.RemoteName)
}
