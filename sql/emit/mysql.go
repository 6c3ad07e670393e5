package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// MySQLServer is what a statement depends on in a MySQL or MariaDB server.
type MySQLServer struct {
	MariaDB bool
	// MaxPacket is max_allowed_packet.
	MaxPacket int
}

// mysql expects a session in utf8mb4 and UTC, without ONLY_FULL_GROUP_BY.
//
// Every string that it computes on has the exact collation, and a char(n) lacks
// its padding. Integers are signed and have 64 bits, whatever their type.
type mysql struct {
	basic
	mariaDB bool
	// exact is the collation that compares code points and does not pad.
	exact     string
	keyBudget int
}

// node refuses a constant on the padded side of a join. MySQL merges that side's query, and min and max then miss the NULLs.
func (*mysql) node(g *generator, n plan.Node) *block {
	hasConstant := func(n plan.Node) bool {
		project, ok := n.(*plan.Project)
		return ok && slices.ContainsFunc(project.Items, func(item plan.Assignment) bool { return len(plan.References(item.Expr)) == 0 })
	}
	if join, ok := n.(*plan.Join); ok && join.Kind == plan.LeftJoin && plan.Contains(join.Right, hasConstant) {
		g.refuse("may keep a constant that a left join should make NULL")
	}
	return nil
}

// MySQL returns the dialect of a MySQL or MariaDB server.
func MySQL(server MySQLServer) Dialect {
	d := &mysql{mariaDB: server.MariaDB, exact: "utf8mb4_0900_bin", keyBudget: server.MaxPacket / 4 * 3}
	d.grammar = syntax{
		name: "MySQL", quote: "`", bareColumns: true, notDistinct: "<=>", rowKeyword: "ROW",
		columnLists: true, scalarSubqueries: true, maxTables: 61, maxNesting: 50,
	}
	if server.MariaDB {
		d.exact = "utf8mb4_nopad_bin"
		d.grammar.name, d.grammar.rowKeyword, d.grammar.columnLists = "MariaDB", "", false
	}
	return d
}

// storage groups the column types that are read alike.
type storage uint8

const (
	storedOther storage = iota
	storedNumber
	storedFloat
	storedCode
	storedString
	storedLabel
	storedBytes
	storedDate
	storedTime
	storedUUID
	storedGeometry
	storedVector
)

