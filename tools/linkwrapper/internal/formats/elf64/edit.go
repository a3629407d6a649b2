package elf64

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Headers are a file's tables as they are stored, for changing them.
type Headers struct {
	File     elf.Header64
	Segments []elf.Prog64
	Sections []elf.Section64
}

// ReadHeaders reads them.
func ReadHeaders(r *io.SectionReader) (*Headers, error) {
	f, err := Open(r)
	if err != nil {
		return nil, err
	}
	h := &Headers{Segments: make([]elf.Prog64, f.segmentCount), Sections: make([]elf.Section64, len(f.Sections))}
	read := func(offset uint64, into any) error { return binary.Read(blob.Tail(r, int64(offset)), le, into) }
	if read(0, &h.File) != nil || read(h.File.Phoff, h.Segments) != nil || read(h.File.Shoff, h.Sections) != nil {
		return nil, errors.New("its table of segments or of sections is cut short")
	}
	return h, nil
}

// Extend returns a relocatable object with more sections. A block's Symbols define those that the object left
// undefined, and others are ignored. No index of a section or a symbol changes.
func Extend(object *io.SectionReader, blocks []Block) (*io.SectionReader, error) {
	h, err := ReadHeaders(object)
	if err != nil {
		return nil, err
	}
	symbolsIndex := slices.IndexFunc(h.Sections, func(s elf.Section64) bool { return elf.SectionType(s.Type) == elf.SHT_SYMTAB })
	if elf.Type(h.File.Type) != elf.ET_REL || symbolsIndex < 0 {
		return nil, errors.New("not a relocatable object with a symbol table")
	}
	if len(h.Sections)+len(blocks) >= int(elf.SHN_LORESERVE) {
		return nil, errors.New("it has too many sections to take more; split its source")
	}
	var symbols []Symbol
	f, err := Open(object)
	if err == nil {
		err = f.Symbols(func(s Symbol) { symbols = append(symbols, s) })
	}
	if err != nil {
		return nil, err
	}
	read := func(index int) ([]byte, error) {
		return blob.Read(object, h.Sections[index].Off, h.Sections[index].Size, "a table")
	}
	table, tableErr := read(symbolsIndex)
	names, namesErr := read(int(h.File.Shstrndx))
	if err := errors.Join(tableErr, namesErr); err != nil {
		return nil, err
	}

	l := layout{end: uint64(object.Size()), sections: h.Sections}
	for _, block := range blocks {
		for i, s := range symbols {
			if s.Section != elf.SHN_UNDEF || !slices.Contains(block.Symbols, s.Name) {
				continue
			}
			row := table[i*symbolSize:]
			if _, err := binary.Encode(row, le, block.symbol(le.Uint32(row), len(l.sections))); err != nil {
				return nil, err
			}
		}
		l.add(block.section(uint32(len(names))), block.Data)
		names = append(append(names, block.Name...), 0)
	}
	l.sections[symbolsIndex].Off = l.place(8, blob.Of(table))
	l.sections[h.File.Shstrndx].Off, l.sections[h.File.Shstrndx].Size = l.place(1, blob.Of(names)), uint64(len(names))
	h.File.Shnum, h.File.Shoff = uint16(len(l.sections)), l.place(8, encode(l.sections))
	return blob.Join(append([]*io.SectionReader{encode(h.File), blob.Tail(object, headerSize)}, l.parts...)...), nil
}
