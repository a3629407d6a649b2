package install

import (
	"fmt"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/target"
)

// Language is CMake's name for that of an archive with RDC.
func (a *Archive) Language() string {
	return map[string]string{"nvidia": "CUDA", "amd": "HIP"}[a.RDC]
}

func (a *Archive) built() (targets []target.Target) {
	for _, arch := range a.Archs {
		if t, err := target.Parse(arch); err == nil { // the rules have refused any other name
			targets = append(targets, t.Output())
		}
	}
	return targets
}

// Serves returns a regular expression of CMake's, for each architecture whose device link finds code in the archive.
func (a *Archive) Serves() string {
	var asked, served []string
	for number := 50; number < 200 && a.RDC == "nvidia"; number++ {
		asked = append(asked, fmt.Sprint("sm_", number), fmt.Sprint("sm_", number, "a"), fmt.Sprint("sm_", number, "f"))
	}
	built := a.built()
	for _, t := range built {
		if t.Kind != target.AMDGPU {
			continue
		}
		for _, sramecc := range []string{"", ":sramecc+", ":sramecc-"} {
			for _, xnack := range []string{"", ":xnack+", ":xnack-"} {
				asked = append(asked, t.Processor+sramecc+xnack)
			}
		}
	}
	for _, name := range asked {
		if t, err := target.Parse(name); err == nil && slices.ContainsFunc(built, t.Accepts) {
			served = append(served, strings.ReplaceAll(strings.TrimPrefix(name, "sm_"), "+", "[+]"))
		}
	}
	return "^(" + strings.Join(served, "|") + ")(-real)?$"
}

// commonArchitectures lists, as CMake spells them, those that every archive with RDC of a language has.
func commonArchitectures(nodes []*node, language string) string {
	var archives [][]target.Target
	for _, n := range nodes {
		if n.Archive != nil && n.Archive.Language() == language {
			archives = append(archives, n.Archive.built())
		}
	}
	if archives == nil {
		return ""
	}
	var names []string
	for _, t := range archives[0] {
		if slices.ContainsFunc(archives, func(built []target.Target) bool { return !slices.Contains(built, t) }) {
			continue
		}
		switch name := t.String(); t.Kind {
		case target.Cubin:
			names = append(names, strings.TrimPrefix(name, "sm_")+"-real")
		case target.PTX:
			names = append(names, strings.TrimPrefix(name, "compute_")+"-virtual")
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, ";")
}
