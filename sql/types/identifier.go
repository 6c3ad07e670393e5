package types

import (
	"math"
	"strconv"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/internal/ascii"
)

// The types whose values are OIDs that print as the names of objects.
const (
	Regproc       OID = 24
	Regprocedure  OID = 2202
	Regoper       OID = 2203
	Regoperator   OID = 2204
	Regclass      OID = 2205
	Regtype       OID = 2206
	Regconfig     OID = 3734
	Regdictionary OID = 3769
	Regnamespace  OID = 4089
	Regrole       OID = 4096
	Regcollation  OID = 4191
)

// Objects gives the names for regclass and its kin, which reg picks among.
type Objects interface {
	ObjectName(reg, id OID) string
	ObjectID(reg OID, name string) (OID, error)
}

// NamesObject reports whether t is regclass or one of its kin.
func (t Type) NamesObject() bool {
	switch t.OID {
	case Regproc, Regprocedure, Regoper, Regoperator, Regclass, Regtype,
		Regconfig, Regdictionary, Regnamespace, Regrole, Regcollation:
		return true
	}
	return false
}

// isIdentifier reports whether t is an unsigned number of 32 bits.
func (t Type) isIdentifier() bool {
	const xid, cid = 28, 29
	return t.OID == ObjectID || t.OID == xid || t.OID == cid || t.NamesObject()
}

// isOpaque reports whether t is one of the catalog's own types, which are held as their text.
func (t Type) isOpaque() bool {
	const nodeTree, aclItem, distinctCounts, dependencies, commonValues = 194, 1033, 3361, 3402, 5017
	switch t.OID {
	case nodeTree, aclItem, distinctCounts, dependencies, commonValues:
		return true
	}
	return false
}

type identifierCodec struct{ intCodec }

func (identifierCodec) parse(t Type, text string, f *Format) (Value, error) {
	if t.NamesObject() && !ascii.IsDigits(text) {
		return parseObjectName(t, text, f)
	}
	n, err := strconv.ParseInt(ascii.TrimSpace(text), 10, 64)
	if err == nil && (n < math.MinInt32 || n > math.MaxUint32) {
		err = strconv.ErrRange
	}
	return NewInt(int64(uint32(n))), describeIntError(ObjectID.Type(), text, err)
}

func parseObjectName(t Type, name string, f *Format) (Value, error) {
	if name == "-" {
		return NewInt(0), nil
	}
	if f.Objects == nil {
		return Null, pgerr.Unsupported("reading a name as %s here", t)
	}
	id, err := f.Objects.ObjectID(t.OID, name)
	return NewInt(int64(id)), err
}

func (c identifierCodec) appendText(buf []byte, t Type, v Value, f *Format) []byte {
	switch {
	case !t.NamesObject():
	case v.bits == 0 && t.OID != Regoper && t.OID != Regoperator:
		return append(buf, '-')
	case f.Objects != nil:
		return append(buf, f.Objects.ObjectName(t.OID, OID(v.bits))...)
	}
	return c.intCodec.appendText(buf, t, v, f)
}

func (identifierCodec) parseBinary(_ Type, data []byte) (Value, error) {
	n, err := readInt(data, 4)
	return NewInt(int64(uint32(n))), err
}

func (identifierCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	return appendInt(buf, v.bits, 4)
}
