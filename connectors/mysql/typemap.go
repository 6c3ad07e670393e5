package mysql

import (
	"strings"

	"fedproxy/sql/types"
)

// columnType is a type as information_schema.columns describes it.
type columnType struct {
	// name is the bare data_type, and full the column_type with its sizes and attributes.
	name, full string
	// length counts characters; precision counts digits, or the bits of a BIT.
	length, precision, scale int
}

// plainTypes are those whose twins do not depend on a size or a sign.
var plainTypes = map[string]types.OID{
	"tinyint": types.Int2, "year": types.Int2, "mediumint": types.Int4,
	"float": types.Float4, "double": types.Float8,
	"date": types.Date, "datetime": types.Timestamp, "timestamp": types.Timestamptz, "time": types.Interval,
	"binary": types.Bytea, "varbinary": types.Bytea,
	"tinyblob": types.Bytea, "blob": types.Bytea, "mediumblob": types.Bytea, "longblob": types.Bytea,
	"json": types.JSON, "uuid": types.UUID,
}

// unsignedDigits are those of the largest 64-bit number.
const unsignedDigits = 20

// local returns the type as which a column is read: text, if it has no twin.
func (t columnType) local() types.Type {
	if oid, ok := plainTypes[t.name]; ok {
		return oid.Type()
	}
	switch t.name {
	case "smallint":
		return t.bySign(types.Int2, types.Int4.Type())
	case "int":
		return t.bySign(types.Int4, types.Int8.Type())
	case "bigint":
		return t.bySign(types.Int8, types.NumericType(unsignedDigits, 0))
	case "decimal":
		return types.NumericType(t.precision, t.scale)
	case "bit":
		return bitType(t.precision)
	case "char":
		return stringType(types.Bpchar, t.length)
	case "varchar":
		return stringType(types.Varchar, t.length)
	default:
		return types.Text.Type()
	}
}

func (t columnType) bySign(signed types.OID, unsigned types.Type) types.Type {
	if strings.Contains(t.full, "unsigned") {
		return unsigned
	}
	return signed.Type()
}

func bitType(bits int) types.Type {
	switch bits {
	case 1:
		return types.Bool.Type()
	case 64:
		return types.NumericType(unsignedDigits, 0)
	default:
		return types.Int8.Type()
	}
}

// stringType is text for a length of 0, which PostgreSQL does not allow.
func stringType(oid types.OID, length int) types.Type {
	if length == 0 {
		return types.Text.Type()
	}
	return types.CharType(oid, length)
}

// hasZeroDates reports whether a column of type t may hold a date that does not exist, which is read as NULL.
func hasZeroDates(t types.Type) bool {
	return t.OID == types.Date || t.OID == types.Timestamp || t.OID == types.Timestamptz
}
