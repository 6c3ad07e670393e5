package sqlite

import (
	"regexp"
	"strconv"
	"strings"

	"fedproxy/sql/types"
)

// namedTypes are the declared types that are not read as text. SQLite holds every
// integer and float in 64 bits and ignores lengths, so the types here do too.
var namedTypes = map[string]types.OID{
	"int": types.Int8, "integer": types.Int8, "tinyint": types.Int8, "smallint": types.Int8, "mediumint": types.Int8,
	"bigint": types.Int8, "big int": types.Int8, "int2": types.Int8, "int4": types.Int8, "int8": types.Int8,
	"real": types.Float8, "float": types.Float8, "double": types.Float8, "double precision": types.Float8,
	"numeric": types.Numeric, "decimal": types.Numeric, "boolean": types.Bool, "bool": types.Bool,
	"date": types.Date, "time": types.Time, "datetime": types.Timestamp, "timestamp": types.Timestamp,
	"timestamptz": types.Timestamptz, "timestamp with time zone": types.Timestamptz,
	"blob": types.Bytea, "json": types.JSON, "uuid": types.UUID,
}

var declaration = regexp.MustCompile(`^(?:unsigned )?(.*?)(?: unsigned)? ?(?:\( ?(\d{1,3}) ?(?:, ?(\d{1,3}) ?)?\))?$`)

// typeOf returns the type that a column of the declared type is read as.
func typeOf(declared string) types.Type {
	parts := declaration.FindStringSubmatch(strings.Join(strings.Fields(strings.ToLower(declared)), " "))
	oid, ok := namedTypes[parts[1]]
	if !ok {
		return types.Text.Type()
	}
	precision, _ := strconv.Atoi(parts[2]) // 0 if it is absent
	scale, _ := strconv.Atoi(parts[3])
	if oid == types.Numeric && precision > 0 {
		return types.NumericType(precision, scale)
	}
	return oid.Type()
}
