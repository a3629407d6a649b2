package blob

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
)

// Method is a compression format.
type Method string

// The formats that fatbins and offload bundles use.
const (
	LZ4  Method = "lz4" // one raw block
	Zlib Method = "zlib"
	Zstd Method = "zstd"
)

// Limits that stop a decompression bomb before any of it is expanded.
const (
	// MaxExpanded is the largest size of one expanded image or bundle.
	MaxExpanded = 4 << 30
	// A Store expands at most FreeExpansion bytes, plus MaxRatio for each compressed byte.
	FreeExpansion = 256 << 20
	MaxRatio      = 200

	maxZstdWindow = 128 << 20 // the most that the zstd library decodes by default
	maxInMemory   = 8 << 20   // larger expansions go to a nameless temporary file
)

// Expand returns the data that packed decompresses to, which its container says is size bytes.
// Nothing is decompressed until it is read, so corrupt data is reported by the read.
func (s *Store) Expand(method Method, packed *io.SectionReader, size uint64) (*io.SectionReader, error) {
	if size > MaxExpanded {
		return nil, fmt.Errorf("compressed data would expand to %d bytes, past the limit of %d", size, int64(MaxExpanded))
	}
	charged := false
	load := func() (content, error) {
		if !charged {
			budget := s.budget + MaxRatio*packed.Size() - int64(size)
			if budget < 0 {
				return nil, fmt.Errorf("%d compressed bytes would expand to %d, past the limit of %d times", packed.Size(), size, MaxRatio)
			}
			s.budget, charged = budget, true
		}
		return expand(method, packed, int64(size))
	}
	return io.NewSectionReader(&lazy{store: s, load: load}, 0, int64(size)), nil
}

type memory struct{ *bytes.Reader }

func (memory) Close() error { return nil }

func expand(method Method, packed *io.SectionReader, size int64) (content, error) {
	if size <= maxInMemory {
		buffer := bytes.NewBuffer(make([]byte, 0, size))
		err := decompress(buffer, method, packed, size)
		return memory{bytes.NewReader(buffer.Bytes())}, err
	}
	file, err := os.CreateTemp("", "linkwrapper-")
	if err != nil {
		return nil, err
	}
	// Without a name the file cannot outlive the process, however that ends.
	if err := errors.Join(os.Remove(file.Name()), decompress(file, method, packed, size)); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func decompress(w io.Writer, method Method, packed *io.SectionReader, size int64) error {
	out := &exactWriter{w, size}
	err := decode(out, method, bufio.NewReader(Tail(packed, 0)))
	if err == nil && out.left > 0 {
		err = fmt.Errorf("it is %d bytes shorter than its header says", out.left)
	}
	if err != nil {
		return fmt.Errorf("expanding %s data: %w", method, err)
	}
	return nil
}

func decode(w io.Writer, method Method, r *bufio.Reader) error {
	switch method {
	case Zlib:
		decoder, err := zlib.NewReader(r)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, decoder)
		return err
	case Zstd:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		_, err = decoder.WriteTo(w)
		return err
	}
	return decodeLZ4(w, r)
}

// exactWriter refuses more than left bytes.
type exactWriter struct {
	w    io.Writer
	left int64
}

func (e *exactWriter) Write(p []byte) (int, error) {
	if int64(len(p)) > e.left {
		return 0, errors.New("it is longer than its header says")
	}
	e.left -= int64(len(p))
	return e.w.Write(p)
}