var storages = func() map[string]storage {
	byName := map[string]storage{}
	for kind, names := range map[storage]string{
		storedNumber: "tinyint smallint mediumint int bigint decimal", storedFloat: "float double", storedCode: "bit year",
		storedString: "char varchar tinytext text mediumtext longtext", storedLabel: "enum set",
		storedBytes: "binary varbinary tinyblob blob mediumblob longblob",
		storedDate:  "date datetime timestamp", storedTime: "time", storedUUID: "uuid", storedVector: "vector",
		storedGeometry: "geometry point linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

func baseType(c *storedColumn) string {
	if end := strings.IndexAny(c.RemoteType, "( "); end >= 0 {
		return c.RemoteType[:end]
	}
	return c.RemoteType
}

func storageOf(c *storedColumn) storage { return storages[baseType(c)] }

// longestSorted is the most characters that the session's max_sort_length is sure to cover.
const longestSorted = 16000

func isLong(c *storedColumn) bool {
	length, _ := c.Type.Length()
	name := baseType(c)
	return length > longestSorted || !strings.HasPrefix(name, "tiny") && (strings.HasSuffix(name, "text") || strings.HasSuffix(name, "blob"))
}

// read leaves the source set where the stored value compares as this one does,
// or for strings and dates, where it can narrow the search.
func (d *mysql) read(g *generator, c *storedColumn) term {
	raw := atom(c.ref)
	g.seen.long = g.seen.long || isLong(c)
	switch storageOf(c) {
	case storedNumber:
		if strings.Contains(c.RemoteType, "unsigned") {
			return castAs(raw, mysqlType(c.Type)).from(c)
		}
		return raw.from(c)
	case storedFloat:
		if c.RemoteType == "double" {
			return raw.from(c)
		}
		return castAs(raw, "DOUBLE")
	case storedCode:
		if c.Type.OID == types.Bool {
			return predicate(raw, "<> 0")
		}
		return castAs(castAs(raw, "UNSIGNED"), mysqlType(c.Type))
	case storedString:
		return d.readString(c)
	case storedBytes, storedTime:
		return raw.from(c)
	case storedDate:
		return caseOf(isRealDate(c), raw).from(c)
	case storedUUID:
		return d.asString(raw).from(c)
	default:
		return d.readAsText(g, c)
	}
}

func (d *mysql) readString(c *storedColumn) term {
	switch {
	case c.Collation == d.exact:
		return atom(c.ref).from(c)
	case isUnicode(c):
		return collate(atom(c.ref), d.exact).from(c)
	}
	return d.asString(atom(c.ref)).from(c)
}

func (d *mysql) readAsText(g *generator, c *storedColumn) term {
	t := atom(c.ref)
	switch kind := storageOf(c); {
	case c.Type.OID != types.Text:
		return g.refuse("computes on %s differently", c.RemoteType)
	case kind == storedGeometry:
		t = call("ST_AsText", t)
	case kind == storedVector && d.mariaDB:
		t = call("VEC_ToText", t)
	case kind == storedVector:
		t = call("VECTOR_TO_STRING", t)
	}
	g.seen.long = g.seen.long || storageOf(c) != storedLabel
	return d.asString(t)
}

func isUnicode(c *storedColumn) bool { return strings.HasPrefix(c.Collation, "utf8mb4_") }

func (d *mysql) asString(t term) term { return collate(castAs(t, "CHAR"), d.exact) }

// isRealDate is false or NULL for the zero, part-zero and impossible dates, which are read as NULL.
func isRealDate(c *storedColumn) term {
	if c.Type.OID == types.Timestamptz {
		return fill("YEAR($1) > 0", precCompare, atom(c.ref))
	}
	return fill("$1 + INTERVAL 0 DAY = $1 AND YEAR($1) > 0", precAnd, atom(c.ref))
}

// MySQLSendsAsStored reports whether a MySQL statement selects the column itself, and no expression of it.
func MySQLSendsAsStored(c *plan.TableColumn) bool {
	switch storageOf(&storedColumn{TableColumn: c}) {
	case storedFloat, storedGeometry, storedVector:
		return c.RemoteType == "double"
	case storedCode:
		return c.Type.OID == types.Bool
	case storedOther:
		return c.Type.OID != types.Text
	default:
		return true
	}
}

func (d *mysql) outputStored(g *generator, c *storedColumn) string {
	if MySQLSendsAsStored(c.TableColumn) {
		return c.ref
	}
	return d.read(g, c).sql
}

func (d *mysql) output(g *generator, t term, typ types.Type) string {
	if _, padded := typ.Length(); typ.OID == types.Bpchar && !padded {
		g.refuse("drops the padding of char values")
	}
	if isWide(typ) && t.mixedScales {
		g.refuse("gives all decimals of a column one scale")
	}
	return cmp.Or(t.unchecked, t.sql)
}

func (d *mysql) key(g *generator, t term, typ types.Type, p purpose) term {
	sorts := p == forGrouping || p == forSorting
	switch {
	case sorts && t.long && (isString(typ) || typ.OID == types.Bytea):
		g.refuse("sorts long strings by their beginnings only")
	case p == forGrouping && isFloat(typ):
		g.refuse("may group 0 and -0 apart")
	case p == forGrouping && isInteger(typ) && t.source != nil && t.source.scatters:
		// MySQL would walk the index to save sorting, and look up every row: ten times slower.
		return call("COALESCE", t)
	case p == forSorting && t.source != nil && storageOf(t.source) == storedNumber:
		return atom(t.source.ref)
	}
	return t
}

// mysqlType names typ as the target of a CAST, or is empty.
func mysqlType(typ types.Type) string {
	switch {
	case isInteger(typ), typ.OID == types.Bool:
		return "SIGNED"
	case isFloat(typ):
		return "DOUBLE"
	case isString(typ), typ.OID == types.UUID:
		return "CHAR"
	case typ.OID == types.Numeric:
		precision, scale, ok := typ.PrecisionScale()
		if !ok {
			precision, scale = mysqlMaxPrecision, int(typ.Digits.Scale)
		}
		if scale < 0 || scale > min(precision, mysqlMaxScale) || precision > mysqlMaxPrecision {
			return ""
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	}
	return map[types.OID]string{
		types.Date: "DATE", types.Timestamp: "DATETIME(6)", types.Timestamptz: "DATETIME(6)",
		types.Interval: "TIME(6)", types.Bytea: "BINARY",
	}[typ.OID]
}

func (d *mysql) aggregate(g *generator, a aggregation) term {
	switch name := a.Func.Name; {
	case name == "count", name == "min", name == "max":
		if a.Distinct && isFloat(a.Args[0].ResultType()) {
			return g.refuse("may count 0 and -0 apart")
		}
	case name == "avg":
		return g.refuse("rounds averages differently")
	case name != "sum" || !sumsAlike(a.Args[0].ResultType()):
		return g.lacks(callName(a.Func, a.Args))
	}
	t := g.simpleAggregate(a)
	g.seen.long = g.seen.long && a.Func.Name != "count"
	if a.Func.Name == "sum" && isInteger(a.Col.Type) {
		// The sum is a DECIMAL, on which later arithmetic would not overflow.
		bigint := infix(t, "DIV", integer(1), precProduct)
		bigint.unchecked = t.sql
		return bigint
	}
	return t
}

func sumsAlike(t types.Type) bool { return isInteger(t) || t.IsNarrow() }
