package movein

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

// spell returns the terms of a list of files of a package, with a pattern for each folder that has nothing else of a suffix.
func (m *mover) spell(pkg string, names []string) []bzl.Expr {
	left := map[string]bool{}
	for _, name := range names {
		left[name] = true
	}
	suffixes := map[string]bool{}
	for name := range left {
		suffixes[path.Ext(name)] = tree.KindOf(name) != tree.Other
	}
	var patterns []string
	for suffix, isCode := range suffixes {
		if isCode {
			patterns = append(patterns, m.patterns(pkg, m.tree.Folder(pkg), suffix, left)...)
		}
	}
	terms := []bzl.Expr{listOrNil(slices.Sorted(maps.Keys(left)))}
	if slices.Sort(patterns); patterns != nil {
		terms = append(terms, &bzl.CallExpr{X: &bzl.Ident{Name: "glob"}, List: []bzl.Expr{list(patterns)}})
	}
	return terms
}

// patterns covers what it can of some names from a folder down, and takes those out of the set.
func (m *mover) patterns(pkg string, d *tree.Folder, suffix string, left map[string]bool) (found []string) {
	dir := tree.Relative(pkg, d.Path)
	if strings.ContainsAny(dir, "*?") {
		return nil
	}
	for _, deep := range []bool{true, false} {
		names, complete := m.filesOf(pkg, d, suffix, deep)
		if !complete || len(names) < minGlob || slices.ContainsFunc(names, func(name string) bool { return !left[name] }) {
			continue
		}
		for _, name := range names {
			delete(left, name)
		}
		// The pattern starts at the deepest folder that has them all.
		top := tree.Parent(names[0])
		for slices.ContainsFunc(names, func(name string) bool { return !tree.Within(name, top) }) {
			top = tree.Parent(top)
		}
		nested := slices.ContainsFunc(names, func(name string) bool { return tree.Parent(name) != top })
		if found = append(found, path.Join(top, map[bool]string{true: "**"}[nested], "*"+suffix)); deep {
			return found
		}
	}
	for _, child := range d.Children {
		if m.packageAbove(child.Path+"/x") == pkg {
			found = append(found, m.patterns(pkg, child, suffix, left)...)
		}
	}
	return found
}

// filesOf returns the names that a pattern would match. complete is unset when it might match excluded files too.
func (m *mover) filesOf(pkg string, d *tree.Folder, suffix string, deep bool) (names []string, complete bool) {
	entries, err := fs.ReadDir(m.Existing.Files, path.Clean(d.Path))
	complete = err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		at := path.Join(d.Path, e.Name())
		return m.tree.File(at) == nil && m.tree.Folder(at) == nil && (deep && e.Name() != ".git" || path.Ext(at) == suffix)
	})
	for _, f := range d.Files {
		if path.Ext(f.Path) == suffix && !f.Generated {
			names = append(names, tree.Relative(pkg, f.Path))
		}
	}
	for _, child := range d.Children {
		if deep && complete && m.packageAbove(child.Path+"/x") == pkg {
			var below []string
			below, complete = m.filesOf(pkg, child, suffix, true)
			names = append(names, below...)
		}
	}
	return names, complete
}
