package spool

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

var errDamaged = pgerr.New(pgerr.DataCorrupted, "a chunk of spooled rows is damaged").
	WithHint("Check the spool's disk and object store, and run the query again.")

// codec turns batches into chunks: their images, compressed with S2 and sealed with
// AES-GCM. The seal is the checksum, and keeps rows from those who can read a shared bucket.
type codec struct {
	sealer cipher.AEAD
	// serial numbers the chunks. The number is the nonce and stays in memory, so no chunk can pass for another.
	serial atomic.Uint64
}

// scratch is the memory between the steps of a chunk's coding.
type scratch struct{ image, sealed []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newCodec() (*codec, error) {
	var key [32]byte
	_, _ = rand.Read(key[:]) // It never fails.
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCM(block)
	return &codec{sealer: sealer}, err
}

func (c *codec) nonce(serial uint64) []byte {
	nonce := make([]byte, c.sealer.NonceSize())
	binary.LittleEndian.PutUint64(nonce, serial)
	return nonce
}

// encode leaves b's chunk in s.sealed.
func (c *codec) encode(s *scratch, b *batch.Batch) (serial uint64) {
	serial = c.serial.Add(1)
	s.image = b.AppendImage(s.image[:0])
	compressed := s2.Encode(s.sealed, s.image)
	s.sealed = c.sealer.Seal(compressed[:0], c.nonce(serial), compressed, nil)
	return serial
}

// decode overwrites sealed.
func (c *codec) decode(sealed []byte, serial uint64, columns []types.Type) (*batch.Batch, error) {
	compressed, err := c.sealer.Open(sealed[:0], c.nonce(serial), sealed, nil)
	if err != nil {
		return nil, errDamaged
	}
	image, err := s2.Decode(nil, compressed)
	if err != nil {
		return nil, errDamaged
	}
	return batch.FromImage(image, columns), nil
}
