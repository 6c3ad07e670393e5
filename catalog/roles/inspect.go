package roles

import "slices"

// Everyone returns the role that holds what was granted to PUBLIC.
func (s *Set) Everyone() *Role { return s.byName[Public] }

// Inherits reports whether user has the privileges of role without having to become it.
func (s *Set) Inherits(user, role string) bool {
	return slices.ContainsFunc(s.reach(user, true), func(r *Role) bool { return r.Name == role })
}
