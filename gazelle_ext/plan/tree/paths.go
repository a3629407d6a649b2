package tree

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
)

// Within reports whether a path is dir or lies below it.
func Within(p, dir string) bool {
	return dir == "" || strings.HasPrefix(p, dir) && (len(p) == len(dir) || p[len(dir)] == '/')
}

// Parent is path.Dir with "" for the root.
func Parent(p string) string {
	dir, _ := path.Split(p)
	return strings.TrimSuffix(dir, "/")
}

// Relative returns the path from dir of something below it.
func Relative(dir, below string) string { return strings.TrimPrefix(below[len(dir):], "/") }

// CompareNearness orders two folders by how near they are to a third: first the one that shares the
// longer path with it, and then the shallower.
func CompareNearness(to, a, b string) int {
	depth := func(dir string) int { return strings.Count(path.Join("/", dir, "x"), "/") }
	shared := func(dir string) int {
		for !Within(to, dir) {
			dir = Parent(dir)
		}
		return len(dir)
	}
	return cmp.Or(shared(b)-shared(a), depth(a)-depth(b))
}

// Nearest returns the file whose folder is nearest to dir, or nil.
func Nearest(files []*File, dir string) *File {
	if len(files) == 0 {
		return nil
	}
	return slices.MinFunc(files, func(a, b *File) int { return CompareNearness(dir, a.Folder.Path, b.Folder.Path) })
}

// ParseLabel reads a label in a package's BUILD file, in the one form that the plan compares: absolute,
// and with no name for the workspace, which calls itself by any of self. Unlike label.Parse, it takes
// every letter that Bazel does.
func ParseLabel(text, pkg string, self []string) label.Label {
	repo, rest, absolute := strings.Cut(text, "//")
	if !absolute && strings.HasPrefix(text, "@") {
		repo, rest, absolute = text, ":"+strings.TrimLeft(text, "@"), true
	}
	if !absolute || repo != "" && repo[0] != '@' {
		return label.New("", pkg, strings.TrimPrefix(text, ":"))
	}
	pkg, name, _ := strings.Cut(rest, ":")
	l := label.New(strings.TrimLeft(repo, "@"), pkg, cmp.Or(name, path.Base(pkg)))
	if slices.Contains(self, l.Repo) {
		l.Repo = ""
	}
	l.Canonical = l.Repo != "" && strings.HasPrefix(repo, "@@")
	return l
}

// CommonFolder returns the deepest folder that holds some files, itself or below.
func CommonFolder(files []*File) *Folder {
	d := files[0].Folder
	for _, f := range files {
		for !Within(f.Folder.Path, d.Path) {
			d = d.Parent
		}
	}
	return d
}
