package frombuild

import (
	"cmp"
	"path"
	"slices"

	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// divide makes targets of the sources that Make compiled in one folder: one program if one has main, and
// else a program of each that has, and a library of the rest.
func (m *mover) divide(all *variant) (found []*variant) {
	name := m.nameOfFolder(m.packageOf(all))
	rest := &variant{name: name, dir: unknownDir}
	for _, s := range all.sources {
		if !s.Main && !s.TestCases && s.Image == "" {
			rest.sources = append(rest.sources, s)
			continue
		}
		v := &variant{name: tree.StemOf(s.File), dir: unknownDir, sources: []*source{s}}
		if slices.ContainsFunc(all.sources, func(other *source) bool { return other != s && other.file == s.file }) && s.Output != "" {
			v.name = tree.StemOf(s.Output)
		} else if v.name == "main" {
			v.name = m.nameOfFolder(tree.Parent(s.file.path))
		}
		found = append(found, v)
	}
	if rest.sources == nil {
		return found
	}
	programs := slices.DeleteFunc(slices.Clone(found), func(v *variant) bool { return v.sources[0].Image != "" })
	if len(programs) == 1 && programs[0].sources[0].Main && !programs[0].sources[0].TestCases {
		programs[0].name, programs[0].sources = name, append(programs[0].sources, rest.sources...)
		return found
	}
	// An object that only registers itself is linked because the Makefile lists it, and no symbol shows that.
	if len(programs) > 0 && fitsEach(rest, programs) {
		rest.kind = oldbuild.Whole
		for _, program := range programs {
			program.deps = append(program.deps, rest)
		}
	} else if idle := unreferenced(rest, all); len(programs) > 0 && len(idle) > 0 {
		m.advise("No code calls %s, and the database does not say which programs link that. Add it to the srcs of those that need it.", sortedList(idle))
	}
	return append(found, rest)
}

// fitsEach reports whether all of a library can be linked into each of some programs: it defines nothing twice, and needs nothing of theirs.
func fitsEach(library *variant, programs []*variant) bool {
	definers := map[scan.Symbol]*source{}
	for _, s := range library.sources {
		for _, d := range s.Unit.Defines {
			if d.Header = nil; definers[d] != nil && definers[d] != s && !d.Instance {
				return false
			}
			definers[d] = s
		}
	}
	needed := neededBy(library)
	return !slices.ContainsFunc(programs, func(program *variant) bool {
		return slices.ContainsFunc(program.sources[0].Unit.Defines, func(d scan.Symbol) bool {
			d.Header = nil
			return !d.Instance && (definers[d] != nil || needed[symbolOf(d)])
		})
	})
}

func neededBy(v *variant) map[symbol]bool {
	needed := map[symbol]bool{}
	for _, s := range v.sources {
		for _, need := range s.Needs {
			needed[symbolOf(need.Symbol)] = true
		}
	}
	return needed
}

// unreferenced returns the paths of a library's sources that define nothing which some others use.
func unreferenced(library, others *variant) map[string]bool {
	needed, idle := neededBy(others), map[string]bool{}
	for _, s := range library.sources {
		if !slices.ContainsFunc(s.Unit.Defines, func(d scan.Symbol) bool { return needed[symbolOf(d)] }) {
			idle[s.file.path] = true
		}
	}
	return idle
}

func (m *mover) nameOfFolder(dir string) string {
	if path.Base(dir) == "src" {
		dir = tree.Parent(dir)
	}
	return path.Base(cmp.Or(dir, m.tree.Name))
}
