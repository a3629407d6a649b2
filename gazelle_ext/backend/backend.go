// Package backend names the back ends among which a tree may choose, and the conditions that tell them apart.
package backend

import (
	"slices"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/scan"
)

// Backend is a value of the flag @rules_offload//rules:backend.
type Backend uint8

// The back ends.
const (
	CUDA Backend = iota
	HIP
	OpenMP
	CPU
	// Count is the number of back ends.
	Count
)

func (b Backend) String() string { return [...]string{"cuda", "hip", "openmp", "cpu"}[b] }

// Language returns the language in which b compiles portable GPU code.
func (b Backend) Language() scan.Language {
	return [...]scan.Language{scan.CUDA, scan.HIP, scan.OpenMP, scan.CC}[b]
}

// Named returns the back end that has a name.
func Named(name string) (Backend, bool) {
	for b := range Count {
		if b.String() == name {
			return b, true
		}
	}
	return CPU, false
}

// Condition returns the key of b in a select() among some back ends. repo is the name by which the
// workspace calls rules_offload.
//
// The last that is for a GPU takes the default branch. So a build for a GPU that the tree has no back
// end for is skipped with a message, and never gets the CPU's code in silence.
func (b Backend) Condition(among []Backend, repo string) string {
	if b != CPU && !slices.ContainsFunc(among, func(other Backend) bool { return other > b && other != CPU }) {
		return attr.DefaultCondition
	}
	return "@" + repo + "//rules:backend_is_" + b.String()
}
