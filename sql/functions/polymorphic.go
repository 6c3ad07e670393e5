package functions

import (
	"slices"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// The pseudo-types that signatures are declared with.
const (
	Any                   types.OID = 2276
	AnyArray              types.OID = 2277
	AnyElement            types.OID = 2283
	AnyNonArray           types.OID = 2776
	AnyEnum               types.OID = 3500
	AnyCompatible         types.OID = 5077
	AnyCompatibleArray    types.OID = 5078
	AnyCompatibleNonArray types.OID = 5079

	anyRange      types.OID = 3831
	anyMultirange types.OID = 4537
	cstring       types.OID = 2275
	internalType  types.OID = 2281
	int2Vector    types.OID = 22
	oidVector     types.OID = 30
)

func isPolymorphic(oid types.OID) bool {
	switch oid {
	case AnyArray, AnyElement, AnyNonArray, AnyEnum, anyRange, anyMultirange,
		AnyCompatible, AnyCompatibleArray, AnyCompatibleNonArray:
		return true
	}
	return false
}

// binding is what a call's arguments make of the two families of polymorphic types.
type binding struct {
	// element has OID 0 if only unknown literals stand for the anyelement family.
	element    types.Type
	compatible types.Type
}

// bindPolymorphic reports false if the arguments cannot fill the parameters consistently.
func bindPolymorphic(params []types.OID, args []types.Type) (b binding, ok bool) {
	var elements, compatibles []types.Type
	for i, param := range params {
		if !isPolymorphic(param) || args[i].OID == types.Unknown {
			continue
		}
		t, fits := contribution(param, args[i])
		switch {
		case !fits:
			return b, false
		case param >= AnyCompatible:
			compatibles = append(compatibles, t)
		default:
			elements = append(elements, t)
		}
	}
	if len(elements) > 0 {
		b.element, _ = pickCommon(elements)
		if slices.ContainsFunc(elements, func(t types.Type) bool { return t.OID != b.element.OID }) {
			return b, false
		}
	}
	common, clash := pickCommon(compatibles)
	if clash >= 0 || slices.ContainsFunc(compatibles, func(t types.Type) bool { return !CanCoerce(t, common, Implicit) }) {
		return b, false
	}
	b.compatible = common
	b.element.Mod, b.compatible.Mod = types.NoMod, types.NoMod
	b.widenForLiterals(params, args)
	return b, b.meetsRestrictions(params)
}

// contribution returns the element type that an argument implies.
func contribution(param types.OID, arg types.Type) (types.Type, bool) {
	switch param {
	case AnyArray, AnyCompatibleArray:
		if !arg.IsArray() {
			return arg, false
		}
		return arg.Elem(), true
	case anyRange, anyMultirange:
		return arg, false // no value has such a type here
	}
	return arg, true
}

// widenForLiterals leaves the narrow path where an unknown literal may have another scale.
func (b *binding) widenForLiterals(params []types.OID, args []types.Type) {
	for i, param := range params {
		if isPolymorphic(param) && args[i].OID == types.Unknown {
			b.element, b.compatible = b.element.Wide(), b.compatible.Wide()
		}
	}
}

func (b *binding) meetsRestrictions(params []types.OID) bool {
	switch {
	case slices.Contains(params, AnyEnum) && !b.element.IsEnum():
		return false
	case slices.Contains(params, AnyNonArray) && b.element.IsArray():
		return false
	}
	return !slices.Contains(params, AnyCompatibleNonArray) || !b.compatible.IsArray()
}

// actual returns the type that a declared one stands for.
func (b *binding) actual(declared types.OID) (types.Type, error) {
	if !isPolymorphic(declared) {
		return declared.Type(), nil
	}
	t := b.element
	if declared >= AnyCompatible {
		t = b.compatible
	}
	switch {
	case t.OID == 0 || declared == anyRange || declared == anyMultirange:
		return t, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case declared != AnyArray && declared != AnyCompatibleArray:
		return t, nil
	}
	array := t.ArrayOf()
	if array.OID == 0 || t.IsArray() {
		return t, pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", t)
	}
	return array, nil
}

// target returns the type that an argument is coerced to for a parameter.
func (b *binding) target(param types.OID, arg types.Type) (types.Type, error) {
	switch {
	case param == Any || param == arg.OID:
		return arg, nil
	case param == types.Numeric:
		return AsNumeric(arg), nil
	case param == AnyArray && arg.IsArray():
		return arg, nil
	}
	t, err := b.actual(param)
	if t.OID == arg.OID && t.Digits == arg.Digits {
		return arg, err
	}
	return t, err
}
