package need

import (
	"cmp"
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// scansOf returns each way in which t compiles a source, and notes the back ends of each.
func (f *finder) scansOf(source *tree.File, t *group.Target) (all []*sources.Scan) {
	if t.Backends == 0 {
		for _, lang := range t.Languages {
			all = append(all, f.reader.Scan(source, lang, t.Rule))
		}
		return all
	}
	n := f.needs[t]
	if n.backends == nil {
		n.backends = map[*sources.Scan]backend.Set{}
	}
	for _, b := range t.Backends.List() {
		lang := t.Language()
		if t.Portable {
			lang = b.Language()
		}
		s := f.reader.ScanFor(b.Only(), source, lang, t.Rule)
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
		n.backends[s] |= b.Only()
	}
	return all
}

// eachBackend returns a set for each back end that compiles a scan, or one empty set if the target has none.
func (n *Needs) eachBackend(s *sources.Scan) (all []backend.Set) {
	for _, b := range n.backends[s].List() {
		all = append(all, b.Only())
	}
	if all == nil {
		return noBackend
	}
	return all
}

var noBackend = []backend.Set{0}

// takers returns the back ends under which the target's sources follow an include.
func (n *Needs) takers(inc *sources.Include) (all backend.Set) {
	for s, backends := range n.backends {
		if slices.Contains(s.Taken, inc) {
			all |= backends
		}
	}
	return all
}

// limitToBackends keeps what a source includes under a condition from the back ends that do without it.
func (f *finder) limitToBackends(n *Need, t *group.Target) {
	inc := n.Include
	if !t.Backends.IsChoice() || !inc.Conditional || n.Public || inc.File != nil && f.burdenOf(inc.File) == headersAlone {
		return
	}
	if n.backends = f.needs[t].takers(inc); n.backends == 0 && (inc.File == nil || f.burdenOf(inc.File) == vendorCode) {
		n.Strength = Possible
	}
}

// isFor reports whether a definition is a back end's own: it is in its language, or in plain code that uses its toolkit.
func (f *finder) isFor(b backend.Set, d definition) bool {
	if d.target.Portable {
		return f.needs[d.target].backends[d.scan]&b != 0
	}
	return backend.Of(cmp.Or(d.scan.Language, d.scan.Vendor())) == b && f.isBuiltFor(b, d)
}

// isBuiltFor reports whether a back end has a definition at all.
func (f *finder) isBuiltFor(b backend.Set, d definition) bool {
	if d.target.Backends != 0 {
		return f.needs[d.target].backends[d.scan]&b != 0
	}
	return d.scan.Language == scan.CC || backend.Of(d.scan.Language) == b
}

// spellBackends gives its conditions to each need that only some of t's back ends have.
func (f *finder) spellBackends(t *group.Target) {
	for i := range f.needs[t].List {
		if n := &f.needs[t].List[i]; n.backends != 0 && n.backends != t.Backends {
			n.Platforms = n.backends.Conditions(t.Backends, f.reader.Existing.RulesRepo)
		}
	}
}
