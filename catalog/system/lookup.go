package system

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/catalog/mount"
	"fedproxy/sql/functions"
	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/parse"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func init() {
	for name, reg := range map[string]types.OID{
		"to_regclass": types.Regclass, "to_regtype": types.Regtype, "to_regproc": types.Regproc, "to_regprocedure": types.Regprocedure,
		"to_regoper": types.Regoper, "to_regoperator": types.Regoperator, "to_regnamespace": types.Regnamespace,
		"to_regrole": types.Regrole, "to_regcollation": types.Regcollation,
	} {
		define(name, func(s *Scope, args []types.Value) (types.Value, error) {
			id, err := s.ObjectID(reg, args[0].Str())
			if slices.Contains(notFound, pgerr.CodeOf(err)) {
				return types.Null, nil
			}
			return oid(id), err
		})
	}
}

// notFound are the errors that the to_reg functions turn into NULL.
var notFound = []pgerr.Code{pgerr.UndefinedTable, pgerr.UndefinedObject, pgerr.UndefinedFunction, pgerr.AmbiguousFunction, pgerr.InvalidSchemaName}

var errNameSyntax = pgerr.New(pgerr.InvalidName, "invalid name syntax")

// ObjectID reads a value of a reg* type.
func (s *Scope) ObjectID(reg types.OID, name string) (types.OID, error) {
	switch reg {
	case types.Regtype:
		return s.typeID(name)
	case types.Regprocedure:
		return s.procedureID(name)
	case types.Regoper, types.Regoperator:
		return s.operatorID(name, reg == types.Regoperator)
	}
	parts, err := functions.ParseIdent(name)
	if err != nil {
		return 0, errNameSyntax
	}
	parts = plan.Map(parts, mount.Clip)
	path, last := s.pathFor(parts)
	switch {
	case reg == types.Regclass:
		return s.relationID(parts)
	case reg == types.Regproc:
		return procID(path, last)
	case reg == types.Regcollation:
		if row := fixedRow("pg_collation", "collname", text(last)); row != nil && slices.Contains(path, pgCatalog) {
			return oidOf(row["oid"]), nil
		}
		return 0, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, last)
	case reg != types.Regrole && reg != types.Regnamespace:
		return 0, pgerr.Unsupported("text search")
	case len(parts) > 1:
		return 0, errNameSyntax
	case reg == types.Regrole:
		return s.roleID(last)
	}
	return s.namespaceID(last)
}

// pathFor splits a name into the schemas to search and its last part.
func (s *Scope) pathFor(parts []string) (path []string, name string) {
	if n := len(parts); n > 1 {
		return parts[n-2 : n-1], parts[n-1]
	}
	return s.path, parts[0]
}

// relationID looks for an index if no table has the name.
func (s *Scope) relationID(parts []string) (types.OID, error) {
	table, err := s.find(s.ctx, parts)
	if err != nil {
		return 0, err
	}
	if table != nil {
		return table.OID, nil
	}
	inv, err := s.inventory()
	if err != nil {
		return 0, err
	}
	path, name := s.pathFor(parts)
	if r := inv.relationNamed(path, name); r != nil && r.kind == kindIndex {
		return r.oid, nil
	}
	if len(parts) == 2 && inv.byName[parts[0]] == nil {
		return 0, errNoSchema(parts[0])
	}
	return 0, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, strings.Join(parts, "."))
}

func errNoSchema(name string) error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (s *Scope) namespaceID(name string) (types.OID, error) {
	inv, err := s.inventory()
	if err != nil {
		return 0, err
	}
	if ns := inv.byName[name]; ns != nil {
		return ns.oid, nil
	}
	return 0, errNoSchema(name)
}

func (s *Scope) roleID(name string) (types.OID, error) {
	if role := s.roles.Role(name); role != nil {
		return role.OID, nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

func procID(path []string, name string) (types.OID, error) {
	switch found := plan.Keep(procsNamed(name), func(p *signatures.Proc) bool { return slices.Contains(path, p.Schema) }); len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, name)
	case 1:
		return found[0].OID, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, name)
}

