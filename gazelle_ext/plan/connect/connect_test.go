package connect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/label"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

const (
	definesF, callsF = "int f() { return 1; }\n", "int f(); int g() { return f(); }\n"
	foreign          = "load('@other//:defs.bzl', 'MORE', 'other_library', 'other_binary')"
	cublas           = "@rules_offload//rules/libs:cublas"
)

// result spells the links of each target that has any, by name: "+b" is a dependency to add, "+(b)" one
// for implementation_deps, and "-b" one to drop.
func result(r *Run) (all []string) {
	if r.Unsure {
		return []string{"unsure"}
	}
	if hints := r.Regroup; hints != nil {
		return []string{"regroup" + Flags(map[string]bool{
			"omit": len(hints.Omit) > 0, "split": len(hints.Split) > 0, "join": len(hints.Join) > 0,
			"unite": len(hints.Unite) > 0, "detach": len(hints.Detach) > 0,
		})}
	}
	for t, links := range r.Links {
		words := map[string]bool{"rdc": links.RDC, "alwayslink": links.AlwaysLink, "link": links.DeviceLink, "threads": links.Threads}
		words["testonly"] = links.TestOnly && t.IsNew() && t.Form != existing.Test
		for _, dep := range links.Add {
			words["+"+dep.Label.Name], words["+("+dep.Label.Name+")"] = !dep.Private, dep.Private
		}
		for _, dep := range links.Drop {
			words["-"+dep.Label.Name] = true
		}
		for _, dir := range links.Includes {
			words["-I"+dir] = true
		}
		for _, data := range links.DataTargets {
			words["data:"+data.Name] = true
		}
		for _, data := range links.DataFiles {
			words["data:"+data.Path] = true
		}
		if text := Flags(words); text != "" {
			all = append(all, t.Name+text)
		}
	}
	slices.Sort(all)
	return append(all, Causes(r.Warnings)...)
}

// app returns a program a.cc that starts with some code, beside the files of a library b.
func app(code string) Input { return Of(Files{"a.cc": code + Main, "b.cc": "", "b.h": ""}) }

const a, b = "cc_binary a a.cc ", "cc_library b b.cc b.h "

