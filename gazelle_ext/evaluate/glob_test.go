package evaluate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGlob(t *testing.T) {
	files := emptyFiles("p/a.cc p/b.h p/.h.cc p/d/c.cc p/d/e/f.cc p/.git/g.cc p/sub/BUILD.bazel p/sub/s.cc p/d/in/BUILD p/skip/k.cc")
	files[".bazelignore"] = "# comment\np/skip/\n"
	for arguments, want := range map[string]string{
		`["*.cc"]`:                             "a.cc",
		`["*"], ["BUILD", "x.bzl"]`:            ".h.cc a.cc b.h",
		`[".*.cc", "a.cc", "a*"]`:              ".h.cc a.cc",
		`["**/*.cc"]`:                          ".git/g.cc a.cc d/c.cc d/e/f.cc",
		`["d/**"]`:                             "d/c.cc d/e/f.cc",
		`["d/**"], exclude_directories = 0`:    "d d/c.cc d/e d/e/f.cc",
		`["*/*.cc"], exclude = [".git/**"]`:    "d/c.cc",
		`["**/e/**/*.cc"]`:                     "d/e/f.cc",
		`["d/**"], exclude = ["**/e/*"]`:       "d/c.cc",
		`["sub/s.cc", "none/*", "a.cc/**"]`:    "",
		`include = ["*.cu"], allow_empty = 0`:  "",
		`["*.*c*"], exclude = ["d/**", "*.h"]`: "a.cc",
	} {
		p := testCase{build: "glob(" + arguments + ")", files: files}.evaluate()
		if got := strings.Join(p.Globbed, " "); got != want || p.Err != nil {
			t.Errorf("glob(%s) gave %q and %v, want %q", arguments, got, p.Err, want)
		}
	}
	runCases(t, []testCase{
		{name: "patterns", build: `r(a = ["a.cc"] + [f for f in glob(["*.h", "*.cc"], exclude = ["b.*"]) if f])`, files: files,
			want: "1 r: a=[a.cc,a.cc(*.cc)]\nglobbed a.cc\nspared b.h"},
		{name: "in a macro", build: "load(':x.bzl', 'm')\nm()", bzl: "def m():\n    native.r(a = [f[:-2] for f in native.glob(['*.h'])])", files: files,
			want: "2 macro m:\n2 > r: a=[b]\nglobbed b.h"},
		{name: "a name like a repository's", build: `r(a = glob(["*.h"]))`, files: emptyFiles("p/@a.h"), want: "1 r: a=[:@a.h(*.h)]\nglobbed @a.h"},
		{name: "subpackages", build: `r(a = subpackages(include = ["**"]), b = subpackages(include = ["*"]), c = subpackages(include = ["d/**"], exclude = ["d/in"]))`,
			files: files, want: "1 r: a=[d/in,sub] b=[sub] c=[]"},
		{name: "outside the package", build: `glob(["../*"])`, err: `p/BUILD:1: "../*" is not a pattern`},
	})
}

func TestGlobFollowsLinks(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, "real"), testCase{}.tree()); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"linked": "real", "bazel-out": "real", "dangling.bzl": "none", "file.bzl": "real/p/x.bzl"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	p := New(os.DirFS(root), nil, nil).Package("", "BUILD", []byte(`glob(["**/*.bzl"])`))
	if want := []string{"file.bzl", "linked/p/x.bzl", "real/p/x.bzl"}; !slices.Equal(p.Globbed, want) || p.Err != nil {
		t.Errorf("got %q and %v, want %q", p.Globbed, p.Err, want)
	}
}
