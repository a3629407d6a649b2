package frombuild

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/plan/tree"
)

// minGlob is the number of files from which a pattern is shorter, and no harder to read, than their names.
const minGlob = 5

// globber covers some files of a package with patterns.
type globber struct {
	*mover
	pkg string
	// left holds the names that no pattern has matched yet.
	left map[string]bool
	// patterns match only files of the list, and those of excluded.
	patterns, excluded []string
}

// spell returns a list of files of a package, as the sum of their names and a glob(). It is nil for none.
func (m *mover) spell(pkg string, names []string) bzl.Expr {
	g := &globber{mover: m, pkg: pkg, left: map[string]bool{}}
	var suffixes set[string]
	for _, name := range names {
		if g.left[name] = true; tree.KindOf(name) != tree.Other {
			suffixes.add(path.Ext(name))
		}
	}
	for _, suffix := range suffixes.list {
		g.cover(m.tree.Folder(pkg), suffix)
	}
	named := listOrNil(slices.Sorted(maps.Keys(g.left)))
	if g.patterns == nil {
		return named
	}
	glob := &bzl.CallExpr{X: &bzl.Ident{Name: "glob"}, List: []bzl.Expr{list(slices.Sorted(slices.Values(g.patterns)))}}
	if g.excluded != nil {
		glob.List = append(glob.List, &bzl.AssignExpr{LHS: &bzl.Ident{Name: "exclude"}, Op: "=", RHS: list(slices.Sorted(slices.Values(g.excluded)))})
	}
	return sum(named, glob)
}

// cover finds patterns for the files of a suffix from a folder down.
func (g *globber) cover(d *tree.Folder, suffix string) {
	dir := tree.Relative(g.pkg, d.Path)
	if strings.ContainsAny(dir, "*?") {
		return
	}
	// One pattern for a whole tree starts at the deepest folder that has all its files.
	if names, known := g.filesOf(d, suffix, true); known && len(names) > 0 && g.strangers(names) == nil {
		top := tree.Parent(names[0])
		for slices.ContainsFunc(names, func(name string) bool { return !tree.Within(name, top) }) {
			top = tree.Parent(top)
		}
		if slices.ContainsFunc(names, func(name string) bool { return tree.Parent(name) != top }) {
			top = path.Join(top, "**")
		}
		g.take(path.Join(top, "*"+suffix), names)
		return
	}
	if names, known := g.filesOf(d, suffix, false); known {
		g.coverFolder(dir, suffix, names)
	}
	for _, child := range g.subfolders(d) {
		g.cover(child, suffix)
	}
}

// coverFolder takes all the files of a folder but a few, or else those whose names start with the same words.
func (g *globber) coverFolder(dir, suffix string, names []string) {
	if others := g.strangers(names); minGlob*(len(others)+1) <= len(names)-len(others) {
		g.excluded = append(g.excluded, others...)
		g.take(path.Join(dir, "*"+suffix), names)
		return
	}
	for _, name := range names {
		for end := len(name) - len(path.Base(name)); end < len(name) && g.left[name] && !strings.ContainsAny(name, "*?"); end++ {
			alike := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !strings.HasPrefix(other, name[:end+1]) })
			if (name[end] == '_' || name[end] == '-') && g.strangers(alike) == nil {
				g.take(name[:end+1]+"*"+suffix, alike)
			}
		}
	}
}

// take adds a pattern, if it is worth it.
func (g *globber) take(pattern string, matched []string) {
	if len(matched) >= minGlob {
		g.patterns = append(g.patterns, pattern)
		maps.DeleteFunc(g.left, func(name string, _ bool) bool { return slices.Contains(matched, name) })
	}
}

// strangers returns the names that are not in the list.
func (g *globber) strangers(names []string) (others []string) {
	for _, name := range names {
		if !g.left[name] {
			others = append(others, name)
		}
	}
	return others
}

func (g *globber) subfolders(d *tree.Folder) []*tree.Folder {
	return slices.DeleteFunc(slices.Clone(d.Children), func(child *tree.Folder) bool { return g.packageAbove(child.Path+"/x") != g.pkg })
}

// filesOf returns the names that a pattern would match. known is unset when it might match excluded files too.
func (g *globber) filesOf(d *tree.Folder, suffix string, deep bool) (names []string, known bool) {
	entries, err := fs.ReadDir(g.Existing.Files, path.Clean(d.Path))
	// Bazel puts its links at the root, and a pattern would follow them.
	known = err == nil && !(deep && d.Path == "") && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		at := path.Join(d.Path, e.Name())
		return g.tree.File(at) == nil && g.tree.Folder(at) == nil && (deep && !e.Type().IsRegular() || path.Ext(at) == suffix)
	})
	for _, f := range d.Files {
		if path.Ext(f.Path) == suffix && !f.Generated {
			names = append(names, tree.Relative(g.pkg, f.Path))
		}
	}
	for _, child := range g.subfolders(d) {
		if deep && known {
			var below []string
			below, known = g.filesOf(child, suffix, true)
			names = append(names, below...)
		}
	}
	return names, known
}
