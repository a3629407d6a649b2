package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_offload/gazelle_ext/backend"
	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// rules spells each target as it ends up: its label, its files, and then the names of its new dependencies.
func rules(r *Run) (all []string) {
	for _, t := range r.Groups.Targets {
		words := map[string]bool{"alwayslink": r.Links[t].AlwaysLink}
		for _, m := range t.Members {
			words[tree.Relative(t.Package, m.Path)] = true
		}
		var deps []string
		for _, dep := range r.Links[t].Add {
			deps = append(deps, " +"+dep.Label.Name)
		}
		slices.Sort(deps)
		all = append(all, t.Package+":"+t.Name+Flags(words)+strings.Join(deps, ""))
	}
	slices.Sort(all)
	return append(all, Causes(slices.Concat(r.Groups.Warnings, r.Warnings))...)
}

func TestCyclesAcrossFolders(t *testing.T) {
	nested := Of(Files{"m/a.h": Include("detail/d.h"), "m/detail/d.h": Include("m/a.h")})
	sourceOnly := Of(Files{"a/x.h": "int x();", "a/x.cc": Include("x.h", "b/y.h") + "int x() { return 1; }", "b/y.h": Include("a/x.h")})
	Check(t, Edit, rules, []Case{
		{"headers with none", Of(Files{"a/top.h": Include("b/leaf.h"), "a/b/leaf.h": Include("a/types.h"), "a/types.h": ""}), "a/b:leaf leaf.h +types; a:top top.h +leaf; a:types types.h"},
		{
			"only a source closes it", sourceOnly.With(Files{"c/c.cc": Include("a/x.h") + "int c() { return x(); }"}),
			"a:x x.h; a:x_lib x.cc +x +y; b:y y.h +x; c:c c.cc +x +x_lib",
		},
		{
			"sources of two languages that one rule cannot hold",
			Of(Files{"a.h": "", "a.c": Include("a.h", "b.h"), "b.h": "", "b.cu": Include("a.h", "b.h")}),
			":a a.h; :a_lib a.c +a +b; :b b.h; :b_lib b.cu +a +b",
		},
		{"a folder and its subfolder", nested, "m:m a.h detail/d.h"},
		{"only the outer has a BUILD file", nested.With(Files{"m/BUILD": ""}), "m:m a.h detail/d.h"},
		{"the inner has one", nested.With(Files{"m/detail/BUILD": ""}), "m/detail:d d.h +a; m:a a.h; !Cycle"},
		{
			"three siblings", Of(Files{"p/a/a.h": Include("p/b/b.h"), "p/b/b.h": Include("p/c/c.h"), "p/c/c.h": Include("p/a/a.h"), "p/d/d.h": Include("p/a/a.h")}),
			"p/d:d d.h +p; p:p a/a.h b/b.h c/c.h",
		},
	})
}

func TestNamesOfLargeLibraries(t *testing.T) {
	defining := func(name string) string { return Include("h.h") + "int " + name + "() { return 1; }" }
	knot := func(dir string) Input {
		return Of(Files{dir + "a.cu": Include("a.h", "core.h"), dir + "a.h": "", dir + "core.cu": Include("core.h"), dir + "core.h": Include("a.h")})
	}
	Check(t, Edit, rules, []Case{
		{"its folder", knot("ops/"), "ops:ops a.cu a.h core.cu core.h"},
		{
			"the folder of nearly all", Of(Files{
				"BUILD": "", "ops/x.bzl": "", "h.h": "int a(), b(), c(), d(), e();" + "\n" + Include("g.h"), "g.h": Include("h.h"), "e.cu": defining("e"),
				"ops/a.cu": defining("a"), "ops/b.cu": defining("b"), "ops/c.cu": defining("c"), "ops/d.cu": defining("d"),
			}),
			":ops e.cu g.h h.h ops/a.cu ops/b.cu ops/c.cu ops/d.cu",
		},
		{"the folder above src", knot("ops/src/"), "ops/src:ops a.cu a.h core.cu core.h"},
		{
			"its main header, among others", knot("p/").With(Files{"p/y.cu": Include("core.h"), "p/z.cu": ""}),
			"p:core a.cu a.h core.cu core.h; p:y y.cu +core; p:z z.cu",
		},
	})
}

