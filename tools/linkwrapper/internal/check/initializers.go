package check

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/input"
)

// initializers start the names of the functions in which GCC and clang construct a source's static variables.
var initializers = []string{"_GLOBAL__sub_I_", "_GLOBAL__I_", "_Z41__static_initialization_and_destruction_0", "__cxx_global_var_init"}

// streamsSetUp starts the names that the initializer of every source that includes <iostream> refers to.
var streamsSetUp = []string{"_ZNSt8ios_base4Init", "_ZStL8__ioinit", "__cxa_atexit", "__dso_handle", "_GLOBAL_OFFSET_TABLE_"}

func hasPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// initializesItself reports whether an object has a static initializer of its author's, as one that enters its
// kernels in a registry does.
func initializesItself(m input.Member) bool {
	f, err := elf.NewFile(m.Data)
	if err != nil {
		return false
	}
	symbols, _ := f.Symbols() // an object without any has no initializer
	// Without optimization <iostream>'s variable is known only by its place, so one such place is excused.
	places := map[[2]uint64]bool{}
	for _, function := range symbols {
		if !hasPrefix(function.Name, initializers) {
			continue
		}
		if !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return hasPrefix(s.Name, streamsSetUp[:1]) }) {
			return true
		}
		for _, r := range relocationsIn(f, function) {
			index := uint64(elf.R_SYM64(r.Info)) - 1
			if index < uint64(len(symbols)) && !hasPrefix(symbols[index].Name, streamsSetUp) && !hasPrefix(symbols[index].Name, initializers) {
				places[[2]uint64{index, uint64(r.Addend)}] = true
				if elf.ST_TYPE(symbols[index].Info) != elf.STT_SECTION || len(places) > 1 {
					return true
				}
			}
		}
	}
	return false
}

func relocationsIn(f *elf.File, function elf.Symbol) []elf.Rela64 {
	var found []elf.Rela64
	for _, section := range f.Sections {
		if section.Type != elf.SHT_RELA || section.Info != uint32(function.Section) {
			continue
		}
		var r elf.Rela64
		for reader := section.Open(); binary.Read(reader, f.ByteOrder, &r) == nil; {
			if r.Off-function.Value < function.Size {
				found = append(found, r)
			}
		}
	}
	return found
}