func TestAdding(t *testing.T) {
	usesB, gpu := app(Include("b.h")), Of(Files{"a.cu": callsF + Main, "b.cu": definesF})
	inLibrary := usesB.With(Files{"a.cc": Include("b.h")})
	rooted := Of(Files{"a.cu": Include("b.h") + Main, "include/b.h": ""})
	Check(t, Connect, result, []Case{
		{"header", usesB.Build(a, b), "a +b"},
		{"already there", usesB.Build(a+":b", b), ""},
		{"already in a select", usesB.Build(a+"deps=select({':x':[':b']})", b), ""},
		{"kept rule", usesB.Build("# keep", a, b), ""},
		{"only a library's source includes it", inLibrary.Build("cc_library a a.cc", b), "a +(b)"},
		{"a header comes to include it", inLibrary.With(Files{"a.h": Include("b.h")}).Build("cc_library a a.cc a.h implementation_deps=[':b']", b), "a +b -b"},
		{"conditional, to a new rule", app(IfDefined("X", Include("b.h"))).Build(b), "a +b"},
		{"conditional, not to an old one", app(IfDefined("X", Include("b.h"))).Build(a, b), ""},
		{"conditional, never of another language", app(IfDefined("X", Include("b.h"))).Build("cuda_library b b.cc b.h"), ""},
		{"a header does not pass a constraint on", Of(Files{"a.h": Include("b.h"), "b.cc": "", "b.h": ""}).Build("cc_library a a.h", b+"target_compatible_with=[':x']"), ""},
		{"shared library", usesB.Build(a, "offload_shared_library b b.cc b.h"), "a +b.lib"},
		{"protocol buffer", Of(Files{"a.cc": Include("m.pb.h") + Main, "m.proto": ""}).Build(a, "proto_library p m.proto", "cc_proto_library m :p"), "a +m"},
		{"vendor library", Of(Files{"a.cu": Include("<cublas_v2.h>")}), "a +cublas"},
		{"vendor library in another form", Of(Files{"a.cu": Include("<cublas_v2.h>")}).Build("cuda_library a a.cu " + cublas + "_static"), ""},
		{"not when another repository may give it", Of(Files{"a.cu": Include("<cublas_v2.h>")}).Build("cuda_library a a.cu @cuda//:blas"), ""},
		{"include folder", rooted, "a +b; b -Iinclude"},
		{"not when -I gives it", rooted.Build("cuda_binary a a.cu :b copts=['-Iinclude']", "cc_library b include/b.h"), ""},
		{"symbol", gpu.Build("cuda_binary a a.cu", "cuda_library b b.cu"), "a +b"},
		{"a symbol far from GPU code, which the C library may have", app(callsF).With(Files{"b.cc": definesF}).Build(a, b), ""},
		{"a library's symbol far from GPU code", Of(Files{"a.cc": callsF, "b.cc": definesF, "b.h": ""}).Build("cc_library a a.cc", b), ""},
		{"symbol that an unknown target may define", gpu.Build("cuda_binary a a.cu @z", "cuda_library b b.cu"), ""},
		{"symbol of an alwayslink library", gpu.Build("cuda_binary a a.cu", "cuda_library b b.cu alwayslink=True"), ""},
		{"symbol of a manual library", gpu.Build("cuda_binary a a.cu", "cuda_library b b.cu tags=['manual']"), ""},
		{"symbol that a library's user brings", gpu.With(Files{"a.cu": callsF, "p.cu": Main}).Build("cuda_library a a.cu", "cuda_library b b.cu", "cuda_binary p p.cu :a :b"), ""},
		{"image", Of(Files{"a.cc": `auto p = "k.ptx";` + Main, "k.cu": Kernel}), "a data:k"},
		{"opened source", Of(Files{"a.cc": `auto p = "k.cl";` + Main, "k.cl": Include("k.clh"), "k.clh": ""}), "a data:k.cl data:k.clh"},
		{"data that no code names", Of(Files{"a.cc": Main, "k.cu": Kernel}).Treat("k.cu", "data"), "a data:k.cu"},
		{"OpenMP call", Of(Files{"a.cu": "int main() { return omp_get_max_threads(); }"}), "a threads"},
	})
}

func TestVisibilityAndRoutes(t *testing.T) {
	far := func(rules ...string) Input {
		return Of(Files{"a.cc": Include("p/b.h") + Main, "p/b.cc": "", "p/b.h": "", "p/BUILD": Rules(rules...)})
	}
	throughC := app(Include("b.h")).With(Files{"c.h": Include("b.h"), "c.cc": ""})
	const c = "cc_library c c.cc c.h :b"
	Check(t, Connect, result, []Case{
		{"visible", far(b + "visibility=['//:__pkg__']").Build(a), "a +b"},
		{"not visible", far(b).Build(a), "!Withheld"},
		{"testonly", far(b + Public + " testonly=True").Build(a), "!Withheld"},
		{"testonly, to a test", far(b + Public + " testonly=True").Build("cc_test a a.cc"), "a +b"},
		{"testonly, to a new rule", far(b + Public + " testonly=True"), "a +b testonly"},
		{"srcs of an unknown kind", far(foreign, "other_library b b.cc srcs2=['b.h'] "+Public).Build(a), "!Withheld"},
		{"a visible alias instead", far(b, "alias x actual=':b' "+Public).Build(a), "a +x"},
		{"the smallest visible umbrella", far(b, "cc_library all_of_it :x "+Public, "cc_library x :b "+Public).Build(a), "a +x"},
		{"a visible library in use gives it", far(b, "cc_library c c.h :b "+Public).With(Files{"a.cc": Include("p/b.h", "p/c.h") + Main, "p/c.h": Include("b.h")}).Build(a + "//p:c"), ""},
		{"an alias gives it already", far(b+Public, "alias x actual=':b' "+Public).Build(a + "//p:x"), ""},
		{"an umbrella gives it already", far(b+Public, "cc_library x :b "+Public).Build(a + "//p:x"), ""},
		{"a library is there only to give it", throughC.Build(a+":c", b, c), ""},
		{"a library in use gives it too", throughC.With(Files{"a.cc": Include("b.h", "c.h") + Main}).Build(a+":c", b, c), "a +b"},
	})
}

