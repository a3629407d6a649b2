// Package elf64 reads the sections and symbols of little-endian ELF64 files, and writes data-only objects.
//
// debug/elf supplies the constants but not the reader: it inflates compressed tables without a
// limit and copies every name, so a small lying file can make it take gigabytes.
package elf64

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

const (
	headerSize  = 64
	sectionSize = 64
	segmentSize = 56
	symbolSize  = 24
)

var le = binary.LittleEndian

// Header says what a file is for.
type Header struct {
	OSABI      byte
	ABIVersion byte
	Type       elf.Type
	Machine    elf.Machine
	Flags      uint32
}

// File is an ELF file whose section table has been read.
type File struct {
	Header
	Sections []Section

	r                        *io.SectionReader
	segmentsAt, segmentCount uint64
	sectionsEnd              uint64
}

// Section is an entry of the section table.
type Section struct {
	Name                  string
	Type                  elf.SectionType
	Address, Offset, Size uint64
	Flags                 uint64
	Info                  uint32
	nameAt, link          uint32
}

// Symbol is an entry of the symbol table.
type Symbol struct {
	Name    string
	Bind    elf.SymBind
	Type    elf.SymType
	Other   byte
	Section elf.SectionIndex
	Size    uint64
	Value   uint64
}

// Open reads the header and section table.
func Open(r *io.SectionReader) (*File, error) {
	f := new(File)
	if err := f.Reset(r); err != nil {
		return nil, err
	}
	return f, nil
}

// Reset is Open into the memory of a File that is no longer needed.
func (f *File) Reset(r *io.SectionReader) error {
	h, err := blob.Peek(r, 0, headerSize, "the ELF header")
	if err != nil {
		return err
	}
	if string(h[:4]) != elf.ELFMAG || elf.Class(h[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(h[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return errors.New("not a 64-bit little-endian ELF file")
	}
	*f = File{
		Sections: f.Sections[:0],
		Header:   Header{h[elf.EI_OSABI], h[elf.EI_ABIVERSION], elf.Type(le.Uint16(h[16:])), elf.Machine(le.Uint16(h[18:])), le.Uint32(h[48:])},
		r:        r, segmentsAt: le.Uint64(h[32:]), segmentCount: uint64(le.Uint16(h[56:])),
	}
	if offset := le.Uint64(h[40:]); offset != 0 {
		err = f.readSections(offset, uint64(le.Uint16(h[60:])), uint32(le.Uint16(h[62:])))
	}
	return err
}

func (f *File) readSections(offset, count uint64, namesIndex uint32) error {
	if count == 0 || namesIndex == uint32(elf.SHN_XINDEX) {
		// Numbers too large for the header are kept in section 0.
		first, err := blob.Read(f.r, offset, sectionSize, "the section table")
		if err != nil {
			return err
		}
		if count == 0 {
			count = min(le.Uint64(first[32:]), 1<<40)
		}
		if namesIndex == uint32(elf.SHN_XINDEX) {
			namesIndex = le.Uint32(first[40:])
		}
	}
	table, err := blob.Peek(f.r, offset, count*sectionSize, "the section table")
	if err != nil {
		return err
	}
	f.Sections, f.sectionsEnd = slices.Grow(f.Sections, int(count))[:count], offset+count*sectionSize
	for i := range f.Sections {
		s := table[i*sectionSize:]
		f.Sections[i] = Section{"", elf.SectionType(le.Uint32(s[4:])), le.Uint64(s[16:]), le.Uint64(s[24:]), le.Uint64(s[32:]), le.Uint64(s[8:]), le.Uint32(s[44:]), le.Uint32(s), le.Uint32(s[40:])}
	}
	names, err := f.strings(namesIndex)
	for i := 0; err == nil && i < len(f.Sections); i++ {
		f.Sections[i].Name, err = names.at(f.Sections[i].nameAt)
	}
	return err
}

// Length returns where the file ends, for one that other data may follow.
func (f *File) Length() int64 {
	end := max(headerSize, f.sectionsEnd, f.segmentsAt+f.segmentCount*segmentSize)
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL {
			end = max(end, s.Offset+s.Size)
		}
	}
	return int64(min(end, uint64(f.r.Size())))
}

// Data returns the contents of a section.
func (f *File) Data(s Section) (*io.SectionReader, error) {
	if s.Type == elf.SHT_NOBITS {
		return blob.Slice(f.r, 0, 0, "")
	}
	return blob.Slice(f.r, s.Offset, s.Size, "section "+s.Name)
}

// Symbols calls visit for each symbol, those of the dynamic table if the file is stripped.
// The names share the memory of the whole string table, so clone those that are kept for long.
func (f *File) Symbols(visit func(Symbol)) error {
	var section *Section
	for i, s := range f.Sections {
		if s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_DYNSYM && section == nil {
			section = &f.Sections[i]
		}
	}
	if section == nil {
		return nil
	}
	table, err := blob.Read(f.r, section.Offset, section.Size, "the symbol table")
	if err != nil {
		return err
	}
	names, err := f.strings(section.link)
	if err != nil {
		return err
	}
	for ; len(table) >= symbolSize; table = table[symbolSize:] {
		name, err := names.at(le.Uint32(table))
		if err != nil {
			return err
		}
		visit(Symbol{name, elf.ST_BIND(table[4]), elf.ST_TYPE(table[4]), table[5], elf.SectionIndex(le.Uint16(table[6:])), le.Uint64(table[16:]), le.Uint64(table[8:])})
	}
	return nil
}

// HeaderAddress returns the address that a program's own ELF header is linked to be loaded at.
func (f *File) HeaderAddress() (uint64, error) {
	table, err := blob.Read(f.r, f.segmentsAt, f.segmentCount*segmentSize, "the segment table")
	if err != nil {
		return 0, err
	}
	for ; len(table) > 0; table = table[segmentSize:] {
		if elf.ProgType(le.Uint32(table)) == elf.PT_LOAD {
			return le.Uint64(table[16:]) - le.Uint64(table[8:]), nil
		}
	}
	return 0, errors.New("not a program: it has no loadable segment")
}

// stringTable hands out names. Honest names overlap little, so a budget on their total length keeps the time linear.
type stringTable struct {
	text   string
	budget int
}

func (f *File) strings(index uint32) (stringTable, error) {
	if int(index) >= len(f.Sections) {
		return stringTable{}, fmt.Errorf("corrupt: a string table is said to be section %d of %d", index, len(f.Sections))
	}
	s := f.Sections[index]
	text, err := blob.Peek(f.r, s.Offset, s.Size, "a string table")
	return stringTable{string(text), 16*len(text) + 1<<16 + 64*len(f.Sections)}, err
}

func (t *stringTable) at(offset uint32) (string, error) {
	if offset == 0 {
		return "", nil
	}
	name, _, ended := strings.Cut(t.text[min(int(offset), len(t.text)):], "\x00")
	if !ended {
		return "", fmt.Errorf("corrupt: the name at offset %d is outside its string table", offset)
	}
	if t.budget -= len(name); t.budget < 0 {
		return "", errors.New("corrupt: the names in a string table overlap too much")
	}
	return name, nil
}
