// Package blob gives lazy, bounded access to input files and to compressed data inside them.
//
// Every run of bytes is an *io.SectionReader, which costs nothing to keep. The Store behind it
// holds only a few files and expansions at a time, and gets the others again when they are read.
package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
)

const (
	maxResident = 6 // files and expansions held at once

	// Small reads are served from a window. It starts a little before the read that moves it, since an ELF file's
	// tables are read back to front. It reaches far only while a file is read in order, and not after a jump.
	maxWindowed = 24 << 10
	nearby      = 4 << 10
	readAhead   = 64 << 10
)

// Store opens files and expands compressed data. It is not safe for concurrent use.
type Store struct {
	ctx      context.Context
	resident []*lazy // most recently used first
	budget   int64   // how much more data may be expanded
	opened   map[fileID]bool

	window       []byte
	windowOf     *lazy
	windowOffset int64
}

// NewStore returns a Store whose reads fail once ctx is done.
func NewStore(ctx context.Context) *Store {
	return &Store{ctx: ctx, budget: FreeExpansion, opened: map[fileID]bool{}, window: make([]byte, 0, nearby+readAhead)}
}

// Close releases everything that the Store holds.
func (s *Store) Close() { s.evict(0) }

// Open returns the contents of a regular file. Its errors leave it to the caller to name the file.
func (s *Store) Open(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err != nil {
		var pathError *fs.PathError
		if errors.As(err, &pathError) {
			err = pathError.Err
		}
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	s.opened[idOf(info)] = true
	return io.NewSectionReader(&lazy{store: s, load: func() (content, error) { return os.Open(path) }}, 0, info.Size()), nil
}

// NoteInputs records files that are read by other means than Open.
func (s *Store) NoteInputs(paths ...string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			s.opened[idOf(info)] = true
		}
	}
}

// Opened reports whether Open or NoteInputs has been given this file, under any name.
func (s *Store) Opened(path string) bool {
	info, err := os.Stat(path)
	return err == nil && s.opened[idOf(info)]
}

type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{stat.Dev, stat.Ino}
}

func (s *Store) evict(keep int) {
	for len(s.resident) > keep {
		last := s.resident[len(s.resident)-1]
		last.content.Close()
		last.content = nil
		s.resident = s.resident[:len(s.resident)-1]
	}
}

type content interface {
	io.ReaderAt
	io.Closer
}

// lazy is content that is loaded when read, and may be dropped between reads.
type lazy struct {
	store   *Store
	load    func() (content, error)
	content content
}

func (l *lazy) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) < maxWindowed {
		data, err := l.windowed(offset, len(p))
		return copy(p, data), err
	}
	if err := l.acquire(); err != nil {
		return 0, err
	}
	return l.content.ReadAt(p, offset)
}

// windowed returns a part of the Store's window, which it first moves if need be. The part is short only with an error.
func (l *lazy) windowed(offset int64, size int) ([]byte, error) {
	s := l.store
	start := offset - s.windowOffset
	if s.windowOf == l && start >= 0 && start+int64(size) <= int64(len(s.window)) {
		return s.window[start:][:size], nil
	}
	// Loading may move the window, so this is decided first.
	ahead := nearby
	if offset == 0 || s.windowOf == l && start >= 0 && start <= int64(len(s.window))+nearby {
		ahead = readAhead
	}
	if err := l.acquire(); err != nil {
		return nil, err
	}
	lead := int(min(offset, nearby))
	n, err := l.content.ReadAt(s.window[:lead+max(size, ahead)], offset-int64(lead))
	s.window, s.windowOf, s.windowOffset = s.window[:n], l, offset-int64(lead)
	if n >= lead+size {
		return s.window[lead:][:size], nil
	}
	return s.window[min(lead, n):], err
}

func (l *lazy) acquire() error {
	s := l.store
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if l.content == nil {
		loaded, err := l.load()
		if err != nil {
			return err
		}
		l.content = loaded
	}
	s.resident = slices.Insert(slices.DeleteFunc(s.resident, func(other *lazy) bool { return other == l }), 0, l)
	s.evict(maxResident)
	return nil
}