func TestHeaderThatPicksABackend(t *testing.T) {
	program := func(macro string) string { return "#define " + macro + "\n" + Include("pick.h") + Main }
	both := Of(Files{
		"pick.h": IfDefined("NV", Include("nv.h")) + IfDefined("AMD", Include("amd.h")) + IfDefined("CPU", Include("cpu.h")),
		"nv.h":   "", "nv.cu": "", "amd.h": "", "amd.hip": "", "cpu.h": "", "cpu.cc": "", "p.cc": program("NV"), "q.cc": program("AMD"),
	})
	const libraries = ":amd amd.h amd.hip; :cpu cpu.cc cpu.h; :nv nv.cu nv.h; "
	old := []string{"hip_library amd amd.h amd.hip", "cc_library cpu cpu.cc cpu.h", "cuda_library nv nv.cu nv.h", "cc_binary p p.cc :pick", "cc_binary q q.cc :pick"}
	Check(t, Edit, rules, []Case{
		{"each program gets its own", both, libraries + ":p p.cc +nv +pick; :pick pick.h; :q q.cc +amd +pick"},
		{"all agree", both.With(Files{"q.cc": program("NV")}), libraries + ":p p.cc +pick; :pick pick.h +cpu +nv; :q q.cc +pick"},
		{"rules that have both stay", both.Build(append(old, "cc_library pick pick.h :nv :amd")...), libraries + ":p p.cc; :pick pick.h; :q q.cc"},
		{
			"headers that cost nothing", Of(Files{"pick.h": IfDefined("NV", Include("nv.h")), "nv.h": "", "p.cu": program("NV"), "q.cu": program("AMD")}),
			":nv nv.h; :p p.cu +pick; :pick pick.h +nv; :q q.cu +pick",
		},
		{"one vendor's code needs the other's", Of(Files{"p.hip": Include("k.h") + Main, "k.h": "", "k.cu": Kernel}), ":k k.cu k.h; :p p.hip +k; !Language"},
	})
}

func TestSourcesForAnotherBuild(t *testing.T) {
	beside := func(code string) Input { return Of(Files{"a.cc": "", "x.cc": code}) }
	const without, with = ":ws a.cc; !LeftOut", ":ws a.cc x.cc"
	Check(t, Edit, rules, []Case{
		{"another processor's header", beside(Include("<arm_neon.h>")), without},
		{"through a header", beside(Include("x.h")).With(Files{"x.h": Include("<altivec.h>")}), ":ws a.cc x.h; !LeftOut"},
		{"as a fallback", beside("#ifdef __AVX2__\n#else\n" + Include("<arm_neon.h>") + "#endif\n"), with},
		{"a bare #error", beside("#error dead\n"), without},
		{"an #error for this processor", beside("#ifndef __aarch64__\n#error\n#endif\n"), without},
		{"in a header", beside(Include("x.h")).With(Files{"x.h": "#if !__riscv\n#error\n#endif\n"}), ":ws a.cc x.h; !LeftOut"},
		{"for want of an option", beside("#ifndef WITH_X\n#error\n#endif\n"), without},
		{"that a header out of sight may set", beside(Include("<z/config.h>") + "#ifndef WITH_X\n#error\n#endif\n"), with},
		{"on a value of the system's", beside(Include("<climits>") + "#if CHAR_BIT != 8\n#error\n#endif\n"), with},
	})
}

