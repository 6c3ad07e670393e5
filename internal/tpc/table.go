package tpc

import (
	"context"
	"fmt"
	"strings"

	"fedproxy/sql/types"
)

// Table is the definition of a table.
type Table struct {
	Name       string
	Columns    []Column
	PrimaryKey []string
}

// Column is a column of a Table.
type Column struct {
	Name string
	Type types.Type
	// SQLType spells Type in a way that PostgreSQL, MySQL and SQLite all read.
	SQLType string
	NotNull bool
}

// Definition returns a CREATE TABLE that PostgreSQL, MySQL and SQLite all accept.
func (t Table) Definition() string {
	parts := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		parts[i] = c.Name + " " + c.SQLType
		if c.NotNull {
			parts[i] += " NOT NULL"
		}
	}
	return fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", t.Name, strings.Join(parts, ", "), strings.Join(t.PrimaryKey, ", "))
}

// compositeKeys are the primary keys that are not a table's first column.
var compositeKeys = map[string][]string{
	"lineitem":        {"l_orderkey", "l_linenumber"},
	"partsupp":        {"ps_partkey", "ps_suppkey"},
	"catalog_returns": {"cr_item_sk", "cr_order_number"},
	"catalog_sales":   {"cs_item_sk", "cs_order_number"},
	"inventory":       {"inv_date_sk", "inv_item_sk", "inv_warehouse_sk"},
	"store_returns":   {"sr_item_sk", "sr_ticket_number"},
	"store_sales":     {"ss_item_sk", "ss_ticket_number"},
	"web_returns":     {"wr_item_sk", "wr_order_number"},
	"web_sales":       {"ws_item_sk", "ws_order_number"},
}

// longestText is the greatest length that either suite gives a text column.
const longestText = 200

func (d *Data) loadTables(ctx context.Context) error {
	rows, err := d.query(ctx, `SELECT table_name, column_name, data_type, NOT is_nullable
		FROM duckdb_columns() WHERE NOT internal ORDER BY table_name, column_index`, types.Text, types.Text, types.Text, types.Bool)
	if err != nil {
		return err
	}
	for _, row := range rows {
		table, c := row[0].Str(), Column{Name: row[1].Str(), NotNull: row[3].Bool()}
		if c.Type, c.SQLType, err = columnType(row[2].Str()); err != nil {
			return err
		}
		if len(d.Tables) == 0 || d.Tables[len(d.Tables)-1].Name != table {
			key, ok := compositeKeys[table]
			if !ok {
				key = []string{c.Name}
			}
			d.Tables = append(d.Tables, Table{Name: table, PrimaryKey: key})
		}
		last := &d.Tables[len(d.Tables)-1]
		last.Columns = append(last.Columns, c)
	}
	return nil
}

func columnType(generated string) (types.Type, string, error) {
	switch generated {
	case "INTEGER":
		return types.Int4.Type(), "integer", nil
	case "BIGINT":
		return types.Int8.Type(), "bigint", nil
	case "DATE":
		return types.Date.Type(), "date", nil
	case "VARCHAR":
		return types.CharType(types.Varchar, longestText), fmt.Sprintf("varchar(%d)", longestText), nil
	}
	var precision, scale int
	if _, err := fmt.Sscanf(generated, "DECIMAL(%d,%d)", &precision, &scale); err != nil {
		return types.Type{}, "", fmt.Errorf("a column has the unexpected type %s", generated)
	}
	return types.NumericType(precision, scale), strings.ToLower(generated), nil
}
