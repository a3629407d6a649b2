// Package elfdynamic reads and changes what a linked file tells the dynamic loader: its name, its needs and its run path.
package elfdynamic

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// The sizes of a row of the dynamic section, and of a symbol.
const entrySize, symbolSize = 16, 24

var le = binary.LittleEndian

// Info is what a program or a shared library tells the loader.
type Info struct {
	Name           string // the SONAME, if it has one
	Needs, RunPath []string
	// Versions counts the symbol versions that it defines, of which a later release has more.
	Versions int
}

// Read returns nil for a file that the dynamic loader has no part in, such as text, a GPU's image or a static program.
func Read(data *io.SectionReader) (*Info, error) {
	if head, err := blob.Head(data, len(elf.ELFMAG)); err != nil || string(head) != elf.ELFMAG {
		return nil, err
	}
	f, err := elf.NewFile(data)
	if err != nil {
		return nil, err
	}
	if f.Machine == elf.EM_AMDGPU || f.Machine == elf.EM_CUDA || f.SectionByType(elf.SHT_DYNAMIC) == nil {
		return nil, nil
	}
	texts := func(tag elf.DynTag) []string {
		found, tagErr := f.DynString(tag)
		err = cmp.Or(err, tagErr)
		return found
	}
	runPath := cmp.Or(strings.Join(texts(elf.DT_RUNPATH), ":"), strings.Join(texts(elf.DT_RPATH), ":"))
	info := &Info{
		Name:    strings.Join(texts(elf.DT_SONAME), ""),
		Needs:   texts(elf.DT_NEEDED),
		RunPath: strings.FieldsFunc(runPath, func(r rune) bool { return r == ':' }),
	}
	if versions := f.SectionByType(elf.SHT_GNU_VERDEF); versions != nil {
		info.Versions = int(versions.Info)
	}
	return info, err
}

// tables are the loader's tables of one file, which may be changed.
type tables struct {
	entries                   []elf.Dyn64 // without the last, DT_NULL
	names, symbols            []byte
	entrySection, nameSection *elf.Section
}

func readTables(data *io.SectionReader, f *elf.File) (*tables, error) {
	if f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil, errors.New("not a 64-bit little-endian ELF file")
	}
	var err error
	read := func(section *elf.Section, rowSize uint64) (table []byte) {
		switch {
		case err != nil:
		case section == nil || section.FileSize%rowSize != 0:
			err = errors.New("a table of the dynamic loader's is missing or damaged")
		default:
			table, err = blob.Read(data, section.Offset, section.FileSize, section.Name)
		}
		return table
	}
	t := &tables{entrySection: f.SectionByType(elf.SHT_DYNAMIC), nameSection: f.Section(".dynstr")}
	t.names, t.symbols = read(t.nameSection, 1), read(f.SectionByType(elf.SHT_DYNSYM), symbolSize)
	for row := range slices.Chunk(read(t.entrySection, entrySize), entrySize) {
		if elf.DynTag(le.Uint64(row)) == elf.DT_NULL {
			break
		}
		t.entries = append(t.entries, elf.Dyn64{Tag: int64(le.Uint64(row)), Val: le.Uint64(row[8:])})
	}
	return t, err
}

func isRunPath(entry elf.Dyn64) bool {
	return elf.DynTag(entry.Tag) == elf.DT_RPATH || elf.DynTag(entry.Tag) == elf.DT_RUNPATH
}

// stored is a string in the table of names.
type stored struct {
	text  []byte // nil if there is none
	start uint64
	// own is the length of the part that may be changed. A linker may store another name as the end of a longer string.
	own int
}

func (t *tables) runPath() (stored, error) {
	// Some linkers give both tags, with one string.
	i := slices.IndexFunc(t.entries, isRunPath)
	if i < 0 {
		return stored{}, nil
	}
	return t.at(t.entries[i].Val, "run path")
}

func (t *tables) at(start uint64, what string) (stored, error) {
	text, _, ended := bytes.Cut(t.names[min(start, uint64(len(t.names))):], []byte{0})
	if !ended {
		return stored{}, fmt.Errorf("its %s is outside the string table", what)
	}
	s := stored{text, start, len(text)}
	endAt := func(other uint64) {
		if other >= start && other-start < uint64(s.own) {
			s.own = int(other - start)
		}
	}
	for row := range slices.Chunk(t.symbols, symbolSize) {
		endAt(uint64(le.Uint32(row)))
	}
	for _, entry := range t.entries {
		if tag := elf.DynTag(entry.Tag); tag == elf.DT_NEEDED || tag == elf.DT_SONAME {
			endAt(entry.Val)
		}
	}
	return s, nil
}

// writtenTo puts the tables back in their places, where they must fit.
func (t *tables) writtenTo(data *io.SectionReader) *io.SectionReader {
	entries := make([]byte, t.entrySection.FileSize)
	copy(entries, encode(t.entries))
	return overwrite(overwrite(data, t.nameSection.Offset, t.names), t.entrySection.Offset, entries)
}

func overwrite(data *io.SectionReader, offset uint64, with []byte) *io.SectionReader {
	return blob.Join(io.NewSectionReader(data, 0, int64(offset)), blob.Of(with), blob.Tail(data, int64(offset)+int64(len(with))))
}

func encode(fixedSize any) []byte {
	encoded, _ := binary.Append(nil, le, fixedSize) // fails only for types of no fixed size
	return encoded
}
