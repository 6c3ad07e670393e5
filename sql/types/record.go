package types

import (
	"strings"

	"fedproxy/sql/pgerr"
)

// Field is one field of a record. Every record has the type Record, so each value carries its own fields' types.
type Field struct {
	Name  string
	Type  Type
	Value Value
}

// NewRecord returns a record.
func NewRecord(fields []Field) Value {
	buf := packInt(make([]byte, 0, 16*len(fields)+1), len(fields))
	for _, field := range fields {
		buf = packValue(packType(packString(buf, field.Name), field.Type), field.Value)
	}
	return NewStr(string(buf))
}

// BuildRecord is NewRecord for fields that may hold records. Each level doubles
// the quotes in the text form, so it refuses a record whose text could be too large.
func BuildRecord(fields []Field) (Value, error) {
	size := 0.0
	for _, field := range fields {
		if field.Type.OID == Record || field.Type.elemOID() == Record {
			size += quotingBytes(field.Type, field.Value)
		}
	}
	if size > MaxValueBytes {
		return Null, errTooLarge
	}
	return NewRecord(fields), nil
}

// quotingBytes bounds the quotes and backslashes that v prints with inside a record or an array.
func quotingBytes(t Type, v Value) float64 {
	within := 0.0
	switch {
	case v.IsNull():
		return 0
	case t.OID == Record:
		for _, field := range v.Record() {
			within += quotingBytes(field.Type, field.Value)
		}
	case t.IsArray():
		for _, elem := range v.Array().Elems {
			within += quotingBytes(t.Elem(), elem)
		}
	default:
		within = float64(strings.Count(v.str, `"`) + strings.Count(v.str, `\`))
	}
	return 2*within + 2
}

// Record undoes NewRecord. Numerics come back wide, and enums as copies.
func (v Value) Record() []Field {
	u := unpacker(v.str)
	fields := make([]Field, u.int())
	for i := range fields {
		fields[i] = Field{u.string(), u.fieldType(), u.value()}
	}
	return fields
}

func packType(buf []byte, t Type) []byte {
	buf = packInt(packInt(buf, t.OID), t.Mod)
	if t.Enum == nil {
		return packString(buf, "")
	}
	buf = packInt(packInt(packInt(packString(buf, t.Enum.Name), t.Enum.OID), t.Enum.ArrayOID), len(t.Enum.Labels))
	for _, label := range t.Enum.Labels {
		buf = packString(buf, label)
	}
	return buf
}

func (u *unpacker) fieldType() Type {
	t := Type{OID: OID(u.int()), Mod: int32(u.int())}
	if name := u.string(); name != "" {
		t.Enum = &Enum{Name: name, OID: OID(u.int()), ArrayOID: OID(u.int()), Labels: make([]string, u.int())}
		for i := range t.Enum.Labels {
			t.Enum.Labels[i] = u.string()
		}
	}
	return t
}

type recordCodec struct{}

var errRecordInput = pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")

func (recordCodec) parse(Type, string, *Format) (Value, error) { return Null, errRecordInput }

func (recordCodec) parseBinary(Type, []byte) (Value, error) { return Null, errRecordInput }

func (recordCodec) appendText(buf []byte, _ Type, v Value, f *Format) []byte {
	buf = append(buf, '(')
	var text []byte
	for i, field := range v.Record() {
		if i > 0 {
			buf = append(buf, ',')
		}
		if field.Value.IsNull() {
			continue
		}
		if text = AppendText(text[:0], field.Type, field.Value, f); needsQuotes(text, "()") {
			buf = appendQuoted(buf, text, true)
		} else {
			buf = append(buf, text...)
		}
	}
	return append(buf, ')')
}

func (recordCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	fields := v.Record()
	buf = appendInt(buf, int64(len(fields)), 4)
	for _, field := range fields {
		buf = appendMemberBinary(appendInt(buf, int64(field.Type.OID), 4), field.Type, field.Value)
	}
	return buf
}

func (recordCodec) appendKey(buf []byte, _ Type, v Value) []byte {
	for _, field := range v.Record() {
		buf = appendMemberKey(buf, field.Type, field.Value)
	}
	return append(buf, 0)
}
