package frombuild

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

// chooseIncludeFolders puts each include folder in the includes of the rules whose headers it serves.
// Those reach every dependent, in no fixed order. So a folder under which some include would find the wrong
// file is given only in its own back end, and if that is not enough, only to the rules that had it, by -I.
func (m *mover) chooseIncludeFolders() {
	needed := m.neededFolders()
	everywhere := map[*rule]*each[set[place]]{}
	for r, folders := range needed {
		everywhere[r] = &each[set[place]]{}
		for _, b := range m.backends {
			for _, other := range m.backends {
				everywhere[r][b].add(folders[other].list...)
			}
		}
	}
	misleading := m.misleading(everywhere)
	for r := range needed {
		for _, b := range m.backends {
			all := everywhere[r][b].list
			everywhere[r][b] = set[place]{}
			everywhere[r][b].add(slices.DeleteFunc(all, func(dir place) bool { return misleading[dir] && !needed[r][b].has[dir] })...)
		}
	}
	private := m.misleading(everywhere)
	private[place{}], private[place{generated: true}] = true, true // Bazel refuses the root in includes
	for _, r := range m.rules {
		for _, b := range m.backends {
			r.gives[b] = slices.DeleteFunc(everywhere[r][b].list, func(dir place) bool { return private[dir] })
			r.searches[b] = m.privateFolders(r, b, private)
		}
	}
}

// folderOf returns the folder under which Bazel has the file that an include finds through one.
func folderOf(inc inclusion) place {
	if !inc.file.generated {
		return place{path: inc.through.path}
	}
	return place{path: generatedFolderOf(inc.file, inc.through.path), generated: true}
}

// generatedFolderOf returns where a folder of the old build is, for one of the files below it.
func generatedFolderOf(f *file, dir string) string {
	location := f.location()
	if dir == "" && location == path.Join(f.maker.pkg, f.path) {
		return f.maker.pkg
	}
	return generatedPath(f.maker.pkg, dir)
}

// neededFolders returns the folders through which the headers of each new rule are included.
func (m *mover) neededFolders() map[*rule]*each[set[place]] {
	needed := map[*rule]*each[set[place]]{}
	for _, r := range m.rules {
		needed[r] = &each[set[place]]{}
	}
	for _, r := range m.rules {
		for b, sources := range r.sources {
			for _, s := range sources {
				for _, inc := range s.possible {
					if inc.through == nil || inc.file.owner == nil {
						continue
					}
					if giver := inc.file.owner; giver.exists {
						needed[r][b].add(folderOf(inc))
					} else {
						needed[giver][b].add(folderOf(inc))
					}
				}
			}
		}
	}
	// What no source includes is offered under the nearest folder that the library was compiled with.
	for _, r := range m.rules {
		dirs := m.foldersOf(r)
		for _, f := range r.headers {
			above := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !tree.Within(f.path, dir) || dir == "" })
			for _, b := range m.backends {
				covered := slices.ContainsFunc(needed[r][b].list, func(dir place) bool { return tree.Within(f.path, dir.path) })
				if r.form == existing.Library && r.present[b] && !f.generated && len(above) > 0 && !covered && (f.users.list == nil || path.Base(slices.Max(above)) == "include") {
					needed[r][b].add(place{path: slices.Max(above)})
				}
			}
		}
	}
	return needed
}

// misleading returns the folders that would let an include find another file than it did, if rules gave them as told.
func (m *mover) misleading(given map[*rule]*each[set[place]]) map[place]bool {
	headers := map[string]*file{}
	for _, f := range m.all {
		if f.owner != nil {
			headers[f.location()] = f
		}
	}
	wrong := map[place]bool{}
	for _, r := range m.rules {
		for _, b := range m.backends {
			var folders set[place]
			for _, below := range r.reached(b).list {
				if !below.exists {
					folders.add(given[below][b].list...)
				}
			}
			seen := map[lookup]bool{}
			for _, s := range r.sources[b] {
				for _, inc := range s.taken {
					if key := lookupOf(inc.Include); seen[key] || inc.file != nil && inc.through == nil {
						continue
					}
					seen[lookupOf(inc.Include)] = true
					for _, dir := range folders.list {
						other := headers[path.Join(dir.path, inc.Path)]
						if other == nil || other == inc.file || !r.reached(b).has[other.owner] || path.Join(m.root, other.path) == inc.From.Path && inc.file == nil {
							continue
						}
						if wrong[dir] = true; inc.file != nil && slices.Contains(s.search.folders, path.Join(m.root, dir.path)) {
							wrong[folderOf(inc)] = true // only their order tells them apart
						}
					}
				}
			}
		}
	}
	return wrong
}

// privateFolders returns those of some folders that r's includes need, in the order of the old search.
func (m *mover) privateFolders(r *rule, b backend.Backend, private map[place]bool) []place {
	order := map[place]int{}
	for _, s := range r.sources[b] {
		for _, inc := range s.possible {
			// Bazel searches the root for a quoted include.
			if inc.through != nil && private[folderOf(inc)] && (inc.Angled || folderOf(inc).path != "") {
				order[folderOf(inc)] = slices.IndexFunc(s.search.folders, func(dir string) bool { return path.Join(dir, inc.Path) == inc.at })
			}
		}
	}
	var folders []place
	for dir := range order {
		folders = append(folders, dir)
	}
	slices.SortFunc(folders, func(a, b place) int {
		if order[a] != order[b] {
			return order[a] - order[b]
		}
		return strings.Compare(a.path, b.path)
	})
	return folders
}
