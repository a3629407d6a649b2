package plan

import (
	"fmt"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/scan"
)

// edge is a dependency on a target of the tree.
type edge struct {
	to *Target
	// linkOnly is set when no include needs it.
	linkOnly bool
}

// linker works out the dependencies of the targets as they stand. Each merge calls for a new one.
type linker struct {
	*Plan
	all         []*Target
	byLabel     map[label.Label]*Target
	definitions map[definitionKey][]definition
	calls       map[*Target][]deviceCall
	// switched holds the headers that another header includes under a condition.
	switched map[*file]bool
	warnings map[*Folder][]string
}

func (p *Plan) link() *linker {
	l := &linker{
		Plan: p, byLabel: map[label.Label]*Target{}, definitions: map[definitionKey][]definition{},
		calls: map[*Target][]deviceCall{}, switched: map[*file]bool{}, warnings: map[*Folder][]string{},
	}
	for _, d := range p.folders {
		d.sweep()
	}
	l.all = p.targets()
	var readings []*reading
	for _, t := range l.all {
		l.byLabel[t.Label()] = t
		for _, r := range t.Merged {
			l.byLabel[label.New("", t.Package.Path, r.Name)] = t
		}
		p.readTarget(t)
		readings = append(readings, t.readings...)
		l.indexDefinitions(t)
	}
	p.mark(readings)
	for _, f := range p.code {
		for _, inc := range f.includes {
			if inc.Conditional && inc.file != nil && f.kind != source {
				l.switched[inc.file] = true
			}
		}
	}
	for _, t := range l.all {
		l.addFixedDeps(t)
		if t.Form != Files {
			l.addIncludeDeps(t)
			l.addLibraries(t)
			l.addSymbolDeps(t)
		}
	}
	return l
}

func (l *linker) warn(d *Folder, format string, args ...any) {
	l.warnings[d] = append(l.warnings[d], fmt.Sprintf(format, args...))
}

// report hands the last linker's warnings to their packages.
func (l *linker) report() {
	warned := map[*scan.File]bool{}
	for _, t := range l.all {
		for _, rd := range t.readings {
			if t.Author != Person && len(t.Languages) == 1 && rd.file.treatment == "" {
				l.warnOfDivergence(rd, warned)
			}
		}
	}
	for _, d := range l.folders {
		if d.Package != d {
			d.Package.Warnings, d.Warnings = append(d.Package.Warnings, d.Warnings...), nil
		}
		d.Warnings = append(d.Warnings, l.warnings[d]...)
	}
}

// readTarget scans t's sources as t compiles them, and forgets what an earlier linker found.
func (p *Plan) readTarget(t *Target) {
	t.readings, t.edges, t.Deps, t.Includes = nil, nil, nil, nil
	t.Partial = t.Rule != nil && t.Rule.Opaque
	for _, f := range t.files {
		if f.kind == source && t.compiles(f) {
			for _, lang := range t.Languages {
				rd := p.read(f, lang, t.Rule)
				t.readings = append(t.readings, rd)
				t.Partial = t.Partial || rd.partial
			}
		}
		t.Partial = t.Partial || f.broken
	}
}

func (t *Target) depend(dep Dep) {
	t.Deps = append(t.Deps, dep)
	if dep.Target != nil && !dep.Optional && t.Author != Person {
		t.edges = append(t.edges, edge{dep.Target, dep.Include == nil})
	}
}

// addFixedDeps adds the edges that t's rule has and will keep.
func (l *linker) addFixedDeps(t *Target) {
	if t.Rule == nil {
		return
	}
	for _, dep := range t.Rule.Deps {
		to := l.byLabel[dep]
		if to == nil || to == t {
			continue
		}
		// No source can show the need for a device link, a prebuilt archive or a file that cannot be read.
		unseen := t.Partial || to.Partial || to.Author == Person && (to.Rule.Sealed || to.Rule.RDC && to.readings == nil)
		if t.Author == Person || unseen || slices.Contains(t.Rule.FixedDeps, dep) {
			t.edges = append(t.edges, edge{to: to})
			t.Deps = append(t.Deps, Dep{Target: to, Optional: true})
		}
	}
}

