package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// changes spells each rule that changes: its new kind, "attr=value", "attr+added", "attr-dropped" and "absorbs:rule".
func changes(r *Run) (all []string) {
	for _, p := range r.Packages {
		for _, name := range p.Delete {
			all = append(all, "delete "+name)
		}
		for _, rule := range p.Rules {
			words := map[string]bool{"absorbs:" + strings.Join(rule.Absorb, ","): rule.Absorb != nil}
			for attr, value := range rule.Set {
				words[strings.Replace(fmt.Sprint(attr, "=", value), "visibility=[//visibility:public]", "public", 1)] = true
			}
			for sign, lists := range map[string]map[string][]string{"+": rule.Add, "-": rule.Drop} {
				for attr, values := range lists {
					words[attr+sign+strings.Join(slices.Sorted(slices.Values(values)), ",")] = true
				}
			}
			for attr, deps := range rule.Depend {
				for _, dep := range deps {
					words[attr+"+:"+dep.Label.Name] = true
				}
			}
			if text := Flags(words); text != "" || rule.Kind != "" {
				all = append(all, strings.TrimSpace(rule.Kind+" "+rule.Target.Name)+text)
			}
		}
	}
	slices.Sort(all)
	return append(all, Causes(r.Warnings)...)
}

func TestNewRules(t *testing.T) {
	header := Of(Files{"p/a.cuh": ""})
	Check(t, Edit, changes, []Case{
		{"library", Of(Files{"a.cu": Include("a.inl"), "a.h": "", "a.inl": ""}), "cuda_library a hdrs+a.h public srcs+a.cu textual_hdrs+a.inl"},
		{"program", Of(Files{"a.hip": Include("a.h") + Main, "a.h": ""}), "hip_binary a srcs+a.h,a.hip"},
		{"default visibility", header.With(Files{"p/BUILD": "package(default_visibility = ['//q:__pkg__'])"}), "cuda_library a hdrs+a.cuh"},
		{"C++ that Bazel's rules refuse", Of(Files{"a.cu": Main}).Treat("a.cu", "cc"), "offload_binary a srcs+a.cu"},
		{"a kind whose name is taken", Of(Files{"a.cu": Main}).Build("load('@other//:defs.bzl', 'cuda_binary')"), "offload_binary a language=cuda srcs+a.cu"},
		{"image", Of(Files{"a.cc": `auto p = "k.ptx";` + Main, "k.cu": Kernel}), "cc_binary a data+:k srcs+a.cc; device_image k arch=compute_80 format=ptx language=cuda out=k.ptx public srcs+k.cu"},
		{"OpenCL", Of(Files{"k.cl": "__kernel void k() {}"}), "opencl_program k public srcs+k.cl"},
		{"prefix", header.Set("p", func(d *tree.Folder) { d.Settings.Renaming.Add = "x" }), "cuda_library a hdrs+a.cuh include_prefix=x public"},
		{"a prefix that Bazel would refuse", header.Set("p", func(d *tree.Folder) { d.Settings.Renaming.Strip = "x" }), "cuda_library a hdrs+a.cuh public"},
	})
}

