package evaluate

import "testing"

func TestValues(t *testing.T) {
	runCases(t, []testCase{
		{name: "plain", build: `
cc_library(
    name = "a", srcs = ["a.cc"], deps = None, linkstatic = True, shards = 3, env = {"K": "v"}, tags = ("t",),
)`,
			want: `1 cc_library:a env=K,v linkstatic=True shards=3 srcs=[a.cc] tags=t`},
		{name: "variables and comprehensions", build: `
NAMES = ["a"]
NAMES += ["b"]
FAST = False
[cc_test(
    name = "%s_test" % n, srcs = ["{}.cc".format(n)], copts = ["-O3"] if FAST else [],
) for n in NAMES if n not in ["c"]]`,
			want: "4 cc_test:a_test copts=[] srcs=[a.cc]\n4 cc_test:b_test copts=[] srcs=[b.cc]"},
		{name: "select", build: `
r(a = ["x"] + select({":c": ["y"], "//conditions:default": []}) + select({":d": ["z"]}))
r(b = "-" + select({":c": "y"}), c = {"k": "v"} | select({":c": {"l": "w"}}), d = select({":c": None, ":d": ["y"]}))
L = ["x"]
L += select({":c": ["y"]})
r(e = L, f = type(L))`,
			want: "1 r: a=[x,y?,z?]\n2 r: b=-,y? c=k,v,l?,w? d=y?\n5 r: e=[x,y?] f=select"},
		{name: "package", build: `
package(default_visibility = ["//a:__pkg__"], default_testonly = 1)
licenses(["notice"])
exports_files(["a.h"], visibility = ["//visibility:public"])
exports_files(srcs = ["b.h"])
r(a = package_name(), b = repository_name(), c = package_relative_label("x"))`,
			want: "5 r: a=p b=@ c=//p:x\ndefaults [//a:__pkg__] true\nexported a.h b.h"},
		{name: "module", build: "r(a = module_name(), b = module_version())", want: "1 r: a=me b=1.2",
			files: map[string]string{"MODULE.bazel": "module(\n    name = 'me',\n    version = \"1.2\",\n    repo_name = 'other',\n)"}},
		{name: "labels", build: `load("//q:d/y.bzl", "f")` + "\nr(a = f(), b = Label(':b'))",
			files: map[string]string{"q/d/y.bzl": `
def f():
    l = Label("@o//s/t")
    return [Label(":a"), Label("@me//r"), l, l.name, l.package, l.repo_name, l.same_package_label("u"),
            str(Label("//:z")), Label("@@//r:r") == Label("//r"), {l: 1}[Label("@o//s/t:t")], Label("@o")]`},
			want: "2 r: a=[//q:a,//r:r,@o//s/t:t,t,s/t,o,@o//s/t:u,@@//:z,True,1,@o//:o] b=//p:b"},
		{name: "existing rules", build: `
r(name = "a", tags = ["t"])
r(a = [n + x["kind"] + x["tags"][0] for n, x in existing_rules().items()], b = existing_rule("b"), c = existing_rule("a")["name"])`,
			want: "1 r:a tags=[t]\n2 r: a=[art] c=a"},
		{name: "Bazel's types", build: `load(":x.bzl", "V")` + "\nr(a = V)", bzl: `
Info = provider(fields = ["x"])
Made, _raw = provider(init = lambda n: {"x": n + 1})
_a = aspect(implementation = None, attrs = {"a": attr.label(providers = [CcInfo], cfg = transition(inputs = []))})
_t = config_common.toolchain_type("//t", mandatory = False)
visibility("public")
print("silent")
V = [struct(name = "s").name, Info(x = 1).x, Made(1).x, json.decode('["j"]'), "ab".elems()[1:]]
V += depset(["a", "b"], transitive = [depset(["b"])]).to_list()`,
			want: "2 r: a=[s,1,2,j,b,b,a]"},
		{name: "operators that assign", build: "A = 7\nA %= 4\nA *= 2\nD = {1: 2}\nD[1] *= 3\nD |= {4: 5}\nr(a = A, d = D)",
			want: "7 r: a=6 d=1,6,4,5"},
		{name: "a name that is bound late", build: "r(name = 'a')\nr = s\nr(name = 'b')", want: "1 r:a\n3 s:b"},
		{name: "CRLF and BOM", build: "\xef\xbb\xbf# c\r\nr(\r\n  name = 'a',\r\n)\r\nr(name = 'b')\r\n", want: "2 r:a\n5 r:b"},
		{name: "Latin-1", build: "# caf\xe9\nr(name = 'caf\xe9', a = 'é')", want: "2 r:caf\xe9 a=é"},
	})
}

