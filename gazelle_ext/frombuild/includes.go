package frombuild

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/scan"
)

// search is a list of include folders, with what it has found.
type search struct {
	build   *oldbuild.Build
	backend backend.Backend
	folders []string
	found   map[lookup]finding
}

type lookup struct {
	name string
	// beside is the folder of the file that has the line, unless that has angle brackets.
	beside string
	// self is that file, if the name could find it, as in an #include_next.
	self string
}

// finding is what an include finds.
type finding struct {
	// file is nil, and at empty, when it finds nothing of the project.
	file *file
	at   string
	// through is the include folder that it finds the file in, if it needs one.
	through *place
}

// inclusion is an include with what it finds.
type inclusion struct {
	*scan.Include
	finding
}

func (r *reader) searchOf(b *oldbuild.Build, of backend.Backend, folders []string) *search {
	key := strings.Join(append([]string{b.Folder, of.String()}, folders...), "\n")
	if r.searches[key] == nil {
		r.searches[key] = &search{b, of, folders, map[lookup]finding{}}
	}
	return r.searches[key]
}

func lookupOf(inc *scan.Include) lookup {
	key := lookup{name: inc.Path}
	if !inc.Angled {
		key.beside = filepath.Dir(inc.From.Path)
	}
	if strings.HasSuffix(inc.From.Path, "/"+inc.Path) && inc.Angled {
		key.self = inc.From.Path
	}
	return key
}

// resolve finds an include as the compiler does.
func (r *reader) resolve(s *search, inc *scan.Include) finding {
	key := lookupOf(inc)
	found, known := s.found[key]
	if !known {
		found = r.find(s, key)
		s.found[key] = found
	}
	return found
}

func (r *reader) find(s *search, key lookup) finding {
	folders := s.folders
	if key.beside != "" {
		folders = slices.Concat([]string{key.beside}, folders)
	}
	if filepath.IsAbs(key.name) {
		folders = []string{"/"}
	}
	for i, dir := range folders {
		at := filepath.Join(dir, key.name)
		if at == key.self || !isFile(at) {
			continue
		}
		f := r.fileOf(s, at)
		if f == nil {
			return finding{}
		}
		// Under Bazel an output is not beside a source.
		if through, ok := r.placeOf(s.build, dir); ok && (i > 0 || key.beside == "" || f.generated) {
			return finding{f, at, &through}
		}
		return finding{file: f, at: at}
	}
	return finding{}
}

// follow returns some includes and all that they lead to, whatever conditions those are under.
func (r *reader) follow(s *search, start []*scan.Include) (all []inclusion) {
	var includes set[*scan.Include]
	includes.add(start...)
	entered := map[string]bool{"": true}
	for i := 0; i < len(includes.list); i++ {
		inc := inclusion{includes.list[i], r.resolve(s, includes.list[i])}
		if all = append(all, inc); !entered[inc.at] && r.lex(inc.at) != nil {
			includes.add(r.lex(inc.at).Includes...)
		}
		entered[inc.at] = true
	}
	return all
}

// isOutside reports whether an include that the compiler follows needs a library that is neither the toolchain's nor a vendor's.
func (r *reader) isOutside(inc inclusion) bool {
	return inc.file == nil && !libs.IsSystem(inc.Path) && r.catalogue.Providers(path.Clean(inc.Path)) == nil
}

// expectGenerated finds the headers that the build has yet to make: those that are nowhere, while the compiler searches its folder.
func (r *reader) expectGenerated(s *source) {
	folders := slices.DeleteFunc(slices.Clone(s.search.folders), func(dir string) bool {
		p, ofProject := r.placeOf(s.search.build, dir)
		return !p.generated || !ofProject
	})
	for i, inc := range s.taken {
		if len(folders) == 0 || !r.isOutside(inc) || !filepath.IsLocal(inc.Path) || r.isInstalled(s.search, inc.Path) {
			continue
		}
		listed := slices.IndexFunc(folders, func(dir string) bool {
			return slices.ContainsFunc(s.search.build.Targets, func(t *oldbuild.Target) bool { return slices.Contains(t.Listed, filepath.Join(dir, inc.Path)) })
		})
		if listed < 0 && inc.Angled {
			continue
		}
		dir := folders[max(listed, 0)]
		through, _ := r.placeOf(s.search.build, dir)
		at := filepath.Join(dir, inc.Path)
		s.taken[i].finding = finding{r.fileOf(s.search, at), at, &through}
		s.search.found[lookupOf(inc.Include)] = s.taken[i].finding
	}
}

// isInstalled reports whether the old build finds a header on the machine.
func (r *reader) isInstalled(s *search, name string) bool {
	return slices.ContainsFunc(slices.Concat(s.folders, []string{"/usr/include", "/usr/local/include"}), func(dir string) bool { return isFile(filepath.Join(dir, name)) })
}
