package ar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// indexFormat is the layout of an archive's index, which lists each symbol with the offset of its member's header.
type indexFormat struct {
	word int // the size of a number
	bsd  bool
}

var indexFormats = map[string]indexFormat{
	"/":                   {4, false},
	"/SYM64/":             {8, false},
	"__.SYMDEF":           {4, true},
	"__.SYMDEF SORTED":    {4, true},
	"__.SYMDEF_64":        {8, true},
	"__.SYMDEF_64 SORTED": {8, true},
}

// indexed is a member that the index lists, and one of its symbols.
type indexed struct {
	offset int64
	symbol string
}

var errBadIndex = errors.New("its index of symbols is corrupt; rebuild the archive, or run ranlib on it")

// number reads the nth number. GNU's are big-endian, and BSD's little-endian.
func (f indexFormat) number(table []byte, n uint64) uint64 {
	var order binary.ByteOrder = binary.BigEndian
	if f.bsd {
		order = binary.LittleEndian
	}
	if f.word == 4 {
		return uint64(order.Uint32(table[4*n:]))
	}
	return order.Uint64(table[8*n:])
}

// read returns the members that an index lists, each once, in the order of the archive.
func (f indexFormat) read(data *io.SectionReader) ([]indexed, error) {
	table, err := blob.Read(data, 0, uint64(data.Size()), "the index of symbols")
	if err != nil || len(table) < f.word {
		return nil, err
	}
	// GNU has a count, the offsets, and the names in that order. BSD has a size, pairs of a name's place and an offset,
	// another size, and the names.
	word, room := uint64(f.word), uint64(len(table)/f.word)
	count := f.number(table, 0)
	numbers := 1 + min(count, room)
	if f.bsd {
		count /= 2 * word
		numbers = 2 + 2*count
	}
	if numbers > room {
		return nil, errBadIndex
	}
	var members []indexed
	for names, n := table[numbers*word:], uint64(0); n < count; n++ {
		var offset uint64
		var name []byte
		if f.bsd {
			offset, name = f.number(table, 2+2*n), names[min(f.number(table, 1+2*n), uint64(len(names))):]
		} else {
			offset, name = f.number(table, 1+n), names
			_, names, _ = bytes.Cut(names, []byte{0})
		}
		if len(members) == 0 || members[len(members)-1].offset != int64(offset) {
			const longest = 200
			name, _, _ = bytes.Cut(name[:min(len(name), longest)], []byte{0})
			members = append(members, indexed{int64(offset), string(name)})
		}
	}
	slices.SortStableFunc(members, func(a, b indexed) int { return cmp.Compare(a.offset, b.offset) })
	return slices.CompactFunc(members, func(a, b indexed) bool { return a.offset == b.offset }), nil
}

// checkComplete refuses an archive whose tables promise a member that the walk did not meet.
// last is the name of the member that it met last, or empty.
func (r *Reader) checkComplete(last string) error {
	const cure = "copy or build the archive again"
	end := "before its first member"
	if last != "" {
		end = fmt.Sprintf("after the member %q", last)
	}
	unused, _, _ := strings.Cut(strings.TrimLeft(string(r.longNames[r.longNamesUsed:]), "\n\x00"), "\n")
	switch {
	case len(r.index) > 0 && r.index[0].offset < r.archive.Size():
		return fmt.Errorf("corrupt: its index has %q in a member at offset %d, where none starts; %s", r.index[0].symbol, r.index[0].offset, cure)
	case len(r.index) > 0:
		return fmt.Errorf("truncated: it ends %s, but its index lists %d more, the first of which defines %q; %s", end, len(r.index), r.index[0].symbol, cure)
	case unused != "":
		return fmt.Errorf("truncated: it ends %s, but its table of names also lists %.200q; %s", end, strings.TrimSuffix(unused, "/"), cure)
	}
	return nil
}