func (l *linker) addIncludeDeps(t *Target) {
	for _, f := range t.files {
		for _, inc := range f.includes {
			dep := Dep{Include: inc.Include, Public: f.kind != source || f.included, Optional: !inc.taken}
			switch {
			case !inc.possible && (t.Author != Plain || t.Package.gpu): // gazelle_cc also serves other systems
				continue
			case inc.override != label.NoLabel:
				dep.Label, dep.Optional = inc.override, false
				if to := l.byLabel[inc.override]; to != nil && to != t {
					t.edges = append(t.edges, edge{to: to})
				}
			case inc.file != nil:
				if dep.Target = l.provide(t, inc); dep.Target == t {
					continue
				}
				// Whoever sets the macro must find the header, but no vendor is forced on them for that.
				if to := dep.Target; to != nil && (to.Language() == scan.CC || to.Language() == t.Language()) {
					dep.Optional = false
				}
			case inc.libraries != nil || libs.IsStandard(inc.Path):
				continue
			default:
				for _, program := range slices.Backward(inc.programs()) {
					if to := l.byLabel[program]; to != nil && to.Form == Image {
						dep.Target, dep.Optional = to, false
					}
				}
			}
			t.depend(dep)
		}
	}
}

// provide returns the target that gives t the file of an include, and sees that the compiler finds it.
func (l *linker) provide(t *Target, inc *include) *Target {
	to := inc.file.provider(t.Language())
	if slices.Contains(inc.file.owners, t) {
		to = t
	}
	if to != nil && inc.rooted && !slices.Contains(to.Includes, inc.root) {
		to.Includes = append(to.Includes, inc.root)
	}
	if inc.rival != nil && inc.taken && t.Author != Person {
		l.warn(t.Package, "%s:%d: %s could be %s or %s. The first is used; a resolve directive can choose otherwise.",
			inc.from.path, inc.Line, inc, inc.file.path, inc.rival.path)
	}
	return to
}

// addLibraries adds the vendor libraries. A header's own target has those that the header always
// needs. Whether it needs the others depends on the source that includes it, whose target has them.
func (l *linker) addLibraries(t *Target) {
	for _, f := range t.files {
		for _, inc := range f.includes {
			if inc.libraries == nil || inc.override != label.NoLabel || !inc.possible {
				continue
			}
			if name := t.libraryName(libs.Choose(inc.libraries, toolkits[t.Language()], nil)); name != "" {
				t.depend(Dep{Library: name, Include: inc.Include, Public: f.kind != source, Optional: !l.belongsTo(inc, t)})
			}
		}
	}
	// A rule of several languages gets what all of them need.
	needs := map[string][scan.Languages]bool{}
	var found []Dep
	for _, rd := range t.readings {
		toolkit := toolkits[rd.lang]
		if rd.lang == scan.CC {
			if toolkit = toolkits[rd.vendor()]; toolkit == "" {
				toolkit = toolkits[rd.file.folder.usualVendor()]
			}
		}
		for _, inc := range rd.taken {
			if inc.libraries == nil || inc.override != label.NoLabel {
				continue
			}
			lib := libs.Choose(inc.libraries, toolkit, rd.Calls)
			owner := inc.from.provider(t.Language())
			inherited := lib != nil && lib.Calls == nil && owner != nil && owner != t && owner.Author != Person &&
				l.belongsTo(inc, owner) && (owner.Language() == scan.CC || owner.Language() == rd.lang)
			if name := t.libraryName(lib); name != "" {
				langs := needs[name]
				langs[rd.lang] = langs[rd.lang] || !inherited
				needs[name] = langs
				found = append(found, Dep{Library: name, Include: inc.Include})
			}
		}
	}
	for _, dep := range found {
		dep.Optional = slices.ContainsFunc(t.Languages, func(lang scan.Language) bool { return !needs[dep.Library][lang] })
		t.depend(dep)
	}
}

// belongsTo reports whether the vendor library of an include in one of t's headers is the same for every source.
func (l *linker) belongsTo(inc *include, t *Target) bool {
	neutral := inc.libraries[0].NeutralName != ""
	return inc.from.kind != source && !inc.Conditional && !l.switched[inc.from] &&
		(neutral && t.Language() != scan.CC || !neutral && len(t.Languages) == 1)
}

// libraryName returns the name under which t lists a library, or "" when it need not.
func (t *Target) libraryName(lib *libs.Library) string {
	if lib == nil || slices.ContainsFunc(t.Languages, func(lang scan.Language) bool { return slices.Contains(lib.ImplicitIn, lang.String()) }) {
		return ""
	}
	if lib.NeutralName != "" && t.Language() != scan.CC {
		return lib.NeutralName
	}
	return lib.Name
}
