package system

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

// OIDs and numbers that are the same in every PostgreSQL.
const (
	ownerOID         types.OID = 10
	pgCatalogOID     types.OID = 11
	heapMethod       types.OID = 2
	defaultCollation types.OID = 100
	defaultSpace     types.OID = 1663
	frozenXID                  = 2
	utf8Encoding               = 6
)

// parseRows reads a relation's rows from CSV with a header. An empty field is NULL.
func parseRows(relation, csv string) (rows []Row) {
	table, lines := Relation(pgCatalog, relation), readCSV(csv)
	format := &types.Format{Objects: builtinNames{}}
	for _, line := range lines[1:] {
		row := Row{}
		for i, field := range line {
			if column := table.Columns[i]; field != "" {
				row[column.Name] = must(types.Parse(column.Type, field, format))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// fixed has the rows of the relations that were copied from PostgreSQL.
var fixed = sync.OnceValue(func() map[string][]Row {
	all := map[string][]Row{}
	for _, file := range must(data.ReadDir("data")) {
		if name := strings.TrimSuffix(file.Name(), ".csv"); Relation(pgCatalog, name) != nil {
			all[name] = parseRows(name, string(must(data.ReadFile("data/"+file.Name()))))
		}
	}
	return all
})

func fixedRows(relation string) filler {
	return func(_ *inventory, add func(Row)) {
		for _, row := range fixed()[relation] {
			add(row)
		}
	}
}

// fixedRow finds a row of a copied relation by one of its columns, or returns nil.
func fixedRow(relation, column string, value types.Value) Row {
	for _, row := range fixed()[relation] {
		if row[column] == value {
			return row
		}
	}
	return nil
}

// typeRows is the built-in part of pg_type.
type typeRows struct {
	catalogOf[Row]
	// rowTypes are by the OID of the relation.
	rowTypes map[types.OID]types.OID
}

var builtinTypes = sync.OnceValue(func() typeRows {
	all := typeRows{rowTypes: map[types.OID]types.OID{}}
	for _, row := range parseRows("pg_type", types.CatalogCSV) {
		all.add(oidOf(row["oid"]), row)
		all.rowTypes[oidOf(row["typrelid"])] = oidOf(row["oid"])
	}
	return all
})

var procs = sync.OnceValue(func() (all catalogOf[*signatures.Proc]) {
	for i := range signatures.Procs() {
		all.add(signatures.Procs()[i].OID, &signatures.Procs()[i])
	}
	return all
})

func oidOf(v types.Value) types.OID { return types.OID(v.Int()) }

func pgProc(_ *inventory, add func(Row)) {
	for _, p := range procs().list {
		modes := plan.Map([]byte(p.Modes), types.NewChar)
		add(Row{
			"oid": oid(p.OID), "proname": text(p.Name), "pronamespace": oid(builtin().namespaces[p.Schema]), "proowner": oid(ownerOID),
			"prolang": oid(p.Language), "procost": types.NewFloat(float64(p.Cost)), "prorows": types.NewFloat(float64(p.Rows)),
			"provariadic": oid(p.Variadic), "prokind": types.NewChar(p.Kind), "proleakproof": flag(p.Leakproof),
			"proisstrict": flag(p.Strict), "proretset": flag(p.ReturnsSet),
			"provolatile": types.NewChar(p.Volatility), "proparallel": types.NewChar(p.Parallel),
			"pronargs": number(len(p.Args)), "pronargdefaults": number(len(p.Defaults)), "prorettype": oid(p.Result),
			"proargtypes":    types.NewVector(plan.Map(p.Args, oid)),
			"proallargtypes": optionalList(plan.Map(p.AllArgs, oid)), "proargmodes": optionalList(modes),
			"proargnames": optionalList(plan.Map(p.Names, text)), "prosrc": text(p.Source),
			"proargdefaults": expressionTree(plainText(defaultList(p))),
		})
	}
}

func optionalList(elems []types.Value) types.Value { return when(len(elems) > 0, types.NewList(elems)) }

func pgOperator(_ *inventory, add func(Row)) {
	for _, op := range signatures.Operators() {
		add(Row{
			"oid": oid(op.OID), "oprname": text(op.Name), "oprnamespace": oid(pgCatalogOID), "oprowner": oid(ownerOID),
			"oprkind": code(either(op.Left == 0, "l", "b")), "oprcanmerge": flag(op.CanMerge), "oprcanhash": flag(op.CanHash),
			"oprleft": oid(op.Left), "oprright": oid(op.Right), "oprresult": oid(op.Result),
			"oprcom": oid(op.Commutator), "oprnegate": oid(op.Negator), "oprcode": oid(op.Proc),
		})
	}
}

func pgCast(_ *inventory, add func(Row)) {
	for _, c := range signatures.Casts() {
		add(Row{
			"oid": oid(c.OID), "castsource": oid(c.Source), "casttarget": oid(c.Target), "castfunc": oid(c.Proc),
			"castcontext": types.NewChar(c.Context), "castmethod": types.NewChar(c.Method),
		})
	}
}

func pgDatabase(_ *inventory, add func(Row)) {
	add(Row{
		"oid": oid(DatabaseOID), "datname": text(DatabaseName), "datdba": oid(ownerOID), "encoding": number(utf8Encoding),
		"datlocprovider": code("c"), "datallowconn": yes, "datconnlimit": number(-1), "dattablespace": oid(defaultSpace),
		"datcollate": text("C.UTF-8"), "datctype": text("C.UTF-8"),
	})
}

func pgTimezoneNames(_ *inventory, add func(Row)) {
	for _, zone := range datetime.Zones() {
		now := time.Now().In(zone)
		abbreviation, offset := now.Zone()
		add(Row{"name": text(zone.String()), "abbrev": text(abbreviation), "utc_offset": seconds(offset), "is_dst": flag(now.IsDST())})
	}
}

func pgTimezoneAbbrevs(_ *inventory, add func(Row)) {
	for _, a := range datetime.Abbreviations() {
		add(Row{"abbrev": text(a.Name), "utc_offset": seconds(a.Offset), "is_dst": flag(a.Summer)})
	}
}

func seconds(n int) types.Value { return types.NewSpan(types.Span{Micros: int64(n) * 1e6}) }

// procsNamed returns the built-in functions of a name.
func procsNamed(name string) []*signatures.Proc {
	all := procs().list
	first, _ := slices.BinarySearchFunc(all, name, func(p *signatures.Proc, name string) int { return cmp.Compare(p.Name, name) })
	last := first
	for last < len(all) && all[last].Name == name {
		last++
	}
	return all[first:last]
}