func TestCycles(t *testing.T) {
	mutual := Of(Files{"a.cu": Include("b.h"), "a.h": "", "b.cu": Include("a.h"), "b.h": ""})
	const libA, libB = "cuda_library a a.cu a.h :b ", "cuda_library b b.cu b.h"
	across := Of(Files{"a/a.cu": Include("b/b.h") + definesF, "a/a.h": "", "b/b.h": ""})
	Check(t, Connect, result, []Case{
		{"new libraries", mutual, "regroup join"},
		{"rules alike", mutual.Build(libA, libB), "regroup join"},
		{"rules with other options", mutual.Build(libA+"copts=['-O3']", libB), "!Cycle"},
		{"a kept rule names one", mutual.Build(libA, libB, "# keep", "cc_library c :b"), "!Cycle"},
		{"a directive forbids merging", mutual.Build(libA, libB).Set("", func(d *tree.Folder) { d.Settings.Plain.KeepCycles = true }), "!Cycle"},
		{"across packages", across.With(Files{"b/b.cu": Include("a/a.h")}), "regroup detach"},
		{"of headers across folders", Of(Files{"a/a.h": Include("b/b.h"), "b/b.h": Include("a/a.h")}), "regroup unite"},
		{"of whole folders", Of(Files{"a/a.h": Include("b/b.h"), "a/c.h": "", "b/b.h": Include("a/c.h")}), "regroup split"},
		{"by a symbol", across.With(Files{"b/b.cu": callsF, "p/p.cu": Include("b/b.h") + Main}), "a +b alwayslink; p +a +b"},
	})
}

func TestPruning(t *testing.T) {
	idle := app("")
	// In chain, a includes c.h, and nothing in the library c uses b.
	chain := func(code string, rules ...string) Input {
		return app(Include("c.h") + code).With(Files{"c.cc": "", "c.h": ""}).Build(append(rules, b, "cc_library c c.cc c.h :b")...)
	}
	Check(t, Connect, result, []Case{
		{"unused", idle.Build(a+":b", b), "a -b"},
		{"unused by a library and its users", chain("", a+":c"), "c -b"},
		{"unused, with a vendor library", idle.Build(a+":b", b+cublas), "a -b"},
		{"target that is gone", idle.Build(a+":x", b), "a -x"},
		{"rule that goes", idle.Build(a+":x", b, "cc_library x x.cc"), "a -x"},

		{"included for another system", app(IfDefined("_WIN32", Include("b.h"))).Build(a+":b", b), ""},
		{"a symbol is used", app(callsF).With(Files{"b.cc": definesF}).Build(a+":b", b), ""},
		{"marked keep", idle.Build("cc_binary(name = 'a', srcs = ['a.cc'], deps = [\n':b',  # keep\n])", b), ""},
		{"in a variable", idle.Build("D=[':b']", a+"deps=D", b), ""},
		{"external", idle.Build(a+"@z", b), ""},
		{"excluded", idle.With(Files{"x/BUILD": Rules("cc_library x x.h " + Public), "x/x.h": ""}).Exclude("x").Build(a+"//x", b), ""},
		{"an include is unresolved", app(Include("x.h")).Build(a+":b", b), "!Unresolved"},
		{"a source is generated", idle.Build(a+"g.cc :b", b, "genrule g outs=['g.cc']"), ""},
		{"a source is damaged", app("/*").Build(a+":b", b), ""},
		{"options are unknown", idle.Build(a+":b copts=['-include','b.h']", b), ""},
		{"other deps are unknown", idle.Build(foreign, a+"deps=[':b']+MORE", b), ""},
		{"shared object", idle.Build(a+":b linkshared=True", b), ""},
		{"bundle", Of(Files{"a.h": "", "b.cc": "", "b.h": ""}).Build("cc_library a a.h :b", b), ""},
		{"alwayslink", idle.Build(a+":b", b+"alwayslink=True"), ""},
		{"reaches alwayslink", idle.Build(a+":x", "cc_library x :b", b+"alwayslink=True"), ""},
		{"alwayslink that another edge reaches too", app(Include("b.h")).Build(a+":b :x", "cc_library x :b", b+"alwayslink=True"), ""},
		{"no header", idle.Build(a+":b", "cc_library b b.cc", "cc_library h b.h"), ""},
		{"not a library", idle.Build(a+":x", b, "filegroup x b.h"), ""},
		{"reaches another repository", idle.Build(a+":b", b+"@z"), ""},
		{"unknown kind", idle.Build(foreign, a+":b", "other_library b b.cc b.h"), ""},
		{"its source is generated", idle.Build(a+":b", b+"g.cc", "genrule g outs=['g.cc']"), ""},
		{"linkopts", idle.Build(a+":b", b+"linkopts=['-lm']"), ""},
		{"constraint", idle.Build(a+":b", b+"tags=['manual']"), ""},
		{"defines", idle.Build(a+":b", b+"defines=['X']"), ""},
		{"main", idle.With(Files{"a.cc": "", "b.cc": Main}).Build(a+":b", b), ""},
		{"implements another's header", idle.With(Files{"b.cc": Include("c.h") + definesF, "c.h": "int f();"}).Build(a+":b", b+":c", "cc_library c c.h"), ""},
		{"its includes find another's header", app(Include("c.h")).With(Files{"d/c.h": ""}).Build(a+":b :c", b+"includes=['d']", "cc_library c d/c.h"), ""},
		{"a user relies on its header", chain(Include("b.h"), "# keep", a+":c"), ""},
		{"a user relies on its symbol", chain(callsF, a+":c").With(Files{"b.cc": definesF}), ""},
		{"a user relies on its vendor library", chain(Include("<cublas_v2.h>")).Build("# keep", a+":c", b+cublas, "cc_library c c.cc c.h :b"), ""},
		{"a user that cannot see it relies on it", Of(Files{"b.h": "", "c.cc": "", "c.h": "", "p/a.cc": Include("b.h", "c.h") + Main, "p/BUILD": Rules(a + "//:c")}).Build("cc_library b b.h", "cc_library c c.cc c.h :b "+Public), ""},
		{"a user is obscure", chain(Include("x.h"), a+":c"), "!Unresolved"},
		{"a user is excluded", chain("", a+":c").With(Files{"x/BUILD": Rules("cc_binary x x.cc //:c")}).Exclude("x"), ""},
	})
}

