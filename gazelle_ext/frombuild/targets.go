package frombuild

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// target is a library or a program, in all the back ends that have it.
type target struct {
	name, dir string
	kind      oldbuild.Kind
	// variants holds it as each back end has it, or nil.
	variants each[*variant]
	// top is the rule that others depend on.
	top *rule
	// kept holds the rules that have some of its sources already.
	kept set[*rule]
}

// variant is a target in one build.
type variant struct {
	name    string
	kind    oldbuild.Kind
	dir     string
	sources []*source
	// listed holds the headers that the build says are its own.
	listed []*file
	deps   []*variant
	// libraries lists what it links from outside the project.
	libraries []string
	test      bool
	target    *target
}

// addTargets scans a build, and joins its targets to those of the same name in the others. It reports whether it has any.
func (m *mover) addTargets(b *oldbuild.Build, of backend.Backend) bool {
	var variants []*variant
	byTarget := map[*oldbuild.Target]*variant{}
	for _, t := range b.Targets {
		if v := m.readTarget(b, of, t); v != nil && t.Kind == oldbuild.Loose {
			variants = append(variants, m.divide(v)...)
		} else if v != nil {
			variants, byTarget[t] = append(variants, v), v
		}
	}
	for t, v := range byTarget {
		for _, dep := range t.Deps {
			if byTarget[dep] != nil {
				v.deps = append(v.deps, byTarget[dep])
			} else {
				v.libraries = append(v.libraries, dep.Name)
			}
		}
	}
	if narrowArchs(variants); !b.Linked {
		m.advice = append(m.advice, inferLinks(variants)...)
	}
	for _, v := range variants {
		v.dir = m.packageOf(v)
		i := slices.IndexFunc(m.targets, func(t *target) bool {
			return t.name == v.name && t.dir == v.dir && isLibrary(t.kind) == isLibrary(v.kind) && !slices.Contains(variants, t.variants[of])
		})
		if i < 0 {
			i, m.targets = len(m.targets), append(m.targets, &target{name: v.name, dir: v.dir, kind: v.kind})
		}
		t := m.targets[i]
		if v.target, t.kind = t, max(t.kind, v.kind); t.variants[of] == nil {
			t.variants[of] = v
		} else {
			m.advise("Two builds are for the back end %s. Where both have a target, the first is used.", of)
		}
	}
	return variants != nil
}

func isLibrary(kind oldbuild.Kind) bool { return kind < oldbuild.Program }

// readTarget returns nil for a target that is not of the project.
func (m *mover) readTarget(b *oldbuild.Build, of backend.Backend, t *oldbuild.Target) *variant {
	v := &variant{name: t.Name, kind: t.Kind, test: t.Test, libraries: slices.Clone(t.Libraries), dir: unknownDir}
	var strays []string
	for _, c := range t.Compiles {
		if s := m.read(b, of, c); s != nil {
			v.sources = append(v.sources, s)
		} else {
			strays = append(strays, c.File)
		}
	}
	p, ofProject := m.placeOf(b, t.Dir)
	if ofProject && !p.generated && m.tree.Folder(p.path) != nil {
		v.dir = p.path
	}
	if v.sources == nil && (strays != nil || v.dir == unknownDir) {
		return nil
	}
	if strays != nil {
		m.advise("%s is left without %d of its sources, such as %s, which are gone, excluded or outside the workspace.", cmp.Or(t.Name, "The build"), len(strays), strays[0])
	}
	demoteHostCode(m.reader, v.sources)
	for _, at := range t.Listed {
		if p, ofProject := m.placeOf(b, at); ofProject && !p.generated && tree.KindOf(at) == tree.Header && m.tree.File(p.path) != nil {
			v.listed = append(v.listed, m.fileAt(p))
		}
	}
	return v
}

// unknownDir is no folder's path.
const unknownDir = "/"

// demoteHostCode makes plain C++ of a target that went through hipcc only because that was the build's one compiler.
func demoteHostCode(r *reader, sources []*source) {
	if slices.ContainsFunc(sources, func(s *source) bool {
		needed := s.Asks[scan.HIP] || s.DeviceFiles != nil || s.Launches || s.DeviceLambda || s.Clang != nil || s.Both != nil || s.Host != nil || r.lex(s.File) == nil ||
			slices.ContainsFunc(s.taken, func(inc inclusion) bool {
				return inc.file == nil && (r.isOutside(inc) || r.catalogue.Providers(inc.Path) != nil)
			})
		return s.Language != scan.CC && (s.Language != scan.HIP || needed || len(s.Needs) > 0 && s.RDC || !tree.IsPlain(s.File))
	}) {
		return
	}
	for _, s := range sources {
		s.Language, s.RDC = scan.CC, false
	}
}

// buildScripts lists the files that show a folder to declare targets.
var buildScripts = []string{"CMakeLists.txt", "meson.build", "Makefile", "makefile", "GNUmakefile", "Makefile.am"}

// packageOf returns the folder whose BUILD file gets a target: the one that declares it, or else the nearest
// with a build script above most of its sources.
func (m *mover) packageOf(v *variant) string {
	counts, total := map[string]int{}, 0
	for _, s := range v.sources {
		if !s.file.generated {
			total++
			for dir := tree.Parent(s.file.path); dir != ""; dir = tree.Parent(dir) {
				counts[dir]++
			}
		}
	}
	dir := v.dir
	if dir == unknownDir {
		dir = ""
		for _, candidate := range slices.Sorted(maps.Keys(counts)) {
			if 4*counts[candidate] >= 3*total {
				dir = candidate
			}
		}
		for above := dir; ; above = tree.Parent(above) {
			if slices.ContainsFunc(buildScripts, func(name string) bool { return m.tree.File(path.Join(above, name)) != nil }) {
				dir = above
				break
			} else if above == "" {
				break
			}
		}
	}
	for dir != "" && !m.canBePackage(dir) {
		dir = tree.Parent(dir)
	}
	return dir
}

// canBePackage reports whether a folder has a BUILD file, or one there would do no harm.
func (m *mover) canBePackage(dir string) bool {
	d := m.tree.Folder(dir)
	return d.HasBuildFile || !d.Settings.UpdateOnly && !m.Existing.Enclosing(dir).Pins(dir) && !slices.ContainsFunc([]byte(dir), func(c byte) bool { return c > '~' })
}
