// Package bitcode reads the outline of an LLVM module: its triple, its globals, and the processors that its functions ask for.
//
// The symbol table that LLVM appends for linkers is not enough: it tells neither kernels from functions
// nor shared memory from variables, and it leaves out the processor, which ld.lld does not check.
package bitcode

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Magic is the first bytes of a bitcode file.
const Magic = "BC\xc0\xde"

// Block IDs and record codes, from LLVMBitCodes.h.
const (
	moduleBlock         = 8
	attributeGroupBlock = 10
	stringTableBlock    = 23

	tripleRecord   = 2
	variableRecord = 7
	functionRecord = 8
	aliasRecord    = 14
)

// Linkage is how a global takes part in a link.
type Linkage int

// The linkages that a linker tells apart.
const (
	Strong Linkage = iota
	Weak
	Local
)

// Global is a function, variable or alias.
type Global struct {
	Name              string
	Linkage           Linkage
	Defined, Hidden   bool
	InlineOnly        bool // its body is here to be inlined, and is no definition
	Variable          bool
	AddressSpace      uint64 // of a variable
	SetByHost         bool   // a variable marked externally_initialized
	CallingConvention uint64 // of a function

	nameOffset, nameSize uint64
}

// Processor is the target-cpu and target-features of some of a module's functions.
type Processor struct{ CPU, Features string }

// Module is the outline of a module.
type Module struct {
	Triple     string
	Globals    []Global
	Processors []Processor
}

// Length returns how many bytes at the start of r are one bitcode file. `ld -r` puts several in a row.
func Length(r *io.SectionReader) (int64, error) {
	s := openStream(r)
	defer s.close()
	return topLevel(s, func(block) {})
}

func topLevel(s *stream, visit func(block)) (int64, error) {
	s.position = 8 * uint64(len(Magic))
	for {
		end := s.position / 8
		// Neither padding nor the magic of the next file starts with the bits of enterSubblock.
		if end+8 > uint64(s.r.Size()) || s.bits(topLevelWidth) != enterSubblock {
			return int64(end), s.err
		}
		b := s.enter()
		if visit(b); s.err != nil {
			return 0, s.err
		}
		s.position = b.end
	}
}

// HasDamagedMagic reports whether data that does not start with Magic goes on as bitcode does: with the header
// of the block that names its producer.
func HasDamagedMagic(head []byte) bool {
	return len(head) > len(Magic) && strings.HasPrefix(string(head[len(Magic):]), "\x35\x14\x00\x00")
}

// Read reads a module made by LLVM 5 or later. Bitcode has no checksum, so the damage that Read finds is
// that to the framing of a record or a block, in any part of the file, and that to a name.
func Read(r *io.SectionReader) (*Module, error) {
	s, m := openStream(r, moduleBlock, attributeGroupBlock, stringTableBlock), &Module{}
	defer s.close()
	var names *io.SectionReader
	modules := 0
	_, err := topLevel(s, func(b block) {
		if b.id == moduleBlock {
			modules++
		}
		s.shared = map[uint64][][]operand{}
		s.walk(b, func(id uint64, r record) {
			switch id {
			case moduleBlock:
				m.addRecord(r)
			case attributeGroupBlock:
				m.addAttributes(r)
			case stringTableBlock:
				names = r.data
			}
		})
	})
	if err != nil {
		return nil, err
	}
	if modules == 0 || names == nil {
		return nil, ErrCorrupt
	}
	return m, m.name(names)
}

func (m *Module) name(names *io.SectionReader) error {
	table, err := blob.Read(names, 0, uint64(names.Size()), "the bitcode's string table")
	if err != nil {
		return err
	}
	text := string(table)
	budget := 4 * uint64(len(text)) // honest names do not overlap
	for i := range m.Globals {
		g := &m.Globals[i]
		if g.nameOffset > uint64(len(text)) || g.nameSize > min(uint64(len(text))-g.nameOffset, budget) {
			return errors.New("corrupt LLVM bitcode: a name is outside the string table")
		}
		budget -= g.nameSize
		// A leading \1 tells LLVM to take the rest as it is.
		g.Name = strings.TrimPrefix(text[g.nameOffset:][:g.nameSize], "\x01")
		if strings.Contains(g.Name, "\x00") || !utf8.ValidString(g.Name) {
			return ErrCorrupt
		}
	}
	return nil
}

func (m *Module) addRecord(r record) {
	// Records leave out trailing fields that are zero.
	field := func(i int) uint64 {
		if i < len(r.operands) {
			return r.operands[i]
		}
		return 0
	}
	g := Global{nameOffset: field(0), nameSize: field(1), Linkage: linkage(field(5))}
	const hidden, availableExternally = 1, 12
	switch r.code {
	case tripleRecord:
		triple, _ := cutText(r.operands)
		m.Triple = text(triple)
		return
	case variableRecord:
		g.Variable, g.AddressSpace, g.Defined = true, field(3)>>2, field(4) != 0
		g.Hidden, g.SetByHost = field(8) == hidden, field(11) != 0
	case functionRecord:
		g.CallingConvention, g.Defined, g.Hidden = field(3), field(4) == 0, field(9) == hidden
	case aliasRecord:
		g.Defined, g.Hidden = true, field(6) == hidden
	default:
		return
	}
	g.InlineOnly = g.Defined && field(5) == availableExternally
	g.Defined = g.Defined && !g.InlineOnly
	if g.nameSize > 0 {
		m.Globals = append(m.Globals, g)
	}
}

func linkage(code uint64) Linkage {
	switch code {
	case 0, 5, 6, 12:
		return Strong
	case 2, 3, 9, 13, 14: // appending, internal and the private ones
		return Local
	}
	return Weak
}

// addAttributes reads an attribute group: an ID, a parameter index, then attributes of several shapes.
func (m *Module) addAttributes(r record) {
	const flag, number, key, keyAndValue = 0, 1, 3, 4
	var p Processor
	for rest := r.operands[min(2, len(r.operands)):]; len(rest) > 0; {
		var name, value []uint64
		switch rest[0] {
		case flag:
			rest = rest[min(2, len(rest)):]
		case number:
			rest = rest[min(3, len(rest)):]
		case key:
			_, rest = cutText(rest[1:])
		case keyAndValue:
			name, rest = cutText(rest[1:])
			value, rest = cutText(rest)
		default:
			return // types and ranges describe parameters, not functions
		}
		switch text(name) {
		case "target-cpu":
			p.CPU = text(value)
		case "target-features":
			p.Features = text(value)
		}
	}
	if p.CPU != "" {
		m.Processors = append(m.Processors, p)
	}
}

// cutText splits off the characters up to a NUL or the end.
func cutText(values []uint64) (characters, rest []uint64) {
	if end := slices.Index(values, 0); end >= 0 {
		return values[:end], values[end+1:]
	}
	return values, nil
}

func text(characters []uint64) string {
	var b strings.Builder
	b.Grow(len(characters))
	for _, c := range characters {
		b.WriteByte(byte(c))
	}
	return b.String()
}
