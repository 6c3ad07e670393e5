package spool

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"fedproxy/spool/arrowbatch"
	"fedproxy/spool/batch"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// segment stores one buffer's chunks outside memory. It is read while it is written.
type segment interface {
	// Append stores data and returns its offset.
	Append(data []byte) (int64, error)
	io.ReaderAt
	// Close removes what was stored.
	io.Closer
}

// extent finds a chunk in a segment. The checksum stays in memory, out of reach of the damage that it detects.
type extent struct {
	offset   int64
	length   int
	checksum uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// writeChunk stores a batch as an Arrow IPC stream of its own.
func writeChunk(s segment, b *batch.Batch) (extent, error) {
	encoded := bytes.NewBuffer(make([]byte, 0, b.Bytes()/2))
	record := arrowbatch.ToRecord(b)
	w := ipc.NewWriter(encoded, ipc.WithSchema(record.Schema()), ipc.WithLZ4())
	if err := errors.Join(w.Write(record), w.Close()); err != nil {
		return extent{}, err
	}
	offset, err := s.Append(encoded.Bytes())
	return extent{offset, encoded.Len(), crc32.Checksum(encoded.Bytes(), castagnoli)}, err
}

func readChunk(s segment, at extent, columns []types.Type) (*batch.Batch, error) {
	encoded := make([]byte, at.length)
	if _, err := s.ReadAt(encoded, at.offset); err != nil {
		return nil, fileError("read", err)
	}
	if crc32.Checksum(encoded, castagnoli) != at.checksum {
		return nil, pgerr.New(pgerr.DataCorrupted, "a spool file is damaged").WithHint("Check the disk that holds the data directory.")
	}
	r, err := ipc.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	defer r.Release()
	record, err := r.Read()
	if err != nil {
		return nil, fileError("decode", err)
	}
	return arrowbatch.FromRecord(record, columns), nil
}

// fileSegment is a file that has no name.
type fileSegment struct {
	*os.File
	size int64
}

func newFileSegment(dir string) (segment, error) {
	file, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return nil, fileError("create", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, fileError("create", errors.Join(err, file.Close()))
	}
	return &fileSegment{File: file}, nil
}

func (f *fileSegment) Append(data []byte) (int64, error) {
	offset := f.size
	if _, err := f.WriteAt(data, offset); err != nil {
		return 0, fileError("write to", err)
	}
	f.size += int64(len(data))
	return offset, nil
}

func fileError(verb string, err error) error {
	switch {
	case errors.Is(err, os.ErrClosed):
		return ErrClosed
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return pgerr.New(pgerr.DiskFull, "could not %s a spool file: no space left on device", verb).
			WithHint("Free space in the data directory, or raise the memory limit.").WithCause(err)
	}
	return pgerr.New(pgerr.IOError, "could not %s a spool file", verb).WithHint("The server's log has the cause.").WithCause(err)
}
