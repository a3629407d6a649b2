package elfdynamic

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

const segmentSize = 56

// The sections that only the loader reads, and the entries by which it finds them. No code holds their addresses.
var (
	movable     = []elf.SectionType{elf.SHT_NOTE, elf.SHT_HASH, elf.SHT_GNU_HASH, elf.SHT_DYNSYM, elf.SHT_STRTAB, elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED, elf.SHT_RELA}
	addressTags = []elf.DynTag{elf.DT_HASH, elf.DT_GNU_HASH, elf.DT_SYMTAB, elf.DT_VERSYM, elf.DT_VERDEF, elf.DT_VERNEED, elf.DT_RELA, elf.DT_JMPREL}
)

// appendedTo puts the tables in a new segment at the file's end. The table of segments stays where it is, as old kernels and
// strip expect, so the sections that follow it move to the new segment too, and make room for its row.
func (t *tables) appendedTo(data *io.SectionReader, f *elf.File) (*io.SectionReader, error) {
	h, err := elf64.ReadHeaders(data)
	if err != nil {
		return nil, err
	}
	if len(h.Sections) != len(f.Sections) {
		return nil, errors.New("its table of sections is damaged")
	}
	start := h.File.Phoff + uint64(len(h.Segments))*segmentSize
	end, err := inTheWay(f, start)
	if err != nil {
		return nil, err
	}
	var holder *elf.Prog64
	var top, align uint64
	lastLoad := 0
	for i, s := range h.Segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD {
			top, align, lastLoad = max(top, s.Vaddr+s.Memsz), max(align, s.Align, 4096), i
			if s.Off <= h.File.Phoff && end <= s.Off+s.Filesz {
				holder = &s
			}
		}
	}
	if holder == nil {
		return nil, errors.New("its table of segments has no room to grow")
	}

	// The names are changed first, in case they are among the sections that move.
	data = overwrite(data, t.nameSection.Offset, t.names[:t.nameSection.FileSize])
	moved, err := blob.Read(data, start, end-start, "the first sections")
	if err != nil {
		return nil, err
	}
	const sectionAlign = 64
	size := uint64(data.Size())
	offset := size + (start-size)%sectionAlign
	address := top + -top%align + offset%align
	oldAddress := holder.Vaddr + start - holder.Off
	entriesAt := (end - start) + -(offset+end-start)%entrySize
	entriesSize := uint64(len(t.entries)+1) * entrySize
	namesAt, namesSize := entriesAt+entriesSize, uint64(len(t.names))

	for i := range t.entries {
		switch e := &t.entries[i]; {
		case elf.DynTag(e.Tag) == elf.DT_STRTAB:
			e.Val = address + namesAt
		case elf.DynTag(e.Tag) == elf.DT_STRSZ:
			e.Val = namesSize
		case slices.Contains(addressTags, elf.DynTag(e.Tag)) && e.Val-oldAddress < end-start:
			e.Val += address - oldAddress
		}
	}
	for i := range h.Sections {
		switch s := &h.Sections[i]; {
		case f.Sections[i] == t.entrySection:
			s.Off, s.Addr, s.Size = offset+entriesAt, address+entriesAt, entriesSize
		case f.Sections[i] == t.nameSection:
			s.Off, s.Addr, s.Size = offset+namesAt, address+namesAt, namesSize
		case s.Off-start < end-start && s.Size > 0:
			s.Off, s.Addr = s.Off+offset-start, s.Addr+address-oldAddress
		}
	}
	for i := range h.Segments {
		switch s := &h.Segments[i]; {
		case elf.ProgType(s.Type) == elf.PT_PHDR:
			s.Filesz, s.Memsz = s.Filesz+segmentSize, s.Memsz+segmentSize
		case elf.ProgType(s.Type) == elf.PT_DYNAMIC:
			s.Off, s.Vaddr, s.Paddr, s.Filesz, s.Memsz = offset+entriesAt, address+entriesAt, address+entriesAt, entriesSize, entriesSize
		case elf.ProgType(s.Type) != elf.PT_LOAD && s.Off-start < end-start:
			s.Off, s.Vaddr, s.Paddr = s.Off+offset-start, s.Vaddr+address-oldAddress, s.Paddr+address-oldAddress
		}
	}
	segment := slices.Concat(moved, make([]byte, entriesAt-(end-start)), encode(t.entries), make([]byte, entrySize), t.names)
	h.Segments = slices.Insert(h.Segments, lastLoad+1, elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Off: offset, Vaddr: address, Paddr: address,
		Filesz: uint64(len(segment)), Memsz: uint64(len(segment)), Align: align,
	})
	h.File.Phnum++
	data = overwrite(overwrite(overwrite(data, 0, encode(h.File)), h.File.Phoff, encode(h.Segments)), h.File.Shoff, encode(h.Sections))
	return blob.Join(data, blob.Of(make([]byte, offset-size)), blob.Of(segment)), nil
}

// inTheWay returns the end of the whole sections and segments that lie where one more row of segments is to be.
func inTheWay(f *elf.File, start uint64) (end uint64, err error) {
	end = start + segmentSize
	for before := uint64(0); before != end; {
		before = end
		for _, s := range f.Sections {
			if s.Type == elf.SHT_NOBITS || s.FileSize == 0 || s.Offset-start >= end-start {
				continue
			}
			if !slices.Contains(movable, s.Type) && s.Name != ".interp" {
				return 0, fmt.Errorf("its section %s cannot move to make room for a run path; link it with a longer one", s.Name)
			}
			end = max(end, s.Offset+s.FileSize)
		}
		for _, p := range f.Progs {
			if p.Type != elf.PT_LOAD && p.Off-start < end-start {
				end = max(end, p.Off+p.Filesz)
			}
		}
	}
	return end, nil
}
