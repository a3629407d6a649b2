package pymodule

import (
	"debug/elf"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/symbol"
)

// ofTheMachine matches the libraries that Bazel does not supply, and that have no C++ symbol without a version.
var ofTheMachine = regexp.MustCompile(`^(ld-linux.*|lib(c|cuda|dl|gcc_s|gomp|m|nvidia-ml|pthread|rt|stdc\+\+|util))\.so`)

// CheckDefined fails if a module uses a C++ symbol that none of its shared libraries defines. The linker cannot
// be asked to, since Python's own symbols must stay undefined. A module that needs an unknown library passes.
func CheckDefined(data io.ReaderAt, libraries []string) error {
	f, err := open(data)
	if err != nil {
		return err
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return err
	}
	undefined := map[string]bool{}
	for _, s := range symbols {
		if s.Section == elf.SHN_UNDEF && s.Version == "" && elf.ST_BIND(s.Info) == elf.STB_GLOBAL && strings.HasPrefix(s.Name, "_Z") {
			undefined[s.Name] = true
		}
	}
	needs, err := f.ImportedLibraries()
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(needs, ofTheMachine.MatchString) {
		i := slices.IndexFunc(libraries, func(path string) bool { return filepath.Base(path) == name })
		if i < 0 || len(undefined) == 0 {
			return nil
		}
		if err := strikeDefined(libraries[i], undefined); err != nil {
			return fmt.Errorf("%s: %w", libraries[i], err)
		}
	}
	if len(undefined) == 0 {
		return nil
	}
	return fmt.Errorf("an import would fail, since nothing that the module links defines %s (1 of %d such symbols)\n"+
		"  Add its library to deps, or instantiate the template. If the process supplies it, set allow_undefined = True",
		symbol.Demangle(slices.Sorted(maps.Keys(undefined))[0]), len(undefined))
}

func strikeDefined(path string, undefined map[string]bool) error {
	f, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	symbols, err := f.DynamicSymbols()
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			delete(undefined, s.Name)
		}
	}
	return err
}
