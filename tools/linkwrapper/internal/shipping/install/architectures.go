package install

import (
	"fmt"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

// Language is CMake's name for that of an archive with RDC.
func (a *Archive) Language() string {
	return map[string]string{"nvidia": "CUDA", "amd": "HIP"}[a.RDC]
}

func (a *Archive) built() (archs []gpu.Arch) {
	for _, archName := range a.Archs {
		if arch, err := gpu.Parse(archName); err == nil { // the rules have refused any other name
			archs = append(archs, arch.Output())
		}
	}
	return archs
}

// Serves returns a regular expression of CMake's, for each architecture whose device link finds code in the archive.
func (a *Archive) Serves() string {
	var asked, served []string
	for number := 50; number < 200 && a.RDC == "nvidia"; number++ {
		asked = append(asked, fmt.Sprint("sm_", number), fmt.Sprint("sm_", number, "a"), fmt.Sprint("sm_", number, "f"))
	}
	built := a.built()
	for _, arch := range built {
		if arch.Kind != gpu.AMDGPU {
			continue
		}
		for _, sramecc := range []string{"", ":sramecc+", ":sramecc-"} {
			for _, xnack := range []string{"", ":xnack+", ":xnack-"} {
				asked = append(asked, arch.Processor+sramecc+xnack)
			}
		}
	}
	for _, name := range asked {
		if arch, err := gpu.Parse(name); err == nil && slices.ContainsFunc(built, arch.Accepts) {
			served = append(served, strings.ReplaceAll(strings.TrimPrefix(name, "sm_"), "+", "[+]"))
		}
	}
	return "^(" + strings.Join(served, "|") + ")(-real)?$"
}

// commonArchitectures lists, as CMake spells them, those that every archive with RDC of a language has.
func commonArchitectures(nodes []*node, language string) string {
	var archives [][]gpu.Arch
	for _, n := range nodes {
		if n.Archive != nil && n.Archive.Language() == language {
			archives = append(archives, n.Archive.built())
		}
	}
	if archives == nil {
		return ""
	}
	var names []string
	for _, arch := range archives[0] {
		if slices.ContainsFunc(archives, func(built []gpu.Arch) bool { return !slices.Contains(built, arch) }) {
			continue
		}
		switch name := arch.String(); arch.Kind {
		case gpu.Cubin:
			names = append(names, strings.TrimPrefix(name, "sm_")+"-real")
		case gpu.PTX:
			names = append(names, strings.TrimPrefix(name, "compute_")+"-virtual")
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, ";")
}
