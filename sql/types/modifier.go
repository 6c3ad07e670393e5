package types

import (
	"fmt"
	"strings"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/datetime"
)

const (
	// modHeader is added to the modifiers of strings and numerics.
	modHeader           = 4
	maxCharLength       = 10 << 20
	maxNumericPrecision = 1000
	numericScaleMask    = 0x7ff
)

// NumericType returns numeric(precision, scale), narrow if it can be.
func NumericType(precision, scale int) Type {
	t := Type{OID: Numeric, Mod: int32(precision<<16|scale&numericScaleMask) + modHeader}
	shown := max(scale, 0)
	if digits := max(precision-scale, 0) + shown; digits <= MaxNarrowPrecision {
		t.Digits = Digits{Precision: uint8(digits), Scale: uint8(shown)}
	}
	return t
}

// CharType returns varchar(n) or char(n).
func CharType(oid OID, n int) Type { return Type{OID: oid, Mod: int32(n) + modHeader} }

// WithMod returns the type that PostgreSQL describes by an OID and a modifier, narrow if it can be.
func WithMod(oid OID, mod int32) Type {
	t := Type{OID: oid, Mod: mod}
	if precision, scale, ok := t.PrecisionScale(); ok {
		return NumericType(precision, scale)
	}
	return t
}

// Length returns the n of varchar(n) or char(n).
func (t Type) Length() (n int, ok bool) {
	if t.OID != Varchar && t.OID != Bpchar || t.Mod < modHeader {
		return 0, false
	}
	return int(t.Mod - modHeader), true
}

// PrecisionScale returns the modifiers of numeric(precision, scale). The scale may be negative.
func (t Type) PrecisionScale() (precision, scale int, ok bool) {
	if t.OID != Numeric || t.Mod < modHeader {
		return 0, 0, false
	}
	const signBit = 1024
	mod := int(t.Mod - modHeader)
	return mod >> 16, (mod&numericScaleMask ^ signBit) - signBit, true
}

// WithModifiers returns the type that SQL writes as name(mods...). An
// interval's modifiers are the parser's: a mask of fields, then a precision.
func WithModifiers(oid OID, mods []int32) (Type, error) {
	t := oid.Type()
	switch {
	case len(mods) == 0:
		return t, nil
	case t.IsArray():
		elem, err := WithModifiers(t.elemOID(), mods)
		return elem.ArrayOf(), err
	}
	switch oid {
	case Numeric:
		return modifiedNumeric(mods)
	case Varchar, Bpchar:
		return CharType(oid, int(mods[0])), checkLengthModifier(oid, mods, maxCharLength)
	case Bit, Varbit:
		return Type{OID: oid, Mod: mods[0]}, checkLengthModifier(oid, mods, maxBitLength)
	case Time, Timetz, Timestamp, Timestamptz:
		if len(mods) != 1 || mods[0] < 0 {
			return t, errModifier("invalid type modifier")
		}
		return Type{OID: oid, Mod: min(mods[0], datetime.MaxPrecision)}, nil
	case Interval:
		mod, err := datetime.NewIntervalMod(mods)
		return Type{OID: oid, Mod: int32(mod)}, err
	}
	if !t.Supported() {
		return t, t.errUnsupported()
	}
	return t, pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, t.Info().Name)
}

func modifiedNumeric(mods []int32) (Type, error) {
	if len(mods) > 2 {
		return Type{}, errModifier("invalid NUMERIC type modifier")
	}
	precision, scale := int(mods[0]), 0
	if len(mods) == 2 {
		scale = int(mods[1])
	}
	if precision < 1 || precision > maxNumericPrecision {
		return Type{}, errModifier("NUMERIC precision %d must be between 1 and %d", precision, maxNumericPrecision)
	}
	if scale < -maxNumericPrecision || scale > maxNumericPrecision {
		return Type{}, errModifier("NUMERIC scale %d must be between -%d and %[2]d", scale, maxNumericPrecision)
	}
	return NumericType(precision, scale), nil
}

func checkLengthModifier(oid OID, mods []int32, longest int32) error {
	name := strings.TrimPrefix(Info(oid).Name, "bp")
	switch {
	case len(mods) != 1:
		return errModifier("invalid type modifier")
	case mods[0] < 1:
		return errModifier("length for type %s must be at least 1", name)
	case mods[0] > longest:
		return errModifier("length for type %s cannot exceed %d", name, longest)
	}
	return nil
}

func errModifier(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func (t Type) errUnsupported() error { return pgerr.Unsupported("type %s", t) }

// sqlNames holds the types that SQL spells otherwise than the catalog: what
// stands before the modifier, and what after it.
var sqlNames = map[string][2]string{
	"bool":        {"boolean"},
	"char":        {`"char"`},
	"any":         {`"any"`},
	"int2":        {"smallint"},
	"int4":        {"integer"},
	"int8":        {"bigint"},
	"float4":      {"real"},
	"float8":      {"double precision"},
	"bpchar":      {"character"},
	"varchar":     {"character varying"},
	"varbit":      {"bit varying"},
	"time":        {"time", " without time zone"},
	"timetz":      {"time", " with time zone"},
	"timestamp":   {"timestamp", " without time zone"},
	"timestamptz": {"timestamp", " with time zone"},
}

// String spells t as format_type does, with its modifier if it has one. As in
// PostgreSQL's messages, a bpchar without a length is "character".
func (t Type) String() string {
	if t.IsArray() && !t.isVector() {
		return t.Elem().String() + "[]"
	}
	name := t.Info().Name
	if sql, ok := sqlNames[name]; ok && t.Enum == nil {
		return sql[0] + t.modifierText() + sql[1]
	}
	return name + t.modifierText()
}

func (t Type) modifierText() string {
	if n, ok := t.Length(); ok {
		return fmt.Sprintf("(%d)", n)
	}
	if precision, scale, ok := t.PrecisionScale(); ok {
		return fmt.Sprintf("(%d,%d)", precision, scale)
	}
	switch {
	case t.Mod < 0:
		return ""
	case t.OID == Interval:
		return datetime.IntervalMod(t.Mod).String()
	}
	return fmt.Sprintf("(%d)", t.Mod)
}