func TestRDC(t *testing.T) {
	const calls, defines = "__device__ int f(); __global__ void k() { f(); }\n", "__device__ " + definesF
	split, apart := Of(Files{"a.cu": calls, "b.cu": defines}), Of(Files{"a.cu": Kernel + Main})
	const libA, libB, hasRDC = "cuda_library a a.cu :b ", "cuda_library b b.cu ", "cuda_binary a a.cu rdc=True "
	mode := func(value string) func(*tree.Folder) { return func(d *tree.Folder) { d.Settings.RDC = value } }
	used := split.With(Files{"p.cc": Main})
	Check(t, Connect, result, []Case{
		{"both sides gain it", split, "a +b rdc; b rdc"},
		{"rules gain it", split.Build(libA, libB), "a rdc; b rdc"},
		{"and what they call", split.With(Files{"b.cu": defines + "__device__ int h(); __device__ int g() { return h(); }", "c.cu": "__device__ int h() { return 1; }"}), "a +b rdc; b +c rdc; c rdc"},
		{"not for a call that no kernel reaches", split.With(Files{"a.cu": "__device__ int f(); __device__ int g() { return f(); }"}), "a +b"},
		{"launch from the device", Of(Files{"a.cu": Kernel + "__global__ void k() { kernel<<<1, 1>>>(); }"}), "a rdc"},
		{"undefined, in a new rule", Of(Files{"a.cu": calls}), "a rdc"},
		{"undefined, in a rule that works", Of(Files{"a.cu": calls}).Build("cuda_library a a.cu"), ""},
		{"one side may not change", split.Build(libA, "# keep", libB), "!RDC"},
		{"a user could not link it", used.Build(libA, libB, "# keep", "cc_binary p p.cc :a"), "!RDC"},
		{"directive on", apart.Set("", mode("on")), "a rdc"},
		{"directive off", split.Set("", mode("off")), "a +b"},

		{"lost", apart.Build(hasRDC), ""},
		{"kept when computed", apart.Build("R=True", "cuda_binary a a.cu rdc=R"), "a rdc"},
		{"kept with an unresolved include", apart.With(Files{"a.cu": Include("x.h")}).Build(hasRDC), "a rdc; !Unresolved"},
		{"kept with an external dependency", apart.Build(hasRDC + "@z"), "a rdc"},
		{"kept with a generated source", apart.Build(hasRDC+"g.cu", "genrule g outs=['g.cu']"), "a rdc"},
		{"kept while a file is damaged", apart.With(Files{"x.cu": "/*"}).Build(hasRDC), "a rdc"},
		{"kept for other repositories", Of(Files{"b.cu": Include("b.h") + defines, "b.h": "__device__ int f();"}).Build(libB + "b.h rdc=True"), "b rdc"},
		{"kept when no symbol leads to it", apart.With(Files{"b.cu": defines}).Build("cuda_binary a a.cu :b", libB+"rdc=True"), "b rdc"},

		{"a C++ program gets a device link", used.Build(libA, libB, "cc_binary p p.cc :a"), "a rdc; b rdc; p link"},
		{"not a second one", used.Build(libA, libB, "device_link l :a", "cc_binary p p.cc :l"), "a rdc; b rdc"},
		{"for an import", Of(Files{"p.cc": Main}).Build("device_import i", "cc_binary p p.cc :i"), "i rdc; p link"},
		{"for target regions", Of(Files{"p.cc": Main, "o.c": ""}).Build("openmp_library o o.c", "cc_binary p p.cc :o"), "p link"},
	})
}