func TestBackends(t *testing.T) {
	const (
		calls, defines = "int f(); int main() { return f(); }\n", "int f() { return 1; }\n"
		either         = "#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif\n"
	)
	under := func(dir string, files Files) Input {
		return Of(files).Set(dir, func(d *tree.Folder) {
			d.Settings.Backends, _ = backend.Parse([]string{"cuda", "hip", "openmp", "cpu"})
			d.Settings.BackendDefines[backend.CUDA] = []scan.Define{{Name: "NV", Value: "1"}}
		})
	}
	// Each target is spelt with its languages, and each dependency with the back ends that have it, if not all.
	Check(t, Edit, func(r *Run) (all []string) {
		for _, t := range r.Groups.Targets {
			words := map[string]bool{}
			for _, dep := range r.Links[t].Add {
				only := slices.DeleteFunc(t.Backends.List(), func(b backend.Backend) bool {
					return !slices.Contains(dep.Platforms, b.Condition(t.Backends.List(), "rules_offload"))
				})
				words["+"+dep.Label.Name+strings.TrimSuffix(fmt.Sprint(only), "[]")] = true
			}
			all = append(all, fmt.Sprint(t.Name, t.Languages, Flags(words)))
		}
		slices.Sort(all)
		return append(all, Causes(r.Warnings)...)
	}, []Case{
		{"a kernel, whatever the suffix", under("", Files{"a.cc": Kernel, "b.hip": Kernel + Main}), "a[cuda hip]; b[cuda hip]"},
		{"a kernel under a back end's macro", under("", Files{"a.cc": IfDefined("NV", Kernel)}), "a[cuda hip openmp cc]"},
		{"a target region", under("", Files{"a.cc": "void f() {\n#pragma omp target\n{}\n}\n"}), "a[openmp cc]"},
		{"plain code", under("", Files{"a.cc": defines}), "ws[cc]"},
		{"host code that lets the compiler choose", under("", Files{"a.cc": either}), "a[cuda hip]"},
		{"one vendor's header", under("", Files{"a.cu": Include("<cublas_v2.h>")}), "a[cuda] +cublas"},
		{"one vendor's call", under("", Files{"a.cu": "void f() { cudaFree(0); }"}), "a[cuda]"},
		{"an #error for the others", under("", Files{"a.cu": "#ifndef NV\n#error\n#endif\n"}), "a[cuda]"},
		{"a vendor's library", under("", Files{"a.cu": Kernel + IfDefined("NV", Include("<cufft.h>"))}), "a[cuda hip] +cufft[cuda]"},
		{
			"a version for each", under("", Files{"a.cu": defines, "b.hip": defines, "c.cc": defines, "p.cc": calls}),
			"a[cuda]; b[hip]; c[cc]; p[cc] +a[cuda] +b[hip] +c[openmp cpu]",
		},
		{"a version for GPUs and one for the CPU", under("", Files{"a.cu": defines, "c.cc": defines, "p.cc": calls}), "a[cuda hip]; c[cc]; p[cc] +a[cuda hip] +c[openmp cpu]"},
		{"one version alone", under("", Files{"a.cu": Include("<cuda_runtime.h>") + defines, "p.cu": Kernel + calls}), "a[cuda]; p[cuda hip] +a"},
		{
			"a header picks", under("", Files{"p.cc": Include("pick.h") + Main, "pick.h": IfDefined("NV", Include("a.h")), "a.h": "", "a.cu": Include("<cuda_runtime.h>")}),
			"a[cuda]; p[cc] +a[cuda] +pick; pick[cc]",
		},
		{
			"device code outside the folder", under("p", Files{"p/p.cu": "__device__ int f(); __global__ void k() { f(); }" + Main, "f/f.cc": "__device__ " + defines}),
			"f_cuda[cuda]; f_hip[hip]; p[cuda hip] +f_cuda[cuda] +f_hip[hip]",
		},
		{"a rule with options stays", under("", Files{"a.cu": Kernel}).Build("cuda_library a a.cu copts=['-O3']"), "a[cuda]"},
		{"and one with its own conditions", under("", Files{"a.cu": ""}).Build("offload_library a a.cu language=select({':x':'hip',':y':'cc'})"), "a[hip cc]"},
	})
}
