package gpu

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	pyTorchShape = regexp.MustCompile(`^([1-9][0-9]?)\.([0-9][af]?)(\+PTX)?$`)
	cmakeShape   = regexp.MustCompile(`^([1-9][0-9]{1,2}[af]?)(-real|-virtual)?$`)
)

// ParseList reads architectures with commas, semicolons or spaces between them. Besides the names that Parse
// takes, it takes those of TORCH_CUDA_ARCH_LIST, as in 9.0a+PTX, and of CMAKE_CUDA_ARCHITECTURES, as in 80-real.
func ParseList(list string) ([]Arch, error) {
	var archs []Arch
	for _, word := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",; \t\n", r) }) {
		for _, name := range respell(word) {
			a, err := Parse(name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(archs, a) {
				archs = append(archs, a)
			}
		}
	}
	if archs == nil {
		return nil, fmt.Errorf("%q names no architecture", list)
	}
	return archs, nil
}

func respell(word string) (names []string) {
	var version string
	var cubin, ptx bool
	if m := pyTorchShape.FindStringSubmatch(word); m != nil {
		version, cubin, ptx = m[1]+m[2], true, m[3] != ""
	} else if m := cmakeShape.FindStringSubmatch(word); m != nil {
		version, cubin, ptx = m[1], m[2] != "-virtual", m[2] != "-real"
	} else {
		return []string{word}
	}
	if cubin {
		names = append(names, "sm_"+version)
	}
	if ptx {
		names = append(names, "compute_"+version)
	}
	return names
}
