package opencl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
)

// maxProblems limits the length of an explanation.
const maxProblems = 20

// symbols holds the origins of the modules that define, and that need, each name.
type symbols struct {
	defined  map[string]bool
	strong   map[string][]string
	needed   map[string][]string
	builtIns map[string]bool // OpenCL's own functions, by their plain names
}

var builtInDeclaration = regexp.MustCompile(`__ovld[\s\w*]*?(\w+)\s*\(`)

func readSymbols(l Link) (*symbols, error) {
	s := &symbols{map[string]bool{}, map[string][]string{}, map[string][]string{}, map[string]bool{"printf": true}}
	header, err := os.ReadFile(l.Declarations)
	if err != nil {
		return nil, err
	}
	for _, m := range builtInDeclaration.FindAllSubmatch(header, -1) {
		s.builtIns[string(m[1])] = true
	}
	for _, module := range l.Modules {
		globals, err := readGlobals(module.Path)
		if err != nil {
			return nil, err
		}
		for _, g := range globals {
			switch {
			case g.Linkage == bitcode.Local || g.InlineOnly || strings.HasPrefix(g.Name, "llvm."):
			case !g.Defined:
				s.needed[g.Name] = append(s.needed[g.Name], module.Origin)
			default:
				if s.defined[g.Name] = true; g.Linkage == bitcode.Strong {
					s.strong[g.Name] = append(s.strong[g.Name], module.Origin)
				}
			}
		}
	}
	for _, library := range l.Libraries {
		globals, err := readGlobals(library)
		if err != nil {
			return nil, err
		}
		for _, g := range globals {
			s.defined[g.Name] = s.defined[g.Name] || g.Defined && g.Linkage != bitcode.Local
		}
	}
	return s, nil
}

func readGlobals(path string) ([]bitcode.Global, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	module, err := bitcode.Read(blob.Of(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return module.Globals, nil
}

// builtIn reports whether a name is OpenCL's or the compiler's, and not the user's.
func (s *symbols) builtIn(name string) bool {
	plain, _, _ := strings.Cut(symbol.Demangle(name), "(")
	return strings.HasPrefix(plain, "__") && !strings.HasPrefix(plain, kernelBody) || s.builtIns[plain] && (name != plain || name == "printf")
}

// check explains each duplicate name, and each undefined one that is not left to the code generator.
func (s *symbols) check(format Format) error {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(s.strong)) {
		if origins := s.strong[name]; len(origins) > 1 && !strings.HasPrefix(name, kernelBody) {
			problems = append(problems, fmt.Sprintf("duplicate OpenCL symbol %s\n  defined in  %s\n  Keep one definition, or make it static.", symbol.Demangle(name), rows(origins)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.needed)) {
		if !s.defined[name] && !(s.builtIn(name) && format.supplies(name)) {
			problems = append(problems, s.explainUndefined(name, format))
		}
	}
	return joinProblems(problems)
}

func (s *symbols) explainUndefined(name string, format Format) string {
	neededBy := ""
	if origins := s.needed[name]; len(origins) > 0 {
		neededBy = "\n  needed by   " + rows(origins)
	}
	shown := symbol.Demangle(strings.TrimPrefix(name, kernelBody))
	if s.builtIn(name) {
		return fmt.Sprintf("the built-in %s is not available in the format %s%s\n  Check its arguments, do without it, or leave it to the driver with formats = [\"source\"].", shown, format, neededBy)
	}
	return fmt.Sprintf("undefined OpenCL symbol %s%s\n  Add the opencl_library that defines it to deps, or its file to srcs.", shown, neededBy)
}

func rows(origins []string) string { return strings.Join(origins, "\n              ") }

func joinProblems(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more symbols", more))
	}
	return errors.New(strings.Join(problems, "\n"))
}

// spirvImports lists the names that a SPIR-V module leaves for another to define.
func spirvImports(module []byte) ([]string, error) {
	const magic, headerSize, opDecorate, linkageAttributes, importLinkage = 0x07230203, 20, 71, 41, 1
	le := binary.LittleEndian
	errMalformed := errors.New("clang's output is not SPIR-V")
	if len(module) < headerSize || len(module)%4 != 0 || le.Uint32(module) != magic {
		return nil, errMalformed
	}
	var names []string
	for rest := module[headerSize:]; len(rest) > 0; {
		size := 4 * int(le.Uint16(rest[2:]))
		if size == 0 || size > len(rest) {
			return nil, errMalformed
		}
		if le.Uint16(rest) == opDecorate && size >= 20 && le.Uint32(rest[8:]) == linkageAttributes && le.Uint32(rest[size-4:]) == importLinkage {
			if name, _, _ := bytes.Cut(rest[12:size-4], []byte{0}); !bytes.HasPrefix(name, []byte("__spirv_BuiltIn")) {
				names = append(names, string(name))
			}
		}
		rest = rest[size:]
	}
	return names, nil
}
