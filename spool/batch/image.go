package batch

import (
	"encoding/binary"
	"unsafe"

	"fedproxy/sql/types"
)

// wordBytes is the size of an image's numbers, and the alignment that the widest values need.
const wordBytes = 8

// AppendImage appends a copy of b's memory, for FromImage in this process. Unlike Arrow's
// IPC it has no schema, which would cost a small batch more than its values do.
func (b *Batch) AppendImage(image []byte) []byte {
	image = binary.NativeEndian.AppendUint64(image, uint64(b.Rows))
	for _, c := range b.Columns {
		for _, part := range [...][]byte{c.Valid, c.Data, recast[byte](c.Offsets)} {
			image = append(binary.NativeEndian.AppendUint64(image, uint64(len(part))), part...)
			image = append(image, make([]byte, padding(len(part)))...)
		}
	}
	return image
}

// FromImage returns a batch that lies in image, which must be whole and start at a word's boundary.
func FromImage(image []byte, columns []types.Type) *Batch {
	take := func(size int) (part []byte) {
		if size > 0 {
			part, image = image[:size:size], image[size+padding(size):]
		}
		return part
	}
	number := func() int { return int(binary.NativeEndian.Uint64(take(wordBytes))) }
	b := &Batch{Rows: number(), Columns: make([]Column, len(columns))}
	for i, t := range columns {
		b.Columns[i] = Column{Type: t, Valid: take(number()), Data: take(number()), Offsets: recast[int32](take(number()))}
	}
	return b
}

func padding(size int) int { return -size & (wordBytes - 1) }

// recast returns the same memory as values of another type.
func recast[To, From Fixed | byte](values []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(from))/int(unsafe.Sizeof(to)))
}
