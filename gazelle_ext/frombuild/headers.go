package frombuild

import (
	"path"
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// placeHeaders decides which rule lists each header. The old build does not say, and lets a source include
// any file. Here a header's users must all depend on its rule, so it goes to the first of these:
//
//  1. the library that lists it already;
//  2. the one of its users that all the others depend on;
//  3. a library that they all depend on, and that it lies beside;
//  4. a library of the headers of its package, which they are given.
func (m *mover) placeHeaders() {
	var files set[*file]
	for _, r := range m.rules {
		for b, sources := range r.sources {
			for _, s := range sources {
				for _, inc := range s.possible {
					if inc.file != nil && inc.file != s.file {
						files.add(inc.file)
						inc.file.users.add(use{r, backend.Backend(b)})
					}
				}
			}
		}
	}
	compiling := slices.Clone(m.rules)
	for _, f := range files.list {
		if f.owner = m.keptOwnerOf(f); f.owner == nil {
			f.owner = m.lowestUser(f)
		}
	}
	files.add(m.unusedHeaders(compiling)...)
	var guests []*file
	for _, f := range files.list {
		if f.owner == nil {
			if f.owner = m.hostOf(f, compiling); f.owner != nil {
				guests = append(guests, f)
			}
		}
	}
	m.evictGuests(guests)
	shared := map[string]*rule{}
	for _, f := range files.list {
		pkg := m.packageOfFile(f)
		if f.owner == nil && m.mayWrite(pkg) {
			if shared[pkg] == nil {
				shared[pkg] = m.newRule(pkg, "headers", existing.Library)
				shared[pkg].present = each[bool]{true, true, true, true}
			}
			f.owner = shared[pkg]
		}
		if f.owner == nil {
			m.advise("//%s may not be changed by this run, so its headers that the build includes are in no library. Give them one.", pkg)
			continue
		}
		f.owner.headers = append(f.owner.headers, f)
		for _, u := range f.users.list {
			if !u.reached(u.backend).has[f.owner] && !slices.Contains(u.deps[u.backend], f.owner) {
				u.deps[u.backend] = append(u.deps[u.backend], f.owner)
			}
		}
	}
	m.forgetPaths()
}

func (m *mover) packageOfFile(f *file) string {
	if f.generated {
		return f.maker.pkg
	}
	return m.packageAbove(f.path)
}

func (m *mover) keptOwnerOf(f *file) *rule {
	for _, listing := range m.Existing.Listings(f.location()) {
		if listing.Rule.Form == existing.Library {
			return m.keep(listing.Rule)
		}
	}
	return nil
}

// serves reports whether r can list a header, and all its users would then have it.
func (m *mover) serves(r *rule, f *file) bool {
	// A cc_binary takes no other suffixes than Bazel's own.
	fits := r.form == existing.Library || r.isGPU() || tree.IsPlain(f.path) && tree.KindOf(f.path) == tree.Header
	return fits && r.label.Pkg == m.packageOfFile(f) && !slices.ContainsFunc(f.users.list, func(u use) bool { return !u.reached(u.backend).has[r] })
}

func (r *rule) isGPU() bool {
	return slices.ContainsFunc(slices.Concat(r.sources[:]...), func(s *source) bool { return isGPU(s.Language) })
}

func (m *mover) lowestUser(f *file) *rule {
	for _, u := range f.users.list {
		if m.serves(u.rule, f) {
			return u.rule
		}
	}
	return nil
}

// unusedHeaders returns the headers that no source includes, but that a library offers to its users.
func (m *mover) unusedHeaders(rules []*rule) (found []*file) {
	public, live := map[*tree.Folder]bool{}, map[*tree.Folder]bool{}
	for _, r := range rules {
		for _, s := range slices.Concat(r.sources[:]...) {
			for _, inc := range s.possible {
				if inc.file != nil && !inc.file.generated && r.form == existing.Library {
					live[m.tree.File(inc.file.path).Folder] = true
				}
			}
		}
	}
	offered := map[string]bool{}
	for _, r := range rules {
		for _, dir := range m.foldersOf(r) {
			offered[dir] = offered[dir] || dir != "" && (r.form == existing.Library || path.Base(dir) == "include")
		}
	}
	for _, d := range m.tree.Folders {
		// A folder with sources that no library includes from is for another platform, and so are its headers.
		isSource := func(f *tree.File) bool { return f.Kind == tree.Source }
		public[d] = offered[d.Path] && path.Base(d.Path) == "include" || public[d.Parent]
		live[d] = live[d] && d.Path != "" || offered[d.Path] || public[d] || live[d.Parent] && !slices.ContainsFunc(d.Files, isSource)
		for _, t := range d.Files {
			if t.Kind != tree.Header || t.Generated || m.Existing.Listings(t.Path) != nil || !m.mayWrite(m.packageAbove(t.Path)) {
				continue
			}
			f := m.files[place{path: t.Path}]
			if live[d] && m.standsAlone(t) || f != nil && slices.ContainsFunc(rules, func(r *rule) bool { return r.listed.has[f] && r.form == existing.Library }) {
				found = append(found, m.fileAt(place{path: t.Path}))
			}
		}
	}
	return found
}

// standsAlone reports whether all that a header is sure to include can be had.
func (m *mover) standsAlone(header *tree.File) bool {
	tokens := m.lex(path.Join(m.root, header.Path))
	return tokens != nil && !slices.ContainsFunc(tokens.Includes, func(inc *scan.Include) bool {
		return !inc.Conditional && m.isOutside(inclusion{Include: inc}) && m.tree.Namesakes(inc.Path) == nil &&
			!slices.ContainsFunc(m.all, func(f *file) bool { return f.maker != nil && path.Base(f.path) == path.Base(inc.Path) })
	})
}

// foldersOf returns the folders of the tree in which r's compiles search for headers.
func (m *mover) foldersOf(r *rule) (dirs []string) {
	for _, sources := range r.sources {
		if sources == nil {
			continue
		}
		for _, dir := range sources[0].search.folders {
			if p, ofProject := m.placeOf(sources[0].search.build, dir); ofProject && !p.generated {
				dirs = append(dirs, p.path)
			}
		}
	}
	return dirs
}

// hostOf returns a library for a header that its own sources do not include, or nil. It prefers the one that has most of the folder's.
func (m *mover) hostOf(f *file, rules []*rule) (best *rule) {
	neighbours := map[*rule]int{}
	for dir := m.tree.Folder(tree.Parent(f.path)); dir != nil && !f.generated && len(neighbours) == 0; dir = dir.Parent {
		for _, t := range dir.Files {
			if other := m.files[place{path: t.Path}]; other != nil && other.owner != nil {
				neighbours[other.owner]++
			}
		}
	}
	score := func(r *rule) int {
		if r.listed.has[f] {
			return 1 << 20
		}
		return neighbours[r]
	}
	for _, r := range rules {
		if r.form != existing.Library || !m.serves(r, f) || f.generated {
			continue
		}
		beside := r.listed.has[f] || neighbours[r] > 0 || slices.ContainsFunc(m.foldersOf(r), func(dir string) bool { return tree.Within(f.path, dir) })
		if beside && (best == nil || score(r) > score(best)) {
			best = r
		}
	}
	return best
}

// evictGuests takes from each library the headers that include what it does not depend on, which could make a cycle.
func (m *mover) evictGuests(guests []*file) {
	for evicted := true; evicted; {
		evicted = false
		for _, f := range guests {
			if f.owner != nil && m.reachesUp(f) {
				f.owner, evicted = nil, true
			}
		}
	}
}

// reachesUp reports whether a header includes a file whose rule depends on the header's own.
func (m *mover) reachesUp(f *file) bool {
	tokens := m.lex(path.Join(m.root, f.path))
	for b, sources := range f.owner.sources {
		if sources == nil || tokens == nil {
			continue
		}
		for _, inc := range tokens.Includes {
			if to := m.resolve(sources[0].search, inc).file; to != nil && to.owner != nil && to.owner != f.owner && to.owner.reached(backend.Backend(b)).has[f.owner] {
				return true
			}
		}
	}
	return false
}
