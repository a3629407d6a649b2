// Package managed refuses HIP's __managed__ variables in a library that is not built for every GPU of its program.
//
// Before its first launch on a GPU, the runtime looks up every managed variable of the process in that GPU's images.
// If one is missing, that launch and every later one fails, whichever library its kernel is in.
package managed

import (
	"fmt"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// suffix ends the name under which clang keeps a managed variable's first value. The plain name is a pointer.
const suffix = ".managed"

// maxVariables limits the length of the message.
const maxVariables = 20

// Refuse fails if the files of a library, which is not built for the absent GPUs, define a managed variable.
func Refuse(j *job.Job, files []input.Origin, absent []string) error {
	var found []string
	for _, file := range files {
		err := input.Members(j.Store, file, func(m input.Member) error {
			contents, err := input.Unpack(j.Store, m)
			if m.InArchive && err == image.ErrUnknown {
				return nil
			}
			if err != nil {
				return err
			}
			for _, unit := range contents.Units {
				names, err := variables(unit)
				if err != nil {
					return err
				}
				for _, name := range names {
					found = append(found, fmt.Sprintf("%s, in %s", name, unit.Origin))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(found) == 0 {
		return nil
	}
	slices.Sort(found)
	if found = slices.Compact(found); len(found) > maxVariables {
		found = append(found[:maxVariables], fmt.Sprintf("and %d more", len(found)-maxVariables))
	}
	return fmt.Errorf(`a __managed__ variable is in a library that only_archs keeps from %s
  variable    %s
  HIP sets up every managed variable before any launch, so no kernel of the program would run there.
  Move the variable to a library without only_archs, with rdc = True on both, or use hipMallocManaged.
  If the program never runs there, give it the same only_archs`,
		strings.Join(absent, ", "), strings.Join(found, "\n              "))
}

func variables(unit input.Unit) ([]string, error) {
	var names []string
	for _, i := range unit.Images {
		if i.Arch.Kind != gpu.AMDGPU {
			continue
		}
		info, err := i.Read()
		if err != nil {
			return nil, err
		}
		for _, s := range info.Symbols {
			if name, managed := strings.CutSuffix(s.Name, suffix); managed && s.Defined {
				names = append(names, input.Printable(symbol.Demangle(name)))
			}
		}
	}
	return names, nil
}
