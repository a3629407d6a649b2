package check

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"regexp"
	"slices"

	"rules_offload/tools/linkwrapper/internal/input"
)

var (
	// Priorities up to 100 are the compiler's own, for sanitizers and coverage.
	reservedConstructors = regexp.MustCompile(`^\.init_array\.0*(\d?\d|100)$`)
	registersKernels     = regexp.MustCompile(`__cudaRegisterAll|^__(cuda|hip)_module_ctor`)
	// GCC and clang construct a source's static variables in these functions.
	constructsVariables = regexp.MustCompile(`^(_GLOBAL__(sub_)?I_|_Z41__static_initialization_and_destruction_0|__cxx_global_var_init)`)
	// Every source that includes <iostream> has such a function, which refers to these.
	setsUpStreams = regexp.MustCompile(`^(_ZNSt8ios_base4Init|_ZStL8__ioinit|__cxa_atexit|__dso_handle|_GLOBAL_OFFSET_TABLE_|__[a-z]+san_)`)
)

// object is a host object with its symbols.
type object struct {
	*elf.File
	symbols []elf.Symbol
}

// reference is what a relocation points at.
type reference struct {
	elf.Symbol
	addend int64
}

// initializesItself reports whether an object runs code of its author's at start-up, as one that enters its
// kernels in a registry does.
func initializesItself(m input.Member) bool {
	f, err := elf.NewFile(m.Data)
	if err != nil {
		return false
	}
	o := object{File: f}
	o.symbols, _ = f.Symbols() // an object without any has no constructor
	for i, section := range f.Sections {
		if section.Type != elf.SHT_INIT_ARRAY || reservedConstructors.MatchString(section.Name) {
			continue
		}
		for _, r := range o.references(elf.Symbol{Section: elf.SectionIndex(i), Size: section.Size}) {
			name := o.functionAt(r)
			if !registersKernels.MatchString(name) && !(constructsVariables.MatchString(name) && o.constructsOnlyStreams()) {
				return true
			}
		}
	}
	return false
}

func (o object) functionAt(r reference) string {
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section == r.Section && s.Value == r.Value+uint64(r.addend) {
			return s.Name
		}
	}
	return r.Name
}

func (o object) constructsOnlyStreams() bool {
	// A static variable is known only by its place, and <iostream> has one.
	var places []reference
	for _, function := range o.symbols {
		if !constructsVariables.MatchString(function.Name) {
			continue
		}
		if slices.ContainsFunc(o.nearCalls(function), func(name string) bool { return name != "" && !constructsVariables.MatchString(name) }) {
			return false
		}
		for _, r := range o.references(function) {
			switch {
			case setsUpStreams.MatchString(r.Name), constructsVariables.MatchString(r.Name):
			case r.Section == elf.SHN_UNDEF || int(r.Section) >= len(o.Sections) || elf.ST_BIND(r.Info) != elf.STB_LOCAL:
				return false
			case o.Sections[r.Section].Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) != 0:
				places = with(places, r)
			}
		}
	}
	return len(places) <= 1 && slices.ContainsFunc(o.symbols, func(s elf.Symbol) bool { return s.Name == "_ZNSt8ios_base4InitC1Ev" })
}

// nearCalls names the functions of its own section that a function may call. Such a call needs no relocation.
func (o object) nearCalls(function elf.Symbol) (names []string) {
	if int(function.Section) >= len(o.Sections) {
		return nil
	}
	code, _ := io.ReadAll(io.NewSectionReader(o.Sections[function.Section], int64(function.Value), int64(function.Size)))
	for at := 1; at+4 <= len(code); at++ {
		word, distance := int32(o.ByteOrder.Uint32(code[at:])), int64(0)
		if o.Machine == elf.EM_X86_64 && code[at-1]&^1 == 0xe8 && word != 0 { // CALL, JMP
			distance = int64(word) + 4
		} else if o.Machine == elf.EM_AARCH64 && at%4 == 0 && word&0x7c000000 == 0x14000000 { // BL, B
			distance = int64(word << 6 >> 4)
		}
		if distance != 0 {
			names = append(names, o.functionAt(reference{elf.Symbol{Section: function.Section, Value: function.Value}, int64(at) + distance}))
		}
	}
	return names
}

// references lists what the relocations within a symbol's bytes point at.
func (o object) references(within elf.Symbol) []reference {
	var found []reference
	for _, section := range o.Sections {
		if section.Type != elf.SHT_RELA || section.Info != uint32(within.Section) {
			continue
		}
		var r elf.Rela64
		for reader := section.Open(); binary.Read(reader, o.ByteOrder, &r) == nil; {
			// debug/elf leaves out symbol 0.
			if index := int(elf.R_SYM64(r.Info)) - 1; r.Off-within.Value < within.Size && index >= 0 && index < len(o.symbols) {
				found = append(found, reference{o.symbols[index], r.Addend})
			}
		}
	}
	return found
}
