package mysql

import (
	"context"

	"fedproxy/connectors"
)

// actionCodes leaves out RESTRICT, which here is NO ACTION and is MariaDB's word for the default.
var actionCodes = map[string]string{"CASCADE": "c", "SET NULL": "n", "SET DEFAULT": "d"}

// Details gives the actions of foreign keys, and shows AUTO_INCREMENT as an identity.
// It leaves out checks and the text of views, which are in MySQL's language.
func (s *source) Details(ctx context.Context, schema string) (map[string]connectors.Details, error) {
	var rows [][]string
	err := s.pool.Inspect(ctx, func(c *conn) (err error) {
		rows, err = c.queryText(`SELECT table_name, constraint_name, update_rule, delete_rule
			FROM information_schema.referential_constraints WHERE constraint_schema = ` + quoteText(schema) + `
			UNION ALL SELECT table_name, column_name, '', '' FROM information_schema.columns
			WHERE extra LIKE '%auto_increment%' AND table_schema = ` + quoteText(schema))
		return err
	})
	all := map[string]connectors.Details{}
	for _, row := range rows {
		table, name, onUpdate, onDelete := row[0], row[1], row[2], row[3]
		if all[table].Columns == nil {
			all[table] = connectors.Details{Columns: map[string]connectors.ColumnDetails{}, Constraints: map[string]connectors.ConstraintDetails{}}
		}
		if onUpdate == "" {
			all[table].Columns[name] = connectors.ColumnDetails{Identity: "d"}
		} else {
			all[table].Constraints[name] = connectors.ConstraintDetails{Kind: "f", OnUpdate: actionCodes[onUpdate], OnDelete: actionCodes[onDelete]}
		}
	}
	return all, err
}