// Slice returns a part of r, or an error that calls it what if the part is not wholly inside r.
func Slice(r *io.SectionReader, offset, size uint64, what string) (*io.SectionReader, error) {
	if err := checkBounds(r, offset, size, what); err != nil {
		return nil, err
	}
	outer, base, _ := r.Outer()
	return io.NewSectionReader(outer, base+int64(offset), int64(size)), nil
}

func checkBounds(r *io.SectionReader, offset, size uint64, what string) error {
	if total := uint64(r.Size()); offset > total || size > total-offset {
		return fmt.Errorf("truncated or corrupt: %s takes %d bytes at offset %d, but there are only %d in all", what, size, offset, total)
	}
	return nil
}

// Tail returns r from offset on, which is nothing if offset is past its end.
func Tail(r *io.SectionReader, offset int64) *io.SectionReader {
	offset = min(offset, r.Size())
	outer, base, _ := r.Outer()
	return io.NewSectionReader(outer, base+offset, r.Size()-offset)
}

// MaxTable is the most that Read brings into memory: a table of names, symbols or sections.
const MaxTable = 256 << 20

// Read returns the bytes of the part that Slice would return.
func Read(r *io.SectionReader, offset, size uint64, what string) ([]byte, error) {
	if err := checkBounds(r, offset, size, what); err != nil {
		return nil, err
	}
	if size > MaxTable {
		return nil, fmt.Errorf("%s takes %d bytes, past the limit of %d", what, size, MaxTable)
	}
	data := make([]byte, size)
	if err := Fill(data, r, offset, what); err != nil {
		return nil, err
	}
	return data, nil
}

// Fill is Read into the caller's memory.
func Fill(data []byte, r *io.SectionReader, offset uint64, what string) error {
	if n, err := r.ReadAt(data, int64(offset)); n < len(data) {
		return fmt.Errorf("reading %s: %w", what, err)
	}
	return nil
}

// Peek is Read for bytes that are looked at and dropped. They must not be changed,
// and last only until the next read of any blob, since they may lie in the Store's window.
func Peek(r *io.SectionReader, offset, size uint64, what string) ([]byte, error) {
	outer, base, _ := r.Outer()
	if l, ok := outer.(*lazy); ok && size < maxWindowed && checkBounds(r, offset, size, what) == nil {
		if data, _ := l.windowed(base+int64(offset), int(size)); len(data) == int(size) {
			return data, nil
		}
	}
	return Read(r, offset, size, what)
}

// PeekHead is to Head as Peek is to Read.
func PeekHead(r *io.SectionReader, n int) ([]byte, error) {
	return Peek(r, 0, uint64(min(int64(n), r.Size())), "the contents")
}

// Head returns the first n bytes of r, or all of it if it is shorter.
func Head(r *io.SectionReader, n int) ([]byte, error) {
	return Read(r, 0, uint64(min(int64(n), r.Size())), "the contents")
}

// Of returns bytes in memory as a blob.
func Of(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// Join returns the parts, one after another, as one blob.
func Join(parts ...*io.SectionReader) *io.SectionReader {
	var size int64
	for _, part := range parts {
		size += part.Size()
	}
	return io.NewSectionReader(joined(parts), 0, size)
}

type joined []*io.SectionReader

func (j joined) ReadAt(p []byte, offset int64) (int, error) {
	done := 0
	for _, part := range j {
		if offset >= part.Size() {
			offset -= part.Size()
			continue
		}
		want := p[done:][:min(int64(len(p)-done), part.Size()-offset)]
		n, err := part.ReadAt(want, offset)
		if done += n; n < len(want) {
			return done, err
		} else if done == len(p) {
			return done, nil
		}
		offset = 0
	}
	return done, io.EOF
}

var copyBuffers = sync.Pool{New: func() any { return new([readAhead]byte) }}

// Copy writes all of r to w, without moving r's own position.
func Copy(w io.Writer, r *io.SectionReader) error {
	buffer := copyBuffers.Get().(*[readAhead]byte)
	defer copyBuffers.Put(buffer)
	// Bare, w cannot offer a ReadFrom, which would make a buffer of its own.
	n, err := io.CopyBuffer(struct{ io.Writer }{w}, Tail(r, 0), buffer[:])
	if err == nil && n < r.Size() {
		return errors.New("a file shrank while it was being read")
	}
	return err
}
