package elf64

import (
	"debug/elf"
	"encoding/binary"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Object is a relocatable object that holds data and needs no relocations. All its symbols are hidden.
type Object struct {
	Header
	Blocks []Block
	// Wanted are undefined symbols. Nothing uses them, but a linker searches archives for them.
	Wanted []string
}

// Block is a section, and the symbols that name its start.
type Block struct {
	Name    string
	Type    elf.SectionType // SHT_PROGBITS if zero
	Flags   elf.SectionFlag
	Align   uint64
	Data    *io.SectionReader
	Symbols []string
	Weak    bool
}

func (b Block) section(name uint32) elf.Section64 {
	return elf.Section64{Name: name, Type: uint32(max(b.Type, elf.SHT_PROGBITS)), Flags: uint64(b.Flags), Addralign: b.Align}
}

func (b Block) symbol(name uint32, section int) elf.Sym64 {
	bind := elf.STB_GLOBAL
	if b.Weak {
		bind = elf.STB_WEAK
	}
	return elf.Sym64{Name: name, Info: elf.ST_INFO(bind, elf.STT_OBJECT), Other: byte(elf.STV_HIDDEN), Shndx: uint16(section), Size: uint64(b.Data.Size())}
}

// Encode returns the object's file.
func (o *Object) Encode() *io.SectionReader {
	names := []byte{0}
	name := func(s string) uint32 {
		offset := len(names)
		names = append(append(names, s...), 0)
		return uint32(offset)
	}
	symbols := []elf.Sym64{{}}
	for i, block := range o.Blocks {
		for _, symbol := range block.Symbols {
			symbols = append(symbols, block.symbol(name(symbol), i+1))
		}
	}
	for _, symbol := range o.Wanted {
		symbols = append(symbols, elf.Sym64{Name: name(symbol), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE), Other: byte(elf.STV_HIDDEN)})
	}

	count := len(o.Blocks) + 4 // with the null section, and the three below
	l := layout{end: headerSize, sections: make([]elf.Section64, 1, count), parts: make([]*io.SectionReader, 0, 2*count)}
	for _, block := range o.Blocks {
		l.add(block.section(name(block.Name)), block.Data)
	}
	// Without this empty section GNU ld makes the program's stack executable.
	l.add(elf.Section64{Name: name(".note.GNU-stack"), Type: uint32(elf.SHT_PROGBITS), Addralign: 1}, blob.Of(nil))
	namesIndex := len(l.sections) + 1
	l.add(elf.Section64{Name: name(".symtab"), Type: uint32(elf.SHT_SYMTAB), Link: uint32(namesIndex), Info: 1, Addralign: 8, Entsize: symbolSize}, encode(symbols))
	strtab := elf.Section64{Name: name(".strtab"), Type: uint32(elf.SHT_STRTAB), Addralign: 1}
	l.add(strtab, blob.Of(names))
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), o.OSABI, o.ABIVersion},
		Type:  uint16(elf.ET_REL), Machine: uint16(o.Machine), Version: uint32(elf.EV_CURRENT), Flags: o.Flags,
		Ehsize: headerSize, Shentsize: sectionSize, Shnum: uint16(len(l.sections)), Shstrndx: uint16(namesIndex),
		Shoff: l.place(8, encode(l.sections)),
	}
	return blob.Join(append([]*io.SectionReader{encode(header)}, l.parts...)...)
}

// layout places the parts of a file one after another.
type layout struct {
	end      uint64
	parts    []*io.SectionReader
	sections []elf.Section64
}

func (l *layout) place(align uint64, data *io.SectionReader) uint64 {
	padding := -l.end % align
	offset := l.end + padding
	if padding > 0 {
		l.parts = append(l.parts, blob.Of(make([]byte, padding)))
	}
	l.parts = append(l.parts, data)
	l.end = offset + uint64(data.Size())
	return offset
}

func (l *layout) add(section elf.Section64, data *io.SectionReader) {
	section.Off, section.Size = l.place(section.Addralign, data), uint64(data.Size())
	l.sections = append(l.sections, section)
}

func encode(fixedSize any) *io.SectionReader {
	data, _ := binary.Append(nil, le, fixedSize) // fails only for types of no fixed size
	return blob.Of(data)
}
