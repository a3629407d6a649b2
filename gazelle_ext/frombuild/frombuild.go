// Package frombuild turns what a project's present builds say into the first texts of its BUILD files.
// It runs these steps, each in the file of its name:
//
//	sources    what each compile includes, defines and uses
//	targets    one target for all the back ends that have it, and (links) for a database alone what links what
//	rules      the rules of each target: one for each set of sources that are compiled alike
//	generated  a rule for each file that the build made
//	headers    the rule that lists each header
//	folders    the include folders of each rule
//	outside    the vendors' libraries, and the others that the tree lacks
//	write      the texts
//
// The plan then runs on those texts as on any others.
package frombuild

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/scan"
)

// Input is a workspace, and the builds of a project in it.
type Input struct {
	Existing  *existing.Workspace
	Catalogue *libs.Catalogue
	// Root is the absolute path of the workspace. Its tree must lack the build folders.
	Root   string
	Builds []*oldbuild.Build
	// Updated reports whether the BUILD file of a folder may be written.
	Updated func(dir string) bool
	// Registry returns the target that has a header, in a module that the workspace lacks.
	Registry func(header string) label.Label
	// Excluded lists the build folders in the workspace.
	Excluded []string
}

// Result is what to add to the BUILD files, and what to tell the user.
type Result struct {
	// Texts holds, by the path of a package, the directives, loads and rules to add.
	Texts  map[string][]byte
	Advice []string
}

// mover holds the state of the steps.
type mover struct {
	Input
	*reader
	// backends lists those of the builds, in order.
	backends []backend.Backend
	targets  []*target
	// rules lists the new rules that compile code or hold headers.
	rules []*rule
	// packages holds the folders that have a BUILD file, or will, with the names that are taken in each.
	packages map[string]map[string]bool
	// kept holds the rules that exist and that new ones depend on.
	kept   map[*existing.Rule]*rule
	advice []string
}

// Draft returns the texts for some builds.
func Draft(in Input) (*Result, error) {
	m := &mover{Input: in, packages: map[string]map[string]bool{}, kept: map[*existing.Rule]*rule{}}
	m.reader = newReader(in)
	backends := backendsOf(in.Builds)
	m.backends = slices.Compact(slices.Sorted(slices.Values(backends)))
	for i, b := range in.Builds {
		m.advice = append(m.advice, b.Notes...)
		if !m.addTargets(b, backends[i]) {
			first := b.Targets[slices.IndexFunc(b.Targets, func(t *oldbuild.Target) bool { return t.Compiles != nil })].Compiles[0]
			return nil, fmt.Errorf("the sources of a build, such as %s, are all gone, excluded or outside the workspace", first.File)
		}
	}
	if err := m.makeRules(); err != nil {
		return nil, err
	}
	if m.rules == nil {
		return &Result{m.write(), m.advice}, nil
	}
	m.placeGenerated()
	m.placeHeaders()
	m.chooseIncludeFolders()
	m.addOutsideLibraries()
	texts := m.write()
	m.adviseOnClashes()
	m.adviseOnOptions()
	return &Result{texts, m.advice}, nil
}

// backendsOf tells the back end of each build by its languages.
func backendsOf(builds []*oldbuild.Build) []backend.Backend {
	backends, threaded := make([]backend.Backend, len(builds)), make([]bool, len(builds))
	for i, b := range builds {
		backends[i] = backend.CPU
		for _, t := range b.Targets {
			for _, c := range t.Compiles {
				threaded[i] = threaded[i] || slices.Contains(c.Both, "-fopenmp")
				if named, gpu := backend.Named(c.Language.String()); gpu {
					backends[i] = min(backends[i], named)
				}
			}
		}
	}
	// Beside a serial build, one with OpenMP's threads is the project's OpenMP back end.
	serial := false
	for i := range builds {
		serial = serial || backends[i] == backend.CPU && !threaded[i]
	}
	if serial && !slices.Contains(backends, backend.OpenMP) {
		for i := range builds {
			if backends[i] == backend.CPU && threaded[i] {
				backends[i] = backend.OpenMP
			}
		}
	}
	return backends
}

func (m *mover) advise(format string, args ...any) {
	m.advice = append(m.advice, fmt.Sprintf(format, args...))
}

// each holds a value for each back end.
type each[T any] [backend.Count]T

// set is a set that is walked in the order in which it was filled, so that no result depends on chance.
type set[T comparable] struct {
	list []T
	has  map[T]bool
}

func (s *set[T]) add(values ...T) {
	for _, value := range values {
		if s.has == nil {
			s.has = map[T]bool{}
		}
		if !s.has[value] {
			s.has[value], s.list = true, append(s.list, value)
		}
	}
}

func sortedList(names map[string]bool) string { return report.List(slices.Sorted(maps.Keys(names))) }

// isGPU reports whether a GPU compiler is needed.
func isGPU(lang scan.Language) bool { return lang != scan.CC }
