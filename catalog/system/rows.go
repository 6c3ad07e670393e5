package system

import (
	"fmt"
	"maps"
	"slices"

	"fedproxy/spool/batch"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// filler makes the rows of one system relation.
type filler func(inv *inventory, add func(Row))

// fillers are by the relation's name. The other relations show the session's live state, or are empty.
var fillers = map[string]filler{
	"pg_aggregate":  fixedRows("pg_aggregate"),
	"pg_am":         fixedRows("pg_am"),
	"pg_collation":  fixedRows("pg_collation"),
	"pg_language":   fixedRows("pg_language"),
	"pg_opclass":    fixedRows("pg_opclass"),
	"pg_opfamily":   fixedRows("pg_opfamily"),
	"pg_range":      fixedRows("pg_range"),
	"pg_tablespace": fixedRows("pg_tablespace"),
	"pg_cast":       pgCast,
	"pg_operator":   pgOperator,
	"pg_proc":       pgProc,
	"pg_database":   pgDatabase,

	"pg_timezone_names":   pgTimezoneNames,
	"pg_timezone_abbrevs": pgTimezoneAbbrevs,

	"pg_namespace":   pgNamespace,
	"pg_class":       pgClass,
	"pg_attribute":   pgAttribute,
	"pg_attrdef":     pgAttrdef,
	"pg_index":       pgIndex,
	"pg_constraint":  pgConstraint,
	"pg_inherits":    pgInherits,
	"pg_description": pgDescription,
	"pg_type":        pgType,
	"pg_enum":        pgEnum,

	"pg_tables":             pgTables,
	"pg_views":              pgViews,
	"pg_matviews":           pgMatviews,
	"pg_indexes":            pgIndexes,
	"pg_stat_database":      pgStatDatabase,
	"pg_stat_all_indexes":   pgStatIndexes,
	"pg_stat_user_indexes":  pgStatIndexes,
	"pg_statio_user_tables": pgStatTables,
	"pg_stat_all_tables":    pgStatTables,
	"pg_stat_user_tables":   pgStatTables,

	"pg_roles":           pgRoles,
	"pg_authid":          forSuperusers(pgAuthid),
	"pg_user":            pgUser,
	"pg_shadow":          forSuperusers(pgUser),
	"pg_group":           pgGroup,
	"pg_auth_members":    pgAuthMembers,
	"pg_db_role_setting": pgDBRoleSetting,

	"information_schema_catalog_name": catalogName,
	"character_sets":                  characterSets,
	"schemata":                        schemata,
	"tables":                          tables,
	"views":                           views,
	"columns":                         columns,
	"table_constraints":               tableConstraints,
	"check_constraints":               checkConstraints,
	"key_column_usage":                keyColumnUsage,
	"referential_constraints":         referentialConstraints,
	"constraint_column_usage":         constraintColumnUsage,
	"constraint_table_usage":          constraintTableUsage,
	"enabled_roles":                   enabledRoles,
	"column_privileges":               privilegesByColumn,
	"role_column_grants":              privilegesByColumn,
	"table_privileges":                tablePrivileges,
	"role_table_grants":               tablePrivileges,
}

// toBatches gathers rows into batches that have all of a relation's columns.
func toBatches(table *plan.Table, fill func(add func(Row))) (batches []*batch.Batch, err error) {
	builder := batch.NewBuilder(plan.Map(table.Columns, func(c plan.TableColumn) types.Type { return c.Type }))
	blank := plan.Map(table.Columns, func(c plan.TableColumn) types.Value { return blankValue(table, c) })
	ordinals := make(map[string]int, len(table.Columns))
	for i, c := range table.Columns {
		ordinals[c.Name] = i
	}
	values := slices.Clone(blank)
	fill(func(row Row) {
		copy(values, blank)
		for name, value := range row {
			i, known := ordinals[name]
			if values[i] = value; !known {
				err = fmt.Errorf("%s has no column %s", table.Name, name)
			}
		}
		if err == nil {
			err = builder.AppendRow(values)
		}
		if builder.Full() {
			batches = append(batches, builder.Flush())
		}
	})
	if builder.Rows() > 0 {
		batches = append(batches, builder.Flush())
	}
	return batches, err
}

// blankValue is a column's value in a Row that leaves it out.
func blankValue(table *plan.Table, c plan.TableColumn) types.Value {
	switch {
	case c == tableOIDColumn:
		return oid(table.OID)
	case c == xminColumn:
		return number(frozenXID)
	case !c.NotNull:
		return types.Null
	case c.Type.OID == types.Char:
		return types.NewChar(0)
	case c.Type.IsArray():
		return types.NewList(nil)
	case c.Type.Layout().Width() > 0:
		return number(0)
	}
	return text("")
}

// with returns a row that has more columns.
func with(row Row, more Row) Row {
	maps.Copy(row, more)
	return row
}

var yes, no = types.NewBool(true), types.NewBool(false)

func text(s string) types.Value      { return types.NewStr(s) }
func number(n int) types.Value       { return types.NewInt(int64(n)) }
func oid(id types.OID) types.Value   { return types.NewInt(int64(id)) }
func flag(b bool) types.Value        { return types.NewBool(b) }
func numbers(list []int) types.Value { return types.NewList(plan.Map(list, number)) }

// code makes a "char" of one letter, or of none.
func code(letter string) types.Value { return types.NewChar((letter + "\x00")[0]) }

// optional makes NULL of an empty string.
func optional(s string) types.Value { return when(s != "", text(s)) }

// when makes NULL of a value unless a condition holds.
func when(condition bool, value types.Value) types.Value {
	if !condition {
		return types.Null
	}
	return value
}

// either is a conditional expression.
func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}
