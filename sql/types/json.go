package types

import (
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types/json"
)

type jsonCodec struct{ textCodec }

func (jsonCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	return NewStr(text), json.Validate(text)
}

// NewJSONB returns a jsonb. The node's objects are from json.ParseB or json.NewObject.
func NewJSONB(node json.Node) Value { return NewStr(node.String()) }

// JSONB undoes NewJSONB. It fails only for a value that has come to nest too deeply.
func (v Value) JSONB() (json.Node, error) { return json.ParseB(v.str) }

type jsonbCodec struct{ textCodec }

// jsonbVersion stands before the text in the binary form.
const jsonbVersion = 1

func (jsonbCodec) parse(_ Type, text string, _ *Format) (Value, error) {
	node, err := json.ParseB(text)
	if err != nil {
		return Null, err
	}
	return NewJSONB(node), nil
}

func (c jsonbCodec) parseBinary(t Type, data []byte) (Value, error) {
	if len(data) == 0 || data[0] != jsonbVersion {
		return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonb version number")
	}
	return c.textCodec.parseBinary(t, data[1:])
}

func (jsonbCodec) appendBinary(buf []byte, _ Type, v Value) []byte {
	return append(append(buf, jsonbVersion), v.str...)
}

func (c jsonbCodec) appendKey(buf []byte, t Type, v Value) []byte {
	node, err := v.JSONB()
	if err != nil {
		// Its text starts with a bracket, which is above every kind.
		return c.textCodec.appendKey(buf, t, v)
	}
	return node.AppendKey(buf)
}
