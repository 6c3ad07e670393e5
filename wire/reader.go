package wire

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"fedproxy/sql/pgerr"
)

const (
	// MaxMessageSize bounds a query's text, or the arguments of a statement.
	MaxMessageSize = 64 << 20
	// maxLoginMessageSize bounds each of the few messages before login.
	maxLoginMessageSize = 10_000

	readBufferSize = 8 << 10
	lengthSize     = 4
)

// reader cuts a stream into messages, for pgproto3 to decode. Its own Backend
// would allocate whatever length a header claims.
type reader struct {
	in   *bufio.Reader
	body []byte
}

func newReader(r io.Reader) *reader {
	return &reader{in: bufio.NewReaderSize(r, readBufferSize)}
}

// message returns the next message's type and body. The body lasts until the next call.
func (r *reader) message(limit int) (byte, []byte, error) {
	kind, err := r.in.ReadByte()
	if err != nil {
		return 0, nil, err
	}
	body, err := r.packet(limit)
	return kind, body, err
}

// packet returns the body of a message that has no type byte.
func (r *reader) packet(limit int) ([]byte, error) {
	size, err := r.bodySize(limit)
	if err != nil {
		return nil, err
	}
	if cap(r.body) > readBufferSize {
		r.body = nil
	}
	r.body = r.body[:0]
	for have := 0; have < size; have = len(r.body) {
		step := min(size-have, max(have, readBufferSize))
		r.body = slices.Grow(r.body, step)[:have+step]
		if _, err := io.ReadFull(r.in, r.body[have:]); err != nil {
			return nil, err
		}
	}
	return r.body, nil
}

func (r *reader) bodySize(limit int) (int, error) {
	header, err := r.in.Peek(lengthSize)
	if err != nil {
		return 0, err
	}
	size := int64(binary.BigEndian.Uint32(header)) - lengthSize
	if size < 0 || size > int64(limit) {
		return 0, violation("invalid message length").WithDetail("A message may have up to %d bytes.", limit)
	}
	_, err = r.in.Discard(lengthSize)
	return int(size), err
}

// arrived returns the next message if all of it is in the buffer, and consumes nothing. Otherwise the type is 0.
func (r *reader) arrived() (byte, []byte) {
	data, _ := r.in.Peek(r.in.Buffered())
	if len(data) <= lengthSize {
		return 0, nil
	}
	size := int64(binary.BigEndian.Uint32(data[1:]))
	if size < lengthSize || size >= int64(len(data)) {
		return 0, nil
	}
	return data[0], data[1+lengthSize : 1+size]
}

// awaitFailure reads ahead, consuming nothing, until reading fails. It returns
// nil once the buffer is full.
func (r *reader) awaitFailure() error {
	for r.in.Buffered() < r.in.Size() {
		if _, err := r.in.Peek(r.in.Buffered() + 1); err != nil {
			return err
		}
	}
	return nil
}

func violation(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}
