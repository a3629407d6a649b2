package existing

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/evaluate"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
	"rules_offload/gazelle_ext/toolkits"
)

// Input is what BUILD files are read from.
type Input struct {
	Tree *tree.Tree
	// Files is the workspace on disk, with what the tree excludes.
	Files fs.FS
	// RepoNames lists the names by which the workspace calls itself.
	RepoNames []string
	// RulesRepo and RulesCCRepo are the names by which it calls rules_offload and rules_cc.
	RulesRepo, RulesCCRepo string
	BuildFileNames         []string
	// BuildFile returns the BUILD file of a folder that has one.
	BuildFile func(*tree.Folder) BuildFile
}

// BuildFile is a BUILD file as Gazelle has parsed it.
type BuildFile struct {
	*rule.File
	// Unwrap undoes map_kind and alias_kind. aliased reports that the second applies.
	Unwrap func(kind string) (base string, aliased bool)
}

// Workspace holds the packages. It evaluates each when it is first asked for, so that a run on one
// folder does not pay for the others. It is not safe for concurrent use.
type Workspace struct {
	Input
	// Versions holds those of the toolkits that it chooses.
	Versions scan.Versions

	evaluator *evaluate.Workspace
	packages  map[string]*Package
	excluded  []*Package
	searched  bool
	// lent holds the packages whose BUILD file is named, once that is asked.
	lent map[string]bool
	// defines holds the macros that each rule passes on.
	defines map[*Rule][]scan.Define
}

// Read returns the workspace.
func Read(in Input) *Workspace {
	return &Workspace{
		Input: in, Versions: toolkits.Read(in.Files).Versions, evaluator: evaluate.New(in.Files, in.RepoNames, in.BuildFileNames),
		packages: map[string]*Package{}, defines: map[*Rule][]scan.Define{},
	}
}

// Package returns what the BUILD file of a folder declares, or nil when it has none. The folder may be excluded.
func (w *Workspace) Package(dir string) *Package {
	p, known := w.packages[dir]
	if known {
		return p
	}
	if d := w.Tree.Folder(dir); d != nil && d.HasBuildFile {
		file := w.BuildFile(d)
		p = w.describe(dir, w.evaluator.Package(dir, path.Base(file.Path), file.Content), d, file)
	} else if d == nil {
		for _, name := range w.BuildFileNames {
			if text, err := fs.ReadFile(w.Files, path.Join(dir, name)); err == nil && p == nil {
				p = w.describe(dir, w.evaluator.Package(dir, name, text), nil, BuildFile{})
			}
		}
	}
	w.packages[dir] = p
	return p
}

// Enclosing returns the package that a folder's files are in. It is empty when there is none.
func (w *Workspace) Enclosing(dir string) *Package {
	for ; ; dir = tree.Parent(dir) {
		if p := w.Package(dir); p != nil {
			return p
		}
		if dir == "" {
			return noPackage
		}
	}
}

var noPackage = &Package{}

// Listings returns the entries for a file in the rules of its package, data aside.
func (w *Workspace) Listings(file string) []Listing {
	return w.Enclosing(tree.Parent(file)).listings[file]
}

// Rule returns the rule that has a label, or nil.
func (w *Workspace) Rule(l label.Label) *Rule {
	if l.Repo != "" || w.Package(l.Pkg) == nil {
		return nil
	}
	return w.Package(l.Pkg).byName[l.Name]
}

// Inherited returns the macros that the defines of a rule's dependencies give it in every configuration.
func (w *Workspace) Inherited(r *Rule) []scan.Define { return w.definesOf(r.Deps, nil) }

// definesOf adds the macros that some dependencies give to a list.
func (w *Workspace) definesOf(deps []Dep, defines []scan.Define) []scan.Define {
	for _, dep := range deps {
		if below := w.Rule(dep.Label); below != nil && !dep.Conditional {
			for _, define := range w.passedOn(below) {
				if !slices.Contains(defines, define) {
					defines = append(defines, define)
				}
			}
		}
	}
	return defines
}

func (w *Workspace) passedOn(r *Rule) []scan.Define {
	defines, known := w.defines[r]
	if !known {
		w.defines[r] = nil // a cycle is Bazel's to report
		for _, text := range r.PublicDefines {
			if !r.UnknownDefines {
				defines = append(defines, tree.ParseDefine(text))
			}
		}
		defines = w.definesOf(slices.DeleteFunc(slices.Clone(r.Deps), func(dep Dep) bool { return dep.Attr == "implementation_deps" }), defines)
		w.defines[r] = defines
	}
	return defines
}