// builtinNames reads the names of functions in the generated rows.
type builtinNames struct{ types.Objects }

func (builtinNames) ObjectID(_ types.OID, name string) (types.OID, error) {
	return procID([]string{pgCatalog}, name)
}

// parseObject reads a name with the grammar of DROP, which has a form for each kind of object.
func parseObject(kind, name string) (*pg.Node, error) {
	statements, err := parse.Statements("DROP " + kind + " " + name + "\nCASCADE")
	if err != nil || len(statements) != 1 || len(statements[0].Node.GetDropStmt().GetObjects()) != 1 {
		return nil, pgerr.New(pgerr.SyntaxError, `invalid %s name "%s"`, strings.ToLower(kind), name)
	}
	return statements[0].Node.GetDropStmt().GetObjects()[0], nil
}

func nameParts(nodes []*pg.Node) []string {
	return plan.Map(nodes, func(n *pg.Node) string { return n.GetString_().GetSval() })
}

func (s *Scope) typeID(name string) (types.OID, error) {
	node, err := parseObject("TYPE", name)
	if err != nil {
		return 0, err
	}
	return s.parsedTypeID(node.GetTypeName())
}

// parsedTypeID gives 0 for nil, which is the NONE of a prefix operator.
func (s *Scope) parsedTypeID(parsed *pg.TypeName) (types.OID, error) {
	if parsed == nil {
		return 0, nil
	}
	parts, isArray := nameParts(parsed.GetNames()), len(parsed.GetArrayBounds()) > 0
	path, name := s.pathFor(parts)
	id, found := types.ByName(name)
	t := id.Type()
	if !found || path[0] != pgCatalog {
		inv, err := s.inventory()
		if err != nil {
			return 0, err
		}
		t = inv.typeNamed(path, name).Type()
		if user := inv.userTypes.byOID[t.OID]; user != nil {
			t.Enum = user.enum
		}
	}
	if isArray {
		t = t.ArrayOf()
	}
	if t.OID == 0 {
		return 0, pgerr.New(pgerr.UndefinedObject, `type "%s%s" does not exist`, strings.Join(parts, "."), either(isArray, "[]", ""))
	}
	return t.OID, nil
}

// parseSignature reads name(type, ...).
func (s *Scope) parseSignature(kind, signature string) (parts []string, args []types.OID, err error) {
	node, err := parseObject(kind, signature)
	if err != nil {
		return nil, nil, err
	}
	object := node.GetObjectWithArgs()
	if object.GetArgsUnspecified() {
		return nil, nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a left parenthesis")
	}
	for _, arg := range object.GetObjargs() {
		id, err := s.parsedTypeID(arg.GetTypeName())
		if err != nil {
			return nil, nil, err
		}
		args = append(args, id)
	}
	return nameParts(object.GetObjname()), args, nil
}

func (s *Scope) procedureID(signature string) (types.OID, error) {
	parts, args, err := s.parseSignature("FUNCTION", signature)
	if err != nil {
		return 0, err
	}
	path, name := s.pathFor(parts)
	for _, p := range procsNamed(name) {
		if slices.Contains(path, p.Schema) && slices.Equal(p.Args, args) {
			return p.OID, nil
		}
	}
	return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, signature)
}

func (s *Scope) operatorID(name string, withArgs bool) (types.OID, error) {
	found := operatorsNamed(strings.TrimPrefix(name, pgCatalog+"."))
	if withArgs {
		parts, args, err := s.parseSignature("OPERATOR", name)
		if err != nil {
			return 0, err
		}
		found = plan.Keep(operatorsNamed(parts[len(parts)-1]), func(op signatures.Operator) bool {
			return slices.Equal(args, []types.OID{op.Left, op.Right})
		})
	}
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", name)
	case 1:
		return found[0].OID, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", name)
}
