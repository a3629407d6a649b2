package pymodule

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/blob"
)

// The sizes of a row of the dynamic section, and of a symbol.
const dynamicSize, symbolSize = 16, 24

// A table is a section's bytes, which may be changed, and their place in the file.
type table struct {
	offset uint64
	bytes  []byte
}

// KeepRunPath returns a shared library whose run path is cut down to keep, which must be a part of it.
// The rest is wiped, and nothing moves in the file.
func KeepRunPath(data *io.SectionReader, keep string) (*io.SectionReader, error) {
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	dynamic, symbols, names, err := readTables(data, f)
	if err != nil {
		return nil, err
	}

	// A linker may store a name as the end of a longer string, so the places of the others matter.
	var others []uint64
	var runPaths [][]byte
	for row := range slices.Chunk(symbols.bytes, symbolSize) {
		others = append(others, uint64(f.ByteOrder.Uint32(row)))
	}
	for row := range slices.Chunk(dynamic.bytes, dynamicSize) {
		switch value := row[8:]; elf.DynTag(f.ByteOrder.Uint64(row)) {
		case elf.DT_RPATH, elf.DT_RUNPATH:
			runPaths = append(runPaths, value)
		case elf.DT_NEEDED, elf.DT_SONAME:
			others = append(others, f.ByteOrder.Uint64(value))
		}
	}
	if runPaths == nil {
		return nil, errors.New("it was linked with no run path")
	}

	// Some linkers give both tags, with one string.
	start, err := cut(names.bytes, f.ByteOrder.Uint64(runPaths[0]), keep, others)
	if err != nil {
		return nil, err
	}
	for _, value := range runPaths {
		f.ByteOrder.PutUint64(value, start)
	}
	return dynamic.writtenTo(names.writtenTo(data)), nil
}

// cut wipes all but keep from the list of folders at start in a string table, and returns keep's place.
func cut(names []byte, start uint64, keep string, others []uint64) (uint64, error) {
	list, _, ended := bytes.Cut(names[min(start, uint64(len(names))):], []byte{0})
	if !ended {
		return 0, errors.New("its run path is outside the string table")
	}
	from := strings.Index(":"+string(list)+":", ":"+keep+":")
	if from < 0 {
		return 0, fmt.Errorf("its run path is %s, which lacks %s", list, keep)
	}
	to, end := from+len(keep), len(list)
	for _, other := range others {
		if other >= start && other-start < uint64(end) {
			end = int(other - start)
		}
	}
	if end < from || end <= to && to < len(list) {
		return 0, fmt.Errorf("its run path shares its bytes with the name %s", list[end:])
	}
	clear(list[:from])
	clear(list[to:max(to, end)])
	return start + uint64(from), nil
}

func readTables(data *io.SectionReader, f *elf.File) (dynamic, symbols, names table, err error) {
	read := func(section *elf.Section, rowSize uint64) (t table) {
		switch {
		case err != nil:
		case section == nil || section.FileSize%rowSize != 0:
			err = errors.New("a table of the dynamic loader's is missing or damaged")
		default:
			t.offset = section.Offset
			t.bytes, err = blob.Read(data, section.Offset, section.FileSize, section.Name)
		}
		return t
	}
	dynamic, symbols, names = read(f.SectionByType(elf.SHT_DYNAMIC), dynamicSize), read(f.SectionByType(elf.SHT_DYNSYM), symbolSize), read(f.Section(".dynstr"), 1)
	return dynamic, symbols, names, err
}

func (t table) writtenTo(data *io.SectionReader) *io.SectionReader {
	return blob.Join(io.NewSectionReader(data, 0, int64(t.offset)), blob.Of(t.bytes), blob.Tail(data, int64(t.offset)+int64(len(t.bytes))))
}