func TestUnknown(t *testing.T) {
	const load = `load("@o//:d.bzl", "U", "f", "s", lib = "o_library")` + "\n"
	runCases(t, []testCase{
		{name: "calls", build: load + "lib(name = 'a', outs = ['g.h'])\nf('x', 'y')\nV = f('z')\nW = s.group(name = 'g')\n[f(n) for n in ['n']]",
			want: "2 @o//:d.bzl%o_library:a outs=[g.h] -> g.h\n3 @o//:d.bzl%f: =x,y\n5 @o//:d.bzl%s.group:g\n6 @o//:d.bzl%f: =n"},
		{name: "values", build: load + `r(a = ["x"] + f(["y"]) + U, b = s.with_or({"k": ["v"]}), c = U["k"].x[1:], d = select({"k": U}), e = NEVER_BOUND)`,
			want: "2 r: a=[x,y?]... b=k?,v?... c=... d=... e=..."},
		{name: "strings", build: load + `r(a = "-D%s" % U, b = "{}".format(U), c = ",".join(["a", U]), d = "-D" + U, e = str([U]))`,
			want: "2 r: a=... b=... c=... d=-D?... e=..."},
		{name: "changed lists", build: load + "A = ['a']\nA.extend(f(['b']))\nB = f(['c'])\nB.append('d')\nC = ['e'] + U\nC.append('g')\nC += ['h']\nr(a = A, b = B, c = C)",
			want: "9 r: a=[a,b?]... b=c?,d?... c=[e,g,h]..."},
		{name: "changed dicts and sums", build: load + "D = f()\nD['k'] = 'v'\nL = ['a'] + U\nL.extend(['b'])\nL.insert(0, 'c')\nr(d = D, l = L, n = -U)",
			want: "7 r: d=k?,v?... l=[a,b,c]... n=..."},
		{name: "a comparison as a value", build: load + "r(a = U == 1, b = 'x' in U, c = len(U) > 2, d = sorted(f(['x'])))",
			want: "2 r: a=... b=... c=... d=x?..."},
		{name: "what is known of a sum", build: load + "D = ['a'] + U\nr(a = D or [], b = 1 if D != None else 2, c = {'k': 1}.get('k', U))",
			want: "3 r: a=[a]... b=1 c=1"},
		{name: "unpacking", build: load + "a, b = f()\na(name = 'n')", want: "3 @o//:d.bzl%f:n"},

		{name: "truth", build: load + "r(name = 'a') if U else None\nr(name = 'b')", want: "2 r:a\n3 r:b",
			err: "p/BUILD:2: a condition depends on U of @o//:d.bzl"},
		{name: "or", build: load + "r(a = U or [])", want: "2 r: a=...", err: "a condition"},
		{name: "not", build: load + "r(a = not U)", want: "2 r: a=False", err: "a condition"},
		{name: "comparison", build: load + "[r() for n in [1] if n == U]", want: "2 r:", err: "a condition"},
		{name: "membership", build: load + "[r() for n in [1] if n in [2, U]]", want: "2 r:", err: "a condition"},
		{name: "type", build: load + "[r() for n in [1] if type(U) == 'list']", want: "2 r:", err: "a condition"},
		{name: "loop", build: load + "[r(name = n) for n in ['a'] + U]", want: "2 r:a", err: "p/BUILD:2: a loop runs over U"},
		{name: "name", build: load + "r(name = 'a_%s' % U, srcs = ['a.cc'])", want: "2 r: srcs=[a.cc]", err: "the name of a target"},
		{name: "output", build: load + "r(outs = ['a', U + '.h'])", want: "2 r: outs=[a,.h?]... -> a", err: "the name of an output"},
		{name: "keywords", build: load + "r(name = 'a', **U)", want: "2 r:a", err: "the arguments of a call"},
		{name: "update", build: load + "D = {}\nD.update(U)", err: "a dict is updated"},
		{name: "pattern", build: load + "glob(U)", err: "a pattern of a glob"},
		{name: "in a macro", build: "load(':x.bzl', 'm')\n\nm()", bzl: load + "def m():\n    if U:\n        native.r()",
			want: "3 macro m:\n3 > r:", err: "p/BUILD:3: p/x.bzl:3: a condition depends on U"},
		{name: "a guess that is used", build: "load(':x.bzl', 'W')\nr(a = W)", bzl: load + "V = [1] if U else [2]\nW = V + [3]",
			want: "2 r: a=[1?,3]...", err: "p/BUILD:2: p/x.bzl:2: a condition depends on U"},
		{name: "a guess that is called", build: "load(':x.bzl', 'V')\nV(name = 'a')", bzl: load + "V = lib if U else f",
			want: "2 @o//:d.bzl%o_library:a", err: "p/BUILD:2: p/x.bzl:2: a condition depends on U"},
		{name: "a guess that is not used", build: "load(':x.bzl', 'g')\ng(name = 'a', o = 'b')",
			bzl:  load + "V = {'o': attr.output()} if U else {}\ng = rule(attrs = V, toolchains = [] if U else None)",
			want: "2 rule g:a o=b -> b"},
		{name: "a statement while loading", build: "load(':x.bzl', 'V')\nr(a = V)", bzl: load + "V = []\nV.append(1 if U else 2)\nW = 1",
			want: "2 r: a=[1]", err: "p/BUILD:1: p/x.bzl:3: a condition"},
	})
}
