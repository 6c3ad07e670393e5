package types

import (
	"encoding/binary"
	"slices"

	"fedproxy/sql/pgerr"
)

func (arrayCodec) appendBinary(buf []byte, t Type, v Value) []byte {
	a, elemType := v.Array(), t.Elem()
	if t.isVector() && len(a.Dims) == 0 {
		// An empty vector keeps its one dimension.
		a.Dims = []Dimension{{}}
	}
	hasNull := NewBool(slices.Contains(a.Elems, Null))
	for _, field := range [...]int64{int64(len(a.Dims)), hasNull.Int(), int64(elemType.OID)} {
		buf = appendInt(buf, field, 4)
	}
	for _, dim := range a.Dims {
		buf = appendInt(appendInt(buf, int64(dim.Length), 4), int64(dim.Lower), 4)
	}
	for _, elem := range a.Elems {
		buf = appendMemberBinary(buf, elemType, elem)
	}
	return buf
}

// binaryReader remembers that it ran out of data, and gives zeros from then on.
type binaryReader struct {
	data []byte
	err  error
}

func (r *binaryReader) take(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.data, r.err = nil, pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
		return make([]byte, 4)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *binaryReader) int32() int32 { return int32(binary.BigEndian.Uint32(r.take(4))) }

func (r *binaryReader) dimensions(elemType Type) ([]Dimension, error) {
	count, flags, elemOID := r.int32(), r.int32(), OID(r.int32())
	switch {
	case r.err != nil:
		return nil, r.err
	case count > MaxDimensions:
		return nil, errDimensions(int(count))
	case count < 0 || flags&^1 != 0:
		return nil, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array header")
	// An enum has another OID at its source.
	case elemOID != elemType.OID && elemType.Enum == nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)",
			elemOID, elemOID.Type(), elemType.OID, elemType)
	}
	dims := make([]Dimension, count)
	for i := range dims {
		dims[i] = Dimension{Length: r.int32(), Lower: r.int32()}
	}
	return dims, r.err
}

func (r *binaryReader) member(t Type) (Value, error) {
	length := r.int32()
	if length == -1 {
		return Null, nil
	}
	data := r.take(int(length))
	if r.err != nil {
		return Null, r.err
	}
	return ParseBinary(t, data)
}

func (arrayCodec) parseBinary(t Type, data []byte) (Value, error) {
	r, elemType := binaryReader{data: data}, t.Elem()
	dims, err := r.dimensions(elemType)
	if err != nil {
		return Null, err
	}
	count, err := CountElems(dims)
	if err != nil {
		return Null, err
	}
	// The count is only a claim, so the data bounds what is set aside.
	elems := make([]Value, 0, min(count, len(data)/4))
	for range count {
		elem, err := r.member(elemType)
		if err != nil {
			return Null, err
		}
		elems = append(elems, elem)
	}
	return NewArray(Array{dims, elems}), checkLength(r.data, 0)
}
