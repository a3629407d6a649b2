// Package ar reads GNU, BSD and thin archives, and writes GNU ones.
package ar

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// The first bytes of an archive.
const (
	Magic     = "!<arch>\n"
	ThinMagic = "!<thin>\n"
)

const (
	headerSize = 60
	maxName    = 4096
)

// Member is a file in an archive.
type Member struct {
	// Name is untrusted text. In a thin archive it is a path, relative to the archive's folder.
	Name string
	// Data is nil in a thin archive.
	Data *io.SectionReader
	// Offset is where the member's header is.
	Offset int64
	// Origin, if not 0, says that Name is itself an archive, and gives the offset of this member's header there.
	Origin int64
	// Indexed is true if Walk found the member in the archive's index, and so it is an object.
	Indexed bool
}

// Reader reads one archive.
type Reader struct {
	archive   *io.SectionReader
	thin      bool
	longNames []byte

	longNamesUsed int       // where the last name that a member has used ends
	index         []indexed // the members that the index lists, and that are still to come
}

// NewReader returns a Reader for data that starts with Magic or ThinMagic.
func NewReader(archive *io.SectionReader) *Reader { return &Reader{archive: archive} }

// Walk calls visit for each member in order. The index lists host symbols alone, so it serves only to notice a lost member.
func (r *Reader) Walk(visit func(Member) error) error {
	magic, err := blob.Head(r.archive, len(Magic))
	if err != nil {
		return err
	}
	r.thin = string(magic) == ThinMagic
	var last string
	for offset := int64(len(Magic)); offset < r.archive.Size(); {
		member, next, err := r.member(offset)
		if err != nil {
			return err
		}
		if member != nil {
			last = member.Name
			if member.Indexed = len(r.index) > 0 && r.index[0].offset == offset; member.Indexed {
				r.index = r.index[1:]
			}
			if err := visit(*member); err != nil {
				return err
			}
		}
		offset = next
	}
	return r.checkComplete(last)
}

// At returns a member that Walk has visited, by its Offset.
func (r *Reader) At(offset int64) (Member, error) {
	member, _, err := r.member(offset)
	if member == nil {
		return Member{}, cmp.Or(err, errors.New("the archive changed while it was being read"))
	}
	return *member, nil
}

// DataAt returns the contents of the member whose header is at offset, for a thin Member's Origin.
func DataAt(archive *io.SectionReader, offset int64) (*io.SectionReader, error) {
	_, size, err := header(archive, offset)
	if err != nil {
		return nil, err
	}
	return blob.Slice(archive, uint64(offset+headerSize), size, "the member")
}

func header(archive *io.SectionReader, offset int64) (name string, size uint64, err error) {
	h, err := blob.Peek(archive, uint64(offset), headerSize, "a member's header")
	if err != nil {
		return "", 0, err
	}
	size, err = strconv.ParseUint(strings.TrimSpace(string(h[48:58])), 10, 63)
	if err != nil || string(h[58:]) != "`\n" {
		return "", 0, fmt.Errorf("corrupt member header at offset %d", offset)
	}
	return strings.TrimRight(string(h[:16]), " "), size, nil
}

// member reads the entry at offset, which is nil if it is one of the archive's own tables.
func (r *Reader) member(offset int64) (m *Member, next int64, err error) {
	name, size, err := header(r.archive, offset)
	if err != nil {
		return nil, 0, err
	}
	table := name == "/" || name == "//" || name == "/SYM64/"
	m = &Member{Name: name, Offset: offset}
	if !table {
		if err := r.gnuName(m); err != nil {
			return nil, 0, fmt.Errorf("member at offset %d: %w", offset, err)
		}
	}
	next = offset + headerSize
	if r.thin && !table {
		return m, next, nil
	}
	if m.Data, err = blob.Slice(r.archive, uint64(next), size, "it"); err != nil {
		return nil, 0, fmt.Errorf("member %q: %w", m.Name, err)
	}
	next += int64(size + size%2)
	if name == "//" {
		r.longNamesUsed = 0
		r.longNames, err = blob.Read(m.Data, 0, size, "the table of long names")
	} else if length, ok := strings.CutPrefix(name, "#1/"); ok && length != "" {
		err = bsdName(m, length)
	}
	if format, isIndex := indexFormats[m.Name]; err == nil && isIndex && offset == int64(len(Magic)) {
		r.index, err = format.read(m.Data)
	}
	if err != nil || table || strings.HasPrefix(m.Name, "__.SYMDEF") {
		return nil, next, err
	}
	return m, next, nil
}

// gnuName resolves "name/", and "/12" or "/12:340", which point into the table of long names.
func (r *Reader) gnuName(m *Member) error {
	reference, long := strings.CutPrefix(m.Name, "/")
	if !long {
		m.Name = strings.TrimSuffix(m.Name, "/")
		return nil
	}
	// GNU ar can leave the slash of an earlier short name at the end of the field.
	index, origin, nested := strings.Cut(strings.TrimRight(reference, " /"), ":")
	start, err := strconv.ParseUint(index, 10, 63)
	if err == nil && nested {
		m.Origin, err = strconv.ParseInt(origin, 10, 64)
	}
	if err != nil || start >= uint64(len(r.longNames)) {
		return fmt.Errorf("its name %q is not in the table of long names", m.Name)
	}
	rest := r.longNames[start:]
	name, _, ended := bytes.Cut(rest[:min(len(rest), maxName)], []byte("\n"))
	if !ended {
		return fmt.Errorf("its name does not end within %d bytes", maxName)
	}
	m.Name = strings.TrimSuffix(string(name), "/")
	r.longNamesUsed = max(r.longNamesUsed, int(start)+len(name))
	return nil
}

// bsdName takes the name from the start of the member's data.
func bsdName(m *Member, length string) error {
	n, err := strconv.ParseUint(length, 10, 63)
	if err != nil || n > maxName {
		return fmt.Errorf("member %q has a bad name length", m.Name)
	}
	name, err := blob.Read(m.Data, 0, n, "a member's name")
	if err != nil {
		return err
	}
	m.Name, m.Data = string(bytes.TrimRight(name, "\x00")), blob.Tail(m.Data, int64(n))
	return nil
}
