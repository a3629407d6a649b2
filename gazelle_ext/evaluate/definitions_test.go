package evaluate

import (
	"fmt"
	"sync"
	"testing"
	"testing/fstest"
)

func TestMacros(t *testing.T) {
	runCases(t, []testCase{
		{name: "nested", build: "load(':x.bzl', renamed = 'outer')\nrenamed(\n    'a', srcs = ['a.cc'])", bzl: `
load("@o//:d.bzl", "lib")
def _inner(name, **kwargs):
    native.genrule(name = name + "_gen", outs = [":" + name + ".h"])
    lib(name = name, **kwargs)
def outer(name, srcs):
    srcs.append("more.cc")
    _inner(name, srcs = srcs)`,
			want: "2 macro outer:a srcs=[a.cc]\n2 > genrule:a_gen outs=[:a.h] -> a.h\n2 > @o//:d.bzl%lib:a srcs=[a.cc,more.cc]"},
		{name: "one that does nothing", build: "load(':x.bzl', 'm')\nm(name = 'a')", bzl: "def m(**kwargs):\n    pass", want: "2 macro m:a"},
		{name: "a function that gives a value", build: "load(':x.bzl', 'f')\nr(a = f(name = 'n'))", bzl: "def f(name):\n    return [name]",
			want: "2 r: a=[n]"},
		{name: "one that also gives a value", build: "load(':x.bzl', 's')\nr(a = s.m())",
			bzl:  "def _m():\n    native.q(name = 'n')\n    return ':n'\ns = struct(m = _m)",
			want: "2 macro _m:\n2 > q:n\n2 r: a=:n"},
		{name: "passed on from another repository", build: "load(':x.bzl', 'lib')\nlib(name = 'a')",
			bzl: "load('@o//:d.bzl', _lib = 'o_library')\nlib = _lib", want: "2 @o//:d.bzl%o_library:a"},
		{name: "symbolic", build: "load(':x.bzl', 'm')\nm(name = 'a', src = 'a.cc', tags = ['t'], visibility = ['//q:__pkg__'])", bzl: `
def _impl(name, visibility, src, copts, level, testonly, **kwargs):
    native.r(name = name + "_" + src.name, copts = copts, level = level, testonly = testonly)
    native.r(name = name, visibility = visibility, **kwargs)
m = macro(implementation = _impl, inherit_attrs = "common", attrs = {
    "src": attr.label(configurable = False), "copts": attr.string_list(), "level": attr.int(default = 2)})`,
			want: `
2 macro m:a src=a.cc tags=[t] visibility=[//q:__pkg__]
2 > r:a_a.cc copts=[] level=2 visibility=[//p:__pkg__]
2 > r:a tags=[t] visibility=[//q:__pkg__]`},
		{name: "symbolic, with defaults and labels", build: "load(':x.bzl', 'm')\npackage(default_visibility = ['//q:__pkg__'])\nm(name = 'a', srcs = ['a.cc', '//q:b.cc'])", bzl: `
def _impl(name, visibility, srcs, text, flag, count, env):
    native.r(name = name, visibility = visibility, srcs = [s.package for s in srcs], rest = [text + "x", flag, count, len(env)])
m = macro(_impl, attrs = {"srcs": attr.label_list(configurable = False),
    "text": attr.string(), "flag": attr.bool(), "count": attr.int(), "env": attr.string_dict()})`,
			want: `
3 macro m:a srcs=[a.cc,//q:b.cc]
3 > r:a rest=[x,False,0,0] srcs=[p,q] visibility=[//q:__pkg__,//p:__pkg__]
defaults [//q:__pkg__] false`},
		{name: "defaults and spread arguments", build: "load(':x.bzl', 'm')\nm('a', 'b.cc', 'c.cc')",
			bzl:  "COPTS = select({':c': ['-O3']})\ndef m(name, *srcs, copts = ['-g'] + COPTS):\n    native.r(name = name, srcs = list(srcs), copts = copts)",
			want: "2 macro m:a =b.cc,c.cc\n2 > r:a copts=[-g,-O3?] srcs=[b.cc,c.cc]"},
		{name: "one that fails", build: "load(':x.bzl', 'm')\nm()\nr()", bzl: "def m():\n    native.q()\n    fail('no')",
			want: "2 macro m:\n2 > q:\n3 r:", err: "p/BUILD:2: p/x.bzl:3: fail: no"},
	})
}

