package frombuild

import (
	"cmp"
	"fmt"
	"slices"

	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/scan"
)

// symbol names a function or a variable as far as two files can be trusted to spell it alike.
type symbol struct {
	name, scope string
	arity       int
}

func symbolOf(s scan.Symbol) symbol { return symbol{s.Name, s.Scope, s.Arity} }

// linker infers what links what, since a database has no link commands.
type linker struct {
	// definers holds the libraries that define each symbol, and implementers those that define something of each header.
	definers     map[symbol][]*variant
	implementers map[string][]*variant
	defines      map[*variant]map[symbol]bool
	// doubts holds, for each pair of libraries that could both be meant, the targets that got the first.
	doubts map[[2]string]map[string]bool
}

// inferLinks decides which targets are programs, and gives each the libraries that define what it uses or includes.
// It returns the doubts that the user must settle.
func inferLinks(variants []*variant) []string {
	l := &linker{definers: map[symbol][]*variant{}, implementers: map[string][]*variant{}, defines: map[*variant]map[symbol]bool{}, doubts: map[[2]string]map[string]bool{}}
	has := func(v *variant, test func(*source) bool) bool { return slices.ContainsFunc(v.sources, test) }
	hasMain := func(v *variant) bool { return has(v, func(s *source) bool { return s.Main }) }
	hasCases := func(v *variant) bool { return has(v, func(s *source) bool { return s.TestCases }) }
	lacksMain := slices.ContainsFunc(variants, func(v *variant) bool { return hasCases(v) && !hasMain(v) })
	var testMain *variant
	for _, v := range variants {
		if lacksMain && isLibrary(v.kind) && !hasCases(v) && has(v, func(s *source) bool { return s.Main && s.Framework != "" }) {
			testMain, v.kind = cmp.Or(testMain, v), oldbuild.Archive
		} else if v.kind == oldbuild.Unknown && (hasMain(v) || hasCases(v)) {
			v.kind = oldbuild.Program
		} else if v.kind == oldbuild.Unknown {
			v.kind = oldbuild.Archive
		}
	}
	l.index(variants)
	used, included := map[*variant][]*variant{}, map[*variant][]*variant{}
	for _, v := range variants {
		if used[v], included[v] = l.librariesOf(v); testMain != nil && hasCases(v) && !hasMain(v) {
			used[v] = append(used[v], testMain)
		}
	}
	// A library gets no dependency that would close a cycle. The programs get it in its place.
	for _, v := range variants {
		var below set[*variant]
		below.add(used[v]...)
		if !isLibrary(v.kind) {
			below.add(included[v]...)
			for i := 0; i < len(below.list); i++ {
				below.add(used[below.list[i]]...)
			}
		}
		for _, to := range below.list {
			if to.reaches(v, map[*variant]bool{}) {
				to.kind = oldbuild.Whole
			} else if !slices.Contains(v.deps, to) {
				v.deps = append(v.deps, to)
			}
		}
	}
	for _, v := range variants {
		for _, to := range included[v] {
			if !slices.Contains(v.deps, to) && !to.reaches(v, map[*variant]bool{}) {
				v.deps = append(v.deps, to)
			}
		}
	}
	var advice []string
	for pair, users := range l.doubts {
		advice = append(advice, fmt.Sprintf("%s and %s define the same things, and a database does not say which is linked. The first is given to %s: check their deps.", pair[0], pair[1], sortedList(users)))
	}
	return slices.Sorted(slices.Values(advice))
}

func (v *variant) reaches(to *variant, seen map[*variant]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	return v == to || slices.ContainsFunc(v.deps, func(dep *variant) bool { return dep.reaches(to, seen) })
}

