package check

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"regexp"
	"slices"

	"rules_offload/tools/linkwrapper/internal/formats/input"
)

var (
	// Priorities up to 100 are the compiler's own, for sanitizers and coverage.
	reservedConstructors = regexp.MustCompile(`^\.init_array\.0*(\d?\d|100)$`)
	registersKernels     = regexp.MustCompile(`__cudaRegisterAll|^__(cuda|hip)_module_ctor`)
	// A call of the standard library or of a sanitizer changes only what it is given.
	keepsToItself = regexp.MustCompile(`^(_Z(N?K?S[tabsiod]|NK?9__gnu_cxx|T[VIS]N?S[tabsiod]|n[wa]|d[la])|__cxa_|_Unwind_|__gxx_|__stack_chk_|__dso_handle|_GLOBAL_OFFSET_TABLE_|__libc_single_threaded|__[a-z]+san_|__gcov|(__)?(mem|str)[a-z]{3,4}(_chk)?$|getenv$)`)
)

// object is a host object with its symbols.
type object struct {
	*elf.File
	symbols   []elf.Symbol
	functions map[[2]uint64]elf.Symbol // by section and offset
}

// reference is what a relocation points at.
type reference struct {
	elf.Symbol
	addend int64
}

// initializesItself reports whether an object reaches outside itself at start-up, as one that enters its kernels
// in a registry does. Constructing its own strings and tables does not count.
func initializesItself(m input.Member) bool {
	f, err := elf.NewFile(m.Data)
	if err != nil {
		return false
	}
	o, seen := object{File: f, functions: map[[2]uint64]elf.Symbol{}}, map[elf.Symbol]bool{}
	o.symbols, _ = f.Symbols() // an object without any has no constructor
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			o.functions[[2]uint64{uint64(s.Section), s.Value}] = s
		}
	}
	for i, section := range f.Sections {
		if section.Type != elf.SHT_INIT_ARRAY || reservedConstructors.MatchString(section.Name) {
			continue
		}
		for _, r := range o.references(elf.Symbol{Section: elf.SectionIndex(i), Size: section.Size}) {
			if constructor := o.resolve(r); !registersKernels.MatchString(constructor.Name) && o.reachesOut(constructor, seen) {
				return true
			}
		}
	}
	return false
}

// resolve finds the function that a reference to a place in a section is to. Any other reference gives its own symbol.
func (o object) resolve(r reference) elf.Symbol {
	// An x86 displacement counts from the end of its field, so that its addend may lie before the function.
	const field = 4
	if elf.ST_TYPE(r.Info) == elf.STT_SECTION {
		for _, place := range []int64{r.addend, r.addend + field} {
			if function, found := o.functions[[2]uint64{uint64(r.Section), uint64(place)}]; found {
				return function
			}
		}
	}
	return r.Symbol
}

// reachesOut reports whether a symbol, or anything that it leads to if it is a function, can be seen by another object.
// A strong definition cannot: had another object referred to it, this one would be linked.
func (o object) reachesOut(s elf.Symbol, seen map[elf.Symbol]bool) bool {
	if seen[s] || keepsToItself.MatchString(s.Name) {
		return false
	}
	seen[s] = true
	if bind := elf.ST_BIND(s.Info); elf.ST_TYPE(s.Info) != elf.STT_FUNC || int(s.Section) >= len(o.Sections) || s.Section == elf.SHN_UNDEF {
		return s.Section == elf.SHN_UNDEF || bind != elf.STB_LOCAL && bind != elf.STB_GLOBAL
	}
	return slices.ContainsFunc(append(o.references(s), o.nearCalls(s)...), func(r reference) bool { return o.reachesOut(o.resolve(r), seen) })
}

// nearCalls lists the functions of its own section that a function may call. Such a call needs no relocation.
func (o object) nearCalls(function elf.Symbol) (calls []reference) {
	code, _ := io.ReadAll(io.NewSectionReader(o.Sections[function.Section], int64(function.Value), int64(function.Size)))
	for at := 1; at+4 <= len(code); at++ {
		word, distance := int32(o.ByteOrder.Uint32(code[at:])), int64(0)
		if o.Machine == elf.EM_X86_64 && code[at-1]&^1 == 0xe8 && word != 0 { // CALL, JMP
			distance = int64(word) + 4
		} else if o.Machine == elf.EM_AARCH64 && at%4 == 0 && word&0x7c000000 == 0x14000000 { // BL, B
			distance = int64(word << 6 >> 4)
		}
		if callee, found := o.functions[[2]uint64{uint64(function.Section), function.Value + uint64(int64(at)+distance)}]; found && distance != 0 {
			calls = append(calls, reference{Symbol: callee})
		}
	}
	return calls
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
