// Package group is the stage of the plan that puts files into targets, and targets into packages. A
// file stays in the rule that lists it. Each other file starts a target, which then merges with those
// that belong with it.
package group

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// Hints holds what connecting the targets of an earlier grouping has shown.
type Hints struct {
	// Omit holds the files that must get no rule, each with the warning that says why.
	Omit map[*tree.File]report.Warning
	// Unite holds the folders that must be in the package of the folder above.
	Unite map[*tree.Folder]bool
	// Split lists the packages in which plain code must not be one library.
	Split []*tree.Folder
	// Detach holds the headers that must not share a library with their sources.
	Detach map[*tree.File]bool
	// Join lists the sets of libraries that must each be one.
	Join [][]Key
}

// Groups holds the targets of a scope, and makes those of other packages when they are asked for.
type Groups struct {
	// Targets lists those of the scope by package, and within one in the order to write them.
	Targets []*Target
	// Removed lists the rules that have no files left.
	Removed  []*existing.Rule
	Warnings []report.Warning

	reader  *sources.Reader
	classes *classify.Classes
	// packages maps each folder of the scope to the one whose BUILD file lists its files.
	packages map[*tree.Folder]*tree.Folder
	gpu      map[*tree.Folder]bool
	// owners is indexed by the IDs of files.
	owners  [][]*Target
	byLabel map[label.Label]*Target
	// loaded holds the paths of the packages that have their targets.
	loaded map[string]bool
}

// Group makes the targets of a scope.
func Group(r *sources.Reader, scope tree.Scope, classes *classify.Classes, hints Hints) *Groups {
	g := &Groups{
		reader: r, classes: classes, packages: formPackages(r, scope, classes, hints.Unite), gpu: map[*tree.Folder]bool{},
		owners: make([][]*Target, len(r.Tree.Files)), byLabel: map[label.Label]*Target{}, loaded: map[string]bool{},
	}
	members := map[*tree.Folder][]*tree.File{}
	for _, d := range scope.Folders {
		pkg := g.packages[d]
		members[pkg], g.gpu[pkg], g.loaded[d.Path] = append(members[pkg], d.Files...), g.gpu[pkg] || classes.HasGPUCode(d), true
	}
	for _, d := range scope.Folders {
		if g.packages[d] == d {
			slices.SortFunc(members[d], func(a, b *tree.File) int { return strings.Compare(a.Path, b.Path) })
			(&grouper{Groups: g, folder: d, files: members[d]}).run(hints)
		}
	}
	return g
}

// PackageOf returns the folder whose BUILD file lists, or will list, the files of d.
func (g *Groups) PackageOf(d *tree.Folder) *tree.Folder {
	if pkg := g.packages[d]; pkg != nil {
		return pkg
	}
	return d.Region
}

// BesideGPUCode reports whether a file of t's package is GPU code or includes a vendor's header.
func (g *Groups) BesideGPUCode(t *Target) bool {
	return g.gpu[t.Folder] || !t.IsPlain() && t.Compiles()
}

// Owners returns the targets that hold a file.
func (g *Groups) Owners(f *tree.File) []*Target {
	if g.packages[f.Folder] == nil {
		g.load(f.Folder.Region.Path)
	}
	return g.owners[f.ID]
}

// Find returns the target that has a label, or that the rule of that label is merged into, or nil.
func (g *Groups) Find(l label.Label) *Target {
	if l.Repo == "" {
		g.load(l.Pkg)
	}
	return g.byLabel[l]
}

// load makes the targets of a package outside the scope.
func (g *Groups) load(dir string) {
	if g.loaded[dir] {
		return
	}
	g.loaded[dir] = true
	if pkg := g.reader.Existing.Package(dir); pkg != nil {
		for _, r := range pkg.Rules {
			g.byLabel[r.Label] = g.continueRule(r, nil)
		}
	}
}

func (g *Groups) add(t *Target, m Member) {
	if i := slices.IndexFunc(t.Members, func(old Member) bool { return old.File == m.File }); i >= 0 {
		t.Members[i].Compiled = t.Members[i].Compiled || m.Compiled
		return
	}
	t.Members, g.owners[m.ID] = append(t.Members, m), append(g.owners[m.ID], t)
}

// grouper makes the targets of one package.
type grouper struct {
	*Groups
	folder *tree.Folder
	// files is in the order of their paths.
	files   []*tree.File
	targets []*Target
}

func (p *grouper) run(hints Hints) {
	p.continueRules()
	if !p.folder.Untouched {
		for _, f := range p.files {
			if warning, omitted := hints.Omit[f]; omitted {
				p.Warnings = append(p.Warnings, warning)
			} else {
				p.start(f)
			}
		}
		p.pairHeaders(hints.Detach)
		for _, a := range p.folder.Attachments {
			p.attach(a)
		}
		p.placeIncludedFiles()
		p.followRenames()
		p.gatherPlainCode(slices.Contains(hints.Split, p.folder))
		for _, keys := range hints.Join {
			p.join(keys)
		}
		p.borrowPrograms()
		p.targets = slices.DeleteFunc(p.targets, func(t *Target) bool { return t.absorbed })
		p.chooseHeaderLanguages()
		p.chooseBackends()
		p.exportData()
	}
	p.name()
	for _, t := range p.targets {
		p.byLabel[t.Label()] = t
		for _, r := range t.Merged {
			p.byLabel[r.Label] = t
		}
	}
	p.Targets = append(p.Targets, p.targets...)
}

func (p *grouper) warn(cause report.Cause, format string, args ...any) {
	p.Warnings = append(p.Warnings, report.New(cause, p.folder.Path, format, args...))
}