func (l *linker) index(variants []*variant) {
	// What two sources of one target define comes from a header, and so says nothing of who needs whom.
	repeated := map[scan.Symbol]bool{}
	for _, v := range variants {
		seen := map[scan.Symbol]*source{}
		for _, s := range v.sources {
			for _, d := range s.Unit.Defines {
				repeated[d], seen[d] = repeated[d] || seen[d] != nil && seen[d].file != s.file && !d.Instance, s
			}
		}
	}
	for _, v := range variants {
		l.defines[v] = map[symbol]bool{}
		for _, s := range v.sources {
			for _, d := range slices.DeleteFunc(slices.Clone(s.Unit.Defines), func(d scan.Symbol) bool { return repeated[d] }) {
				l.defines[v][symbolOf(d)] = l.defines[v][symbolOf(d)] || !d.Instance
				if isLibrary(v.kind) && s.Image == "" && !slices.Contains(l.definers[symbolOf(d)], v) {
					l.definers[symbolOf(d)] = append(l.definers[symbolOf(d)], v)
				}
				if isLibrary(v.kind) && s.Image == "" && d.Header != nil && !d.Instance && !slices.Contains(l.implementers[d.Header.Path], v) {
					l.implementers[d.Header.Path] = append(l.implementers[d.Header.Path], v)
				}
			}
		}
	}
}

// librariesOf returns the libraries that define what v uses, and since the scan may miss a use, the others that implement its headers.
func (l *linker) librariesOf(v *variant) (used, included []*variant) {
	var chosen []*variant
	take := func(candidates []*variant) {
		candidates = slices.Clone(candidates)
		slices.SortStableFunc(candidates, func(a, b *variant) int { return likeness(v, b) - likeness(v, a) })
		for _, c := range candidates {
			if c != v && !slices.Contains(chosen, c) && !slices.ContainsFunc(chosen, func(other *variant) bool { return l.areRivals(c, other) }) {
				chosen = append(chosen, c)
			}
		}
	}
	for _, s := range v.sources {
		for _, need := range s.Needs {
			if !l.defines[v][symbolOf(need.Symbol)] {
				take(l.definers[symbolOf(need.Symbol)])
				l.noteDoubt(v, symbolOf(need.Symbol), chosen)
			}
		}
	}
	count := len(chosen)
	for _, s := range v.sources {
		for _, inc := range s.taken {
			take(slices.DeleteFunc(slices.Clone(l.implementers[inc.at]), func(c *variant) bool { return slices.Contains(chosen, c) || l.areRivals(c, v) }))
		}
	}
	return slices.Clone(chosen[:count]), chosen[count:]
}

// noteDoubt notes when another library than the one chosen for v defines a symbol too.
func (l *linker) noteDoubt(v *variant, s symbol, chosen []*variant) {
	strong := slices.DeleteFunc(slices.Clone(l.definers[s]), func(library *variant) bool { return !l.defines[library][s] })
	i := slices.IndexFunc(chosen, func(library *variant) bool { return slices.Contains(strong, library) })
	for _, other := range strong {
		if i < 0 || other == chosen[i] || !l.areRivals(other, chosen[i]) {
			continue
		}
		pair := [2]string{chosen[i].name, other.name}
		if l.doubts[pair] == nil {
			l.doubts[pair] = map[string]bool{}
		}
		l.doubts[pair][v.name] = true
	}
}

// areRivals reports whether one target stands in for another: it defines most of what the smaller one does.
func (l *linker) areRivals(a, b *variant) bool {
	if len(l.defines[a]) > len(l.defines[b]) {
		a, b = b, a
	}
	shared := 0
	for s, strong := range l.defines[a] {
		if strong && l.defines[b][s] && s.name != "main" {
			shared++
		}
	}
	return 2*shared > len(l.defines[a])
}

// likeness counts the macros and include folders that the first sources of two targets share, less the macros that only the library has.
func likeness(user, library *variant) (count int) {
	a, b := user.sources[0].Options, library.sources[0].Options
	for _, define := range b.Defines {
		if count--; slices.Contains(a.Defines, define) {
			count += 3
		}
	}
	for _, dir := range b.Includes {
		if slices.Contains(a.Includes, dir) {
			count += 2
		}
	}
	return count
}