func TestMainsAndUnresolvedIncludes(t *testing.T) {
	const gtest = "#include <gtest/gtest.h>\n"
	test := Of(Files{"t.cu": gtest + "TEST(A, B) {}"}).Set("", func(d *tree.Folder) {
		d.Settings.Override = func(header string) (label.Label, bool) {
			return label.New("googletest", "", "gtest"), strings.HasPrefix(header, "gtest/")
		}
	})
	lacking := Of(Files{"a.cu": Include("x.h")})
	mode := func(value string) func(*tree.Folder) { return func(d *tree.Folder) { d.Settings.Unresolved = value } }
	Check(t, Connect, result, []Case{
		{"the framework's main", test, "t +gtest +gtest_main"},
		{"the package's main", test.With(Files{"run.cc": gtest + Main}), "run +(gtest); t +gtest +run"},
		{"a main is listed", test.Build("cuda_test t t.cu @googletest//:gtest @googletest//:gtest_main"), ""},
		{"a new test with no main is left out", Of(Files{"a_test.cu": "", "b.cu": ""}).Build("cuda_library b b.cu"), "regroup omit"},
		{"unresolved", lacking, "!Unresolved"},
		{"as an error", lacking.Set("", mode("error")), "!Unresolved fatal"},
		{"ignored", lacking.Set("", mode("ignore")), ""},
		{"under a macro that nothing sets", Of(Files{"a.cu": IfDefined("X", Include("x.h"))}), ""},
		{"another repository may have it", lacking.Build("cuda_library a a.cu @z"), ""},
		{"a new source among rules is left out", lacking.With(Files{"b.cu": ""}).Build("cuda_library b b.cu"), "regroup omit"},
	})
}

func TestAScopeIsUnsureOfWhatOthersMayRelyOn(t *testing.T) {
	only := func(code, rule, words string) Input {
		return Of(Files{"a/a.cu": code, "a/BUILD": Rules("cuda_library a a.cu " + Public + " " + rule), "b/b.h": "", "b/BUILD": Rules("cc_library b b.h " + words)}).Only("a")
	}
	Check(t, Connect, result, []Case{
		{"nothing to change", only(Include("b/b.h"), "//b", Public), ""},
		{"adding", only(Include("b/b.h"), "", Public), "a +b"},
		{"dropping", only("", "//b", Public), "unsure"},
		{"taking rdc away", only("", "rdc=True", Public), "unsure"},
		{"looking for an alias", only(Include("b/b.h"), "", ""), "unsure"},
		{"closing a cycle", only(Include("b/b.h"), "", Public+" //a"), "unsure"},
	})
}
