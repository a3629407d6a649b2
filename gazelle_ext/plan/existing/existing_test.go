package existing_test

import (
	"fmt"
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

var files = Of(Files{
	"a.cc": "", "a.h": "", "sub/b.cc": "", "rules.bzl": "def lib(name):\n  native.cc_library(name = name, srcs = [name + '.cc'])\n",
})

const foreign = "load('@other//:defs.bzl', 'MORE', 'cuda_library', 'wrap')"

func ruleA(r *Run) *existing.Rule { return r.Reader.Existing.Rule(r.Reader.Existing.Parse(":a", "")) }

func TestFilesAndDependencies(t *testing.T) {
	Check(t, Sources, func(r *Run) (all []string) {
		a := ruleA(r)
		for _, e := range a.Entries {
			all = append(all, e.Attr+" "+e.Path+Flags(map[string]bool{"fixed": e.Fixed, "gone": e.Gone}))
		}
		for _, dep := range a.Deps {
			all = append(all, dep.Label.String()+Flags(map[string]bool{"fixed": dep.Fixed, "conditional": dep.Conditional}))
		}
		return append(all, "is"+Flags(map[string]bool{"editable": a.Editable, "computed": a.Computed, "opaque": a.Opaque, "incomplete": a.UnknownDeps, "closed": a.Closed != nil}))
	}, []Case{
		{"plain lists", files.Build("cc_library a a.cc a.h @ws//p:q"), "hdrs a.h; srcs a.cc; //p:q; is editable"},
		{"glob", files.Build("cc_library a srcs=glob(['**/*.cc'])"), "srcs a.cc fixed; srcs sub/b.cc fixed; is computed editable"},
		{"variable", files.Build("D=[':b']", "cc_library a a.cc deps=D+[':c']"), "srcs a.cc; //:b fixed; //:c; is editable"},
		{"select", files.Build("cc_library a a.cc deps=select({':on':[':b'],':off':[]})"), "srcs a.cc; //:b conditional fixed; is editable"},
		{"comprehension", files.Build("[cc_library(name = n, srcs = [n + '.cc']) for n in ['a']]"), "srcs a.cc fixed; is"},
		{"own macro", files.Build("load(':rules.bzl', 'lib')", "lib a"), "srcs a.cc fixed; is"},
		{"filegroup", files.Build("filegroup g a.cc", "cc_library a srcs=[':g']"), "srcs a.cc fixed; is computed editable"},
		{"kept rule", files.Build("# keep", "cc_library a a.cc"), "srcs a.cc fixed; is"},
		{"ignored folder", files.Build("cc_library a a.cc").Set("", func(d *tree.Folder) { d.Untouched = true }), "srcs a.cc fixed; is"},
		{"namesake of a kind", files.Build(foreign, "cuda_library a a.cc"), "srcs a.cc fixed; is"},
		{"umbrella", files.Build("cc_library a :b"), "//:b; is"},
		{"deleted file", files.Build("cc_library a old.cc"), "srcs old.cc gone; is editable"},
		{"excluded file", files.Build("cc_library a a.cc").Exclude("a.cc"), "srcs a.cc; is editable opaque"},
		{"generated source", files.Build("genrule g outs=['g.cc']", "cc_library a g.cc"), "srcs g.cc; is editable opaque"},
		{"unknown deps", files.Build(foreign, "cc_library a a.cc deps=MORE"), "srcs a.cc; is closed editable incomplete"},
	})
}

func TestOptions(t *testing.T) {
	with := func(words string) Input { return files.Build("cc_library a a.cc " + words) }
	Check(t, Sources, func(r *Run) []string {
		a := ruleA(r)
		return []string{fmt.Sprint(a.Defines, a.Includes, a.SearchPaths) + Flags(map[string]bool{
			"unknown": a.UnknownOptions, "alwayslink": a.AlwaysLink, "constrained": a.Constrained, "effects": a.SideEffects, "customized": a.Customized, "testonly": a.TestOnly,
		})}
	}, []Case{
		{"what Gazelle writes", with("defines=['A=2'] includes=['sub'] alwayslink=0 " + Public), "[{A 2}] [sub] []"},
		{"copts", with("copts=['-DA','-Isub','-isystem','x']"), "[{A 1}] [] [sub x] customized"},
		{"forced include", with("copts=['-include','a.h']"), "[] [] [] customized unknown"},
		{"folder outside the tree", with("copts=['-I/opt']"), "[] [] [] customized unknown"},
		{"linkopts", with("linkopts=['-lm']"), "[] [] [] customized effects"},
		{"alwayslink", with("alwayslink=True"), "[] [] [] alwayslink effects"},
		{"manual", with("tags=['manual']"), "[] [] [] constrained"},
		{"default of the package", files.Build("package(default_testonly = True)", "cc_library a a.cc"), "[] [] [] testonly"},
	})
}

func TestPackage(t *testing.T) {
	Check(t, Sources, func(r *Run) []string {
		w, p := r.Reader.Existing, r.Reader.Existing.Package("")
		return strings.Fields(Flags(map[string]bool{
			"in-doubt": p.Doubt != "", "pins-sub": p.Pins("sub"), "claims-a.cc": p.Claims(w.Tree.File("a.cc")), "lacks-x": w.IsMissing(w.Parse(":x", "")),
		}))
	}, []Case{
		{"plain", files.Build("cc_library a a.cc"), "lacks-x"},
		{"file of a subfolder", files.Build("cc_library x sub/b.cc"), "pins-sub"},
		{"exported file", files.Build("exports_files(['a.cc'])"), "claims-a.cc; lacks-x"},
		{"file that a glob excludes", files.Build("cc_library x srcs=glob(['*.cc'],exclude=['a.cc'])"), "claims-a.cc"},
		{"macro of another repository", files.Build(foreign, "wrap a"), "claims-a.cc"},
		{"such a macro with no name", files.Build(foreign, "wrap()"), "in-doubt"},
		{"unknown srcs", files.Build(foreign, "cc_library x srcs=MORE"), "in-doubt"},
		{"error", files.Build("fail('no')"), "in-doubt"},
	})
}

func TestVisibility(t *testing.T) {
	groups := []string{"package_group g packages=['//p/...','-//p/q']", "package_group h packages=['//r'] includes=[':g',':h']"}
	to := func(label string) Input {
		return files.Build(append(groups, "cc_library a a.cc visibility=['"+label+"']")...)
	}
	Check(t, Sources, func(r *Run) (seen []string) {
		for _, pkg := range []string{"p", "p/q", "pq", "r"} {
			if r.Reader.Existing.Sees(pkg, ruleA(r).Visibility) {
				seen = append(seen, pkg)
			}
		}
		return seen
	}, []Case{
		{"none", files.Build("cc_library a a.cc"), ""},
		{"default", files.Build("package(default_visibility = ['//r:__pkg__'])", "cc_library a a.cc"), "r"},
		{"private", to("//visibility:private"), ""},
		{"public", to("//visibility:public"), "p; p/q; pq; r"},
		{"subpackages", to("//p:__subpackages__"), "p; p/q"},
		{"another repository", to("@other//p:__pkg__"), ""},
		{"group", to(":g"), "p"},
		{"group of groups", to(":h"), "p; r"},
	})
}
