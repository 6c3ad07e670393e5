package postgres

import (
	"hash/crc32"
	"slices"

	"fedproxy/sql/types"
)

// remoteTypes are rows of the source's pg_type.
type remoteTypes map[types.OID]remoteType

type remoteType struct {
	Kind, Schema, Name string
	// Spelling is the name as SQL writes it.
	Spelling      string
	Base, Element types.OID
	BaseMod       int32
	Labels        []string
}

const (
	kindDomain = "d"
	kindEnum   = "e"
)

// base sees through domains.
func (known remoteTypes) base(oid types.OID, mod int32) (types.OID, int32) {
	for t := known[oid]; t.Kind == kindDomain; t = known[oid] {
		oid, mod = t.Base, t.BaseMod
	}
	return oid, mod
}

// localType returns the type as which a column is read: text, if fedproxy has no better. The caller holds s.mu.
func (s *source) localType(known remoteTypes, oid types.OID, mod int32) types.Type {
	remote := known[oid]
	switch {
	case remote.Kind == kindEnum:
		return s.enum(oid, remote).Type()
	case known[remote.Element].Kind == kindEnum:
		return s.enum(remote.Element, known[remote.Element]).Type().ArrayOf()
	case remote.Schema == "pg_catalog" && oid.Type().Portable():
		return types.WithMod(oid, mod)
	}
	return types.Text.Type()
}

// firstEnumOID starts the 2^30 OIDs of sources' enums.
const firstEnumOID = 1 << 30

// enum returns the same pointer for as long as the type stays the same. Its
// OIDs come from its name, since clients remember them across restarts.
func (s *source) enum(oid types.OID, remote remoteType) *types.Enum {
	old := s.enums[oid]
	if old != nil && old.Name == remote.Name && old.RemoteSchema == remote.Schema && slices.Equal(old.Labels, remote.Labels) {
		return old
	}
	hash := crc32.ChecksumIEEE([]byte(string(s.origin) + "\x00" + remote.Schema + "\x00" + remote.Name))
	local := types.OID(firstEnumOID + hash%firstEnumOID&^1)
	s.enums[oid] = &types.Enum{Name: remote.Name, OID: local, ArrayOID: local + 1, RemoteSchema: remote.Schema, Labels: remote.Labels}
	return s.enums[oid]
}