// IsMissing reports whether it is certain that no target has a label.
func (w *Workspace) IsMissing(l label.Label) bool {
	if l.Repo != "" || w.exists(path.Join(l.Pkg, l.Name)) && !w.isFolder(path.Join(l.Pkg, l.Name)) {
		return false
	}
	p := w.Package(l.Pkg)
	return p == nil || p.isMissing(l.Name)
}

func (w *Workspace) exists(file string) bool {
	_, err := fs.Stat(w.Files, file)
	return err == nil || w.Tree.File(file) != nil
}

func (w *Workspace) isFolder(file string) bool {
	info, err := fs.Stat(w.Files, file)
	return err == nil && info.IsDir()
}

// buildFileLabel matches a string that names a BUILD file, as the build_file of a repository does.
var buildFileLabel = regexp.MustCompile(`["'](?:@*[\w.-]*//)?([^"':\n]*)[:/]BUILD(?:\.bazel)?["']`)

// servesAnotherRepository reports whether MODULE.bazel, WORKSPACE or a .bzl file names a package's BUILD
// file. The files that it lists are then elsewhere.
func (w *Workspace) servesAnotherRepository(dir string) bool {
	if w.lent == nil {
		w.lent = map[string]bool{}
		for _, f := range w.Tree.Files {
			if name := path.Base(f.Path); strings.HasSuffix(name, ".bzl") || strings.HasSuffix(name, "MODULE.bazel") || strings.HasPrefix(name, "WORKSPACE") {
				text, _ := fs.ReadFile(w.Files, f.Path) // Bazel reports what cannot be read
				for _, match := range buildFileLabel.FindAllSubmatch(text, -1) {
					w.lent[cmp.Or(string(match[1]), f.Folder.Path)] = true
				}
			}
		}
	}
	return dir != "" && w.lent[dir]
}

// Excluded returns the packages that Bazel sees and Gazelle has been told not to.
func (w *Workspace) Excluded() []*Package {
	if w.searched {
		return w.excluded
	}
	w.searched = true
	text, _ := fs.ReadFile(w.Files, ".bazelignore")
	ignored := strings.Split(string(text), "\n")
	for i, line := range ignored {
		ignored[i] = path.Clean(strings.TrimSpace(line))
	}
	_ = fs.WalkDir(w.Files, ".", func(name string, entry fs.DirEntry, err error) error { // Bazel reports what cannot be read
		switch dir := tree.Parent(name); {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(ignored, name)):
			return fs.SkipDir
		case slices.Contains(w.BuildFileNames, entry.Name()) && w.Tree.Folder(dir) == nil:
			if p := w.Package(dir); p != nil && !slices.Contains(w.excluded, p) {
				w.excluded = append(w.excluded, p)
			}
		}
		return nil
	})
	return w.excluded
}

// Parse reads a label in a package's BUILD file.
func (w *Workspace) Parse(text, pkg string) label.Label {
	return tree.ParseLabel(text, pkg, w.RepoNames)
}

// Sees reports whether a package may depend on a target of another that has some visibility.
func (w *Workspace) Sees(pkg string, visibility []label.Label) bool {
	return w.sees(pkg, visibility, map[label.Label]bool{})
}

func (w *Workspace) sees(pkg string, visibility []label.Label, seen map[label.Label]bool) bool {
	return slices.ContainsFunc(visibility, func(l label.Label) bool {
		switch {
		case l.Repo != "" || seen[l]:
			return false
		case l.Pkg == "visibility":
			return l.Name == "public"
		case l.Name == "__pkg__":
			return l.Pkg == pkg
		case l.Name == "__subpackages__":
			return tree.Within(pkg, l.Pkg)
		}
		seen[l] = true
		p := w.Package(l.Pkg)
		return p != nil && (p.groups[l.Name].holds(pkg) || w.sees(pkg, p.groups[l.Name].includes, seen))
	})
}

// packageGroup is a call of package_group.
type packageGroup struct {
	patterns []string
	includes []label.Label
}

func (g packageGroup) holds(pkg string) (held bool) {
	for _, pattern := range g.patterns {
		pattern, negative := strings.CutPrefix(pattern, "-")
		dir, below := strings.CutSuffix(strings.TrimPrefix(strings.TrimLeft(pattern, "@"), "//"), "...")
		if pattern == "public" || dir == pkg || below && tree.Within(pkg, strings.TrimSuffix(dir, "/")) {
			if negative {
				return false
			}
			held = true
		}
	}
	return held
}
