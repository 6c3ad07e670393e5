package roles

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"fedproxy/sql/types"
)

// The roles that always exist.
const (
	// Admin is the first user. It stays a superuser.
	Admin = "admin"
	// ReadAllData lets its members read every schema and table.
	ReadAllData = "pg_read_all_data"
	// Public holds what is granted to everyone. It is not listed.
	Public = "public"
)

// The OIDs are PostgreSQL's.
const (
	adminOID       types.OID = 10
	readAllDataOID types.OID = 6181
	firstUserOID   types.OID = 16384
)

// NoLimit is the ConnectionLimit of a role that has none.
const NoLimit = -1

// Role is a user or a group. Its JSON form is what the store keeps.
type Role struct {
	Name      string    `json:"name"`
	OID       types.OID `json:"oid"`
	Superuser bool      `json:"superuser"`
	Login     bool      `json:"login"`
	// Inherit gives the role the privileges of those that it is a member of.
	Inherit         bool `json:"inherit"`
	ConnectionLimit int  `json:"connection_limit"`
	// Verifier checks the password, and is empty if there is none.
	Verifier string `json:"verifier,omitempty"`
	// ValidUntil is when the password expires, or zero for never.
	ValidUntil time.Time `json:"valid_until,omitzero"`
	MemberOf   []string  `json:"member_of,omitempty"`
	// Grants are sorted.
	Grants []Grant `json:"grants,omitempty"`
	// Settings are the defaults of the role's sessions.
	Settings map[string]string `json:"settings,omitempty"`
}

// Grant is SELECT on a table, or USAGE on the schema if Table is empty.
type Grant struct {
	Schema string `json:"schema"`
	Table  string `json:"table,omitempty"`
}

func compareGrants(a, b Grant) int {
	return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Table, b.Table))
}

// Set is all roles at one moment. Callers must not change the Roles that it returns.
type Set struct {
	byName map[string]*Role
}

// Initial returns the roles of a new server.
func Initial() *Set {
	return &Set{byName: map[string]*Role{
		Admin:       {Name: Admin, OID: adminOID, Superuser: true, Login: true, Inherit: true, ConnectionLimit: NoLimit},
		ReadAllData: {Name: ReadAllData, OID: readAllDataOID, Inherit: true, ConnectionLimit: NoLimit},
		Public:      {Name: Public},
	}}
}

// Role returns the role of that name, or nil.
func (s *Set) Role(name string) *Role {
	if name == Public {
		return nil
	}
	return s.byName[name]
}

// All returns the roles in the order of their OIDs.
func (s *Set) All() []*Role {
	all := slices.SortedFunc(maps.Values(s.byName), func(a, b *Role) int { return cmp.Compare(a.OID, b.OID) })
	return slices.DeleteFunc(all, func(r *Role) bool { return r.Name == Public })
}

// IsSuperuser reports whether user exists and is a superuser.
func (s *Set) IsSuperuser(user string) bool {
	role := s.Role(user)
	return role != nil && role.Superuser
}

// IsMember reports whether user is role or belongs to it, at any depth. A superuser belongs to all.
func (s *Set) IsMember(user, role string) bool {
	return s.IsSuperuser(user) || s.belongsTo(user, role)
}

func (s *Set) belongsTo(user, role string) bool {
	return slices.ContainsFunc(s.reach(user, false), func(r *Role) bool { return r.Name == role })
}

// CanUseSchema reports whether user has USAGE on a source's schema.
func (s *Set) CanUseSchema(user, schema string) bool { return s.holds(user, Grant{Schema: schema}) }

// CanSelect reports whether user has SELECT on a source's table and USAGE on its schema.
func (s *Set) CanSelect(user, schema, table string) bool {
	return s.CanUseSchema(user, schema) && s.holds(user, Grant{Schema: schema, Table: table})
}

func (s *Set) holds(user string, grant Grant) bool {
	if s.IsSuperuser(user) {
		return true
	}
	if s.byName[user] == nil {
		return false
	}
	return slices.ContainsFunc(append(s.reach(user, true), s.byName[Public]), func(r *Role) bool {
		_, granted := slices.BinarySearchFunc(r.Grants, grant, compareGrants)
		return granted || r.Name == ReadAllData
	})
}

// reach returns user and the roles that it belongs to, or only those that it inherits from.
func (s *Set) reach(user string, inherited bool) []*Role {
	if s.byName[user] == nil {
		return nil
	}
	found := []*Role{s.byName[user]}
	for i := 0; i < len(found); i++ {
		if inherited && !found[i].Inherit {
			continue
		}
		for _, name := range found[i].MemberOf {
			if group := s.byName[name]; !slices.Contains(found, group) {
				found = append(found, group)
			}
		}
	}
	return found
}

// FindGrant returns a grant that matches, whoever holds it.
func (s *Set) FindGrant(matches func(Grant) bool) (Grant, bool) {
	for _, role := range s.byName {
		if i := slices.IndexFunc(role.Grants, matches); i >= 0 {
			return role.Grants[i], true
		}
	}
	return Grant{}, false
}