func TestOwnRules(t *testing.T) {
	const build = "load(':x.bzl', 'g')\ng(name = 'n', header = 'h.h', more = ['m.cc'], out = 'o', srcs = ['d/a.in', ':b.in'])"
	const call = "2 rule gen:n header=h.h more=[m.cc] out=o srcs=[d/a.in,:b.in] -> "
	runCases(t, []testCase{
		{name: "attributes", build: build, want: call + "h.h m.cc",
			bzl: "gen = rule(None, attrs = {'header': attr.output(), 'more': attr.output_list(), 'out': attr.string()})\ng = gen"},
		{name: "merged attributes", build: build, want: call + "h.h o",
			bzl: "load('@s//:d.bzl', 'dicts')\ngen = rule(None, attrs = dicts.add({'header': attr.output()}, dicts.X))\ng = gen"},
		{name: "a parent's attributes", build: build, want: call + "h.h o",
			bzl: "base = rule(None, attrs = {'header': attr.output()})\ngen = rule(None, parent = base)\ng = gen"},
		{name: "templates", build: build, want: call + "o n.x d/a.cc b.cc", bzl: `
gen = rule(None, attrs = {"srcs": attr.label_list(), "ext": attr.string(default = "x")},
           outputs = {"a": "%{name}.%{ext}", "b": "%{srcs}.cc"})
g = gen`},
		{name: "a function for templates", build: build, want: call + "o n.h.h",
			bzl: "gen = rule(None, outputs = lambda header: {'a': '%{name}.' + header})\ng = gen"},
	})
}

func TestLoad(t *testing.T) {
	var cases []testCase
	for _, spelling := range []string{":x.bzl", "x.bzl", "//p:x.bzl", "@//p:x.bzl", "@@//p:x.bzl", "@me//p:x.bzl"} {
		cases = append(cases, testCase{name: spelling, build: fmt.Sprintf("load(%q, 'V')\nr(a = V)", spelling), bzl: "V = 1", want: "2 r: a=1"})
	}
	runCases(t, append(cases, []testCase{
		{name: "relative to the package", build: "load('//:d/a.bzl', 'V')\nr(a = V)", want: "2 r: a=2",
			files: map[string]string{"d/a.bzl": "load(':b.bzl', 'W')\nV = W", "b.bzl": "W = 2"}},
		{name: "no file", build: "load(':y.bzl', 'm')\nm(name = 'a')", want: "2 :y.bzl%m:a", err: "p/BUILD:1: cannot load //p:y.bzl"},
		{name: "no symbol", build: "load(':x.bzl', 'V')\nr(a = V)", want: "2 r: a=...", err: "p/BUILD:1: :x.bzl does not define V"},
		{name: "no label", build: "load('', 'V')", err: `p/BUILD:1: "" is not a label`},
		{name: "cycle", build: "load(':x.bzl', 'V')", bzl: "load(':x.bzl', W = 'V')\nV = 1", err: "cycle of loads"},
		{name: "syntax", build: "load(':x.bzl', 'V')\nr()", bzl: "\n\ndef (", want: "2 r:", err: "p/BUILD:1: p/x.bzl:2:"},
		{name: "frozen", build: "load(':x.bzl', 'V')\nV.append(1)", bzl: "V = []", err: "frozen"},
		{name: "a rule while loading", build: "load(':x.bzl', 'V')", bzl: "V = 1\nnative.r()", err: "p/x.bzl:2: only a BUILD file"},
	}...))
}

func TestPackagesShareModules(t *testing.T) {
	tree := fstest.MapFS{"x.bzl": {Data: []byte("load('@o//:d.bzl', 'f')\nV = f(['v'])\ndef m():\n    native.r(a = Label(':l'), b = V)")}}
	w := New(tree, nil, nil)
	build := []byte("load('//:x.bzl', 'V', 'm')\nV.append('leak')\nm()")
	want := show(w.Package("", "BUILD", build))
	delete(tree, "x.bzl")
	var group sync.WaitGroup
	for i := range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			if p := w.Package(fmt.Sprint("p", i), "BUILD", build); p.Err != nil || show(p) != want {
				t.Errorf("got %v and\n%s\nwant\n%s", p.Err, show(p), want)
			}
		}()
	}
	group.Wait()
}