func TestOptionsThatCodeAsksFor(t *testing.T) {
	const (
		lambda, pragma = "void go() { run([] __device__() {}); }\n", "void f() {\n#pragma omp parallel for\nfor (;;) {}\n}\n"
		bare, threaded = "cuda_library a public srcs+a.cu", "cuda_library a host_copts=[-fopenmp] linkopts=[-fopenmp] public srcs+a.cu"
		plainThreads   = "cc_library b copts=[-fopenmp] linkopts=[-fopenmp] public srcs+b.cc"
	)
	Check(t, Edit, changes, []Case{
		{"lambda", Of(Files{"a.cu": lambda}), "cuda_library a features=[cuda_extended_lambda] public srcs+a.cu"},
		{"lambda in a header", Of(Files{"a.cu": Include("b.h"), "b.h": "inline " + lambda}), "cc_library b hdrs+b.h public; cuda_library a deps+:b features=[cuda_extended_lambda] public srcs+a.cu"},
		{"marked lambda in a kernel", Of(Files{"a.cu": "__global__ " + lambda}), "cuda_library a features=[cuda_extended_lambda] public srcs+a.cu"},
		{"unmarked lambda", Of(Files{"a.cu": "__global__ void k() { run([] {}); }"}), bare},
		{"lambda in HIP", Of(Files{"a.hip": lambda}), "hip_library a public srcs+a.hip"},
		{"lambda in a rule that exists", Of(Files{"a.cu": lambda}).Build("cuda_library a a.cu"), ""},
		{"pragma", Of(Files{"a.cu": pragma}), threaded},
		{"_Pragma", Of(Files{"a.cu": "#define EACH _Pragma(\"omp parallel\")\nvoid f() { EACH {} }"}), threaded},
		{"pragma for when OpenMP is on", Of(Files{"a.cu": IfDefined("_OPENMP", pragma)}), threaded},
		{"pragma that needs no threads", Of(Files{"a.cu": "void f() {\n#pragma omp simd\nfor (;;) {}\n}\n"}), bare},
		{"pragma in HIP", Of(Files{"a.hip": pragma}), "hip_library a host_copts=[-fopenmp] linkopts=[-fopenmp] public srcs+a.hip"},
		{"pragma beside GPU code", Of(Files{"a.cu": "", "b.cc": pragma}), plainThreads + "; " + bare},
		{"pragma below GPU code", Of(Files{"a.cu": "void f(); void g() { f(); }", "b/b.cc": pragma}), plainThreads + "; cuda_library a deps+:b public srcs+a.cu"},
		{"pragma far from it", Of(Files{"b/b.cc": pragma}), "cc_library b public srcs+b.cc"},
	})
}

func TestChangesToRules(t *testing.T) {
	one := Of(Files{"a.cu": ""})
	define := func(value string) func(*tree.Folder) {
		return func(d *tree.Folder) { d.Settings.Defines = []scan.Define{{Name: "X", Value: value}} }
	}
	Check(t, Edit, changes, []Case{
		{"none", one.Build("cuda_library a a.cu"), ""},
		{"files that are gone", one.Build("cuda_library a a.cu old.h :x", "cc_library x x.cc"), "a deps-:x hdrs-old.h; delete x"},
		{"GPU code joins C++", one.With(Files{"a.h": ""}).Build("cc_library a a.h"), "cuda_library a srcs+a.cu"},
		{"a generic kind stays", one.With(Files{"a.h": ""}).Build("offload_library a a.cu language='hip'"), "a hdrs+a.h"},
		{"rdc goes", one.Build("cuda_library a a.cu rdc=True"), "a rdc=<nil>"},
		{"rdc and a device link come", Of(Files{"a.cu": Kernel + "__global__ void k() { kernel<<<1, 1>>>(); }", "p.cc": Main}).Build("cuda_library a a.cu", "cc_binary p p.cc :a"), "a rdc=true; offload_binary p"},
		{"private dependency", Of(Files{"a.cc": Include("b.h"), "b.h": ""}).Build("cc_library a a.cc", "cc_library b b.h"), "a implementation_deps+:b"},
		{"include folder", Of(Files{"a.cu": Include("b.h"), "p/include/b.h": "", "p/BUILD": Rules("cc_library b include/b.h " + Public)}).Build("cuda_library a a.cu"), "a deps+:b; b includes+include"},
		{"the root as an include folder", Of(Files{"a.cu": Include("<p/b.h>"), "p/b.h": ""}).Build("cuda_library a a.cu", "cc_library b p/b.h"), "a deps+:b; b strip_include_prefix=/"},
		{"a define is replaced, and quoted", one.Build("cuda_library a a.cu defines=['X=1','Y']").Set("", define("a $b")), "a defines+X='a $$b' defines-X=1"},
		{"merge", Of(Files{"a.cu": Include("b.h"), "a.h": "", "b.cu": Include("a.h"), "b.h": "", "c.cu": Include("b.h")}).Build("cuda_library a a.cu a.h :b", "cuda_library b b.cu b.h @z", "cuda_library c c.cu :b"), "a absorbs:b deps+:z deps-:b hdrs+b.h srcs+b.cu; c deps+:a deps-:b; !Merged"},
	})
}
