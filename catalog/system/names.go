package system

import (
	"slices"
	"strconv"
	"strings"

	"fedproxy/catalog/roles"
	"fedproxy/sql/functions"
	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// QualifiedName spells a name with its schema.
func QualifiedName(schema, name string) string {
	return functions.QuoteIdent(schema) + "." + functions.QuoteIdent(name)
}

// spell writes a name with its schema only if the search path does not lead to it.
func spell(visible bool, schema, name string) string {
	if visible {
		return functions.QuoteIdent(name)
	}
	return QualifiedName(schema, name)
}

// ObjectName prints a value of a reg* type. An OID that the user does not see stays a number.
func (s *Scope) ObjectName(reg, id types.OID) string {
	if name := s.objectName(reg, id); name != "" {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

func (s *Scope) objectName(reg, id types.OID) string {
	switch reg {
	case types.Regtype:
		return s.typeName(id.Type())
	case types.Regproc, types.Regprocedure:
		return s.procName(procs().byOID[id], reg == types.Regprocedure)
	case types.Regoper, types.Regoperator:
		return operatorName(id, reg == types.Regoperator)
	case types.Regrole:
		if role := s.roleByOID(id); role != nil {
			return functions.QuoteIdent(role.Name)
		}
	case types.Regcollation:
		if row := fixedRow("pg_collation", "oid", oid(id)); row != nil {
			return functions.QuoteIdent(row["collname"].Str())
		}
	case types.Regclass, types.Regnamespace:
		// If the statement was cancelled, its rows go nowhere.
		inv, err := s.inventory()
		if err != nil {
			break
		}
		if r := inv.relations.byOID[id]; r != nil && reg == types.Regclass {
			return s.relationName(inv, r)
		}
		if ns := inv.namespaces.byOID[id]; ns != nil && reg == types.Regnamespace {
			return functions.QuoteIdent(ns.name)
		}
	}
	return ""
}

func (s *Scope) relationName(inv *inventory, r *relation) string {
	return spell(inv.relationNamed(s.path, r.name) == r, r.namespace.name, r.name)
}

// relationNamed returns the first relation of a name along a path, or nil.
func (inv *inventory) relationNamed(path []string, name string) *relation {
	for _, schema := range path {
		if ns := inv.byName[schema]; ns != nil && ns.relations[name] != nil {
			return ns.relations[name]
		}
	}
	return nil
}

// typeNamed returns the first type of a name along a path, or 0.
func (inv *inventory) typeNamed(path []string, name string) types.OID {
	for _, schema := range path {
		if id, ok := types.ByName(name); ok && schema == pgCatalog {
			return id
		}
		if ns := inv.byName[schema]; ns != nil && ns.userTypes[name] != nil {
			return ns.userTypes[name].oid
		}
	}
	return 0
}

// typeName spells a type as format_type does, or returns "" if the user does not see it.
func (s *Scope) typeName(t types.Type) string {
	if types.Info(t.OID) != nil {
		return builtinTypeName(t)
	}
	inv, err := s.inventory()
	if err != nil || inv.userTypes.byOID[t.OID] == nil {
		return ""
	}
	user := inv.userTypes.byOID[t.OID]
	if user.enum != nil && t.OID == user.enum.ArrayOID {
		return s.typeName(user.enum.Type()) + "[]"
	}
	return spell(inv.typeNamed(s.path, user.name) == t.OID, user.namespace.name, user.name)
}

func builtinTypeName(t types.Type) string {
	if name := t.Info().Name; strings.HasSuffix(name, "vector") && name[0] != '_' {
		return name // These have elements, but are not spelt as arrays.
	}
	return t.String()
}

func typeList(oids []types.OID, separator string) string {
	return strings.Join(plan.Map(oids, func(id types.OID) string { return builtinTypeName(id.Type()) }), separator)
}

func (s *Scope) procName(p *signatures.Proc, withArgs bool) string {
	if p == nil {
		return ""
	}
	visible := slices.Contains(s.path, p.Schema)
	if withArgs {
		return spell(visible, p.Schema, p.Name) + "(" + typeList(p.Args, ",") + ")"
	}
	return spell(visible && len(procsNamed(p.Name)) == 1, p.Schema, p.Name)
}

func operatorName(id types.OID, withArgs bool) string {
	all := signatures.Operators()
	i := slices.IndexFunc(all, func(op signatures.Operator) bool { return op.OID == id })
	switch {
	case i < 0:
		return ""
	case withArgs:
		left := either(all[i].Left == 0, "NONE", builtinTypeName(all[i].Left.Type()))
		return all[i].Name + "(" + left + "," + builtinTypeName(all[i].Right.Type()) + ")"
	case len(operatorsNamed(all[i].Name)) > 1:
		return pgCatalog + "." + all[i].Name
	}
	return all[i].Name
}

func operatorsNamed(name string) []signatures.Operator {
	return plan.Keep(signatures.Operators(), func(op signatures.Operator) bool { return op.Name == name })
}

func (s *Scope) roleByOID(id types.OID) *roles.Role {
	all := s.roles.All()
	if i := slices.IndexFunc(all, func(r *roles.Role) bool { return r.OID == id }); i >= 0 {
		return all[i]
	}
	return nil
}
