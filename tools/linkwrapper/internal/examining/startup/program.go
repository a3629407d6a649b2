// Package startup follows the constructors of a program or shared library without running it.
//
// It interprets the file's integer instructions in memory of its own. Nothing else is loaded: a function of another
// file returns 0, and memory outside the file reads as 0. That is enough for the code that compilers write to register
// kernels, which depends on nothing else. A program's own constructors may go astray, and need only come to an end.
package startup

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Where things lie that the file does not place.
const (
	relocatedBase = 0x5500_0000_0000 // not 0, or a null pointer would lead into the file
	importsBase   = 0x6000_0000_0000 // each undefined symbol has an address of its own
	stackTop      = 0x7f00_0000_0000
	stackSize     = 8 << 20

	// Opaque starts addresses that lead nowhere, for an Intercept to return as handles.
	Opaque = 0x7000_0000_0000
)

const relativeTable elf.SectionType = 19 // SHT_RELR

// ErrForeign is returned for a script, an object, or a file for another processor.
var ErrForeign = errors.New("not a program or a shared library for x86-64 or AArch64")

var le = binary.LittleEndian

// Program is a file as the dynamic loader would lay it out.
type Program struct {
	File *elf.File

	data    *io.SectionReader
	set     *instructionSet
	base    uint64
	symbols []elf.Symbol // the dynamic ones
	memory
}

// Load maps a program or shared library, and applies its relocations.
func Load(data *io.SectionReader) (*Program, error) {
	f, err := elf.NewFile(data)
	if err != nil {
		if head, _ := blob.Head(data, len(elf.ELFMAG)); string(head) != elf.ELFMAG {
			return nil, ErrForeign
		}
		return nil, fmt.Errorf("truncated or corrupt: %w", err)
	}
	p := &Program{File: f, data: data, set: instructionSets[f.Machine]}
	switch {
	case f.Type != elf.ET_EXEC && f.Type != elf.ET_DYN, p.set == nil, f.Class != elf.ELFCLASS64, f.Data != elf.ELFDATA2LSB:
		return nil, ErrForeign
	case len(f.Sections) == 0:
		return nil, errors.New("it has no section table: use the file from before that was stripped")
	case f.Type == elf.ET_DYN:
		p.base = relocatedBase
	}
	p.regions = []region{{start: stackTop - stackSize, size: stackSize, flags: elf.PF_W, content: blob.Of(nil)}}
	for _, segment := range f.Progs {
		if segment.Type != elf.PT_LOAD {
			continue
		}
		content, err := blob.Slice(data, segment.Off, segment.Filesz, "a segment")
		if err != nil {
			return nil, err
		}
		p.regions = append(p.regions, region{p.base + segment.Vaddr, segment.Memsz, segment.Flags, content})
	}
	if p.symbols, err = f.DynamicSymbols(); err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	return p, p.relocate()
}

func (p *Program) relocate() error {
	for _, section := range p.File.Sections {
		if section.Flags&elf.SHF_ALLOC == 0 || section.Type != elf.SHT_RELA && section.Type != relativeTable {
			continue
		}
		table, err := blob.Read(p.data, section.Offset, section.Size, "section "+section.Name)
		if err != nil {
			return err
		}
		if section.Type == relativeTable {
			p.applyPacked(table)
			continue
		}
		for ; len(table) >= 24; table = table[24:] {
			place, kind, symbol, addend := p.base+le.Uint64(table), le.Uint32(table[8:]), le.Uint32(table[12:]), le.Uint64(table[16:])
			if kind == p.set.relative {
				p.patch(place, 8, p.base+addend)
			} else if slices.Contains(p.set.symbolic, kind) {
				p.patch(place, 8, p.address(symbol)+addend)
			}
		}
	}
	return p.err
}

// applyPacked reads -z pack-relative-relocs: an even word is an address, and an odd one has a bit for each of the next 63.
func (p *Program) applyPacked(table []byte) {
	var next uint64
	for ; len(table) >= 8; table = table[8:] {
		word := le.Uint64(table)
		places, count := word>>1, uint64(63)
		if word&1 == 0 {
			next, places, count = p.base+word, 1, 1
		}
		for place := next; places != 0; place, places = place+8, places>>1 {
			if places&1 != 0 {
				p.patch(place, 8, p.base+p.Read(place, 8))
			}
		}
		next += 8 * count
	}
}

func (p *Program) address(symbol uint32) uint64 {
	if i := int(symbol) - 1; i >= 0 && i < len(p.symbols) && p.symbols[i].Section != elf.SHN_UNDEF {
		return p.base + p.symbols[i].Value
	}
	return importsBase + uint64(symbol)
}

// imported names the function of another file that lies at an address.
func (p *Program) imported(address uint64) (name string, ok bool) {
	i := address - importsBase
	if i > 0 && i <= uint64(len(p.symbols)) {
		return p.symbols[i-1].Name, true
	}
	return "", i>>32 == 0 // one that the loader chooses for the processor has no name
}

// IsLibrary tells a shared library from a program.
func (p *Program) IsLibrary() bool {
	flags, _ := p.File.DynValue(elf.DT_FLAGS_1)
	interpreted := slices.ContainsFunc(p.File.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
	return p.File.Type == elf.ET_DYN && !interpreted && (len(flags) == 0 || elf.DynFlag1(flags[0])&elf.DF_1_PIE == 0)
}

// Section returns the section whose contents lie at an address, and its bytes from there on. It is nil if there is none.
func (p *Program) Section(address uint64) (*elf.Section, *io.SectionReader) {
	for _, section := range p.File.Sections {
		offset := address&addressMask - p.base - section.Addr
		if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOBITS && offset < section.Size {
			if data, err := blob.Slice(p.data, section.Offset+offset, section.Size-offset, ""); err == nil {
				return section, data
			}
		}
	}
	return nil, nil
}

// maxString is far beyond the longest mangled name.
const maxString = 1 << 20

// String returns the constant C string at an address, or "" if there is none.
func (p *Program) String(address uint64) string {
	if section, _ := p.Section(address); section == nil || section.Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) != 0 {
		return ""
	}
	var text []byte
	for len(text) < maxString {
		next := byte(p.Read(address+uint64(len(text)), 1))
		if next == 0 {
			return string(text)
		}
		text = append(text, next)
	}
	return ""
}
