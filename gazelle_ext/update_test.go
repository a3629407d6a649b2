package offload

import (
	"testing"

	"rules_offload/internal/expect"
)

// callsAcross is a program over two libraries, of which one calls the other on the host.
var callsAcross = files{
	"low/low.cuh":  "__host__ __device__ int low();",
	"low/low.cu":   "#include \"low.cuh\"\n__host__ __device__ int low() { return 0; }",
	"high/high.h":  "int high();",
	"high/high.cu": "#include \"high.h\"\n#include \"low/low.cuh\"\nint high() { return low(); }",
	"app/app.cc":   "#include \"high/high.h\"\nint main() { return high(); }",
}

var onDevice = files{"high/high.cu": callsAcross["high/high.cu"] + "\n__global__ void kernel() { low(); }"}

func TestRDCComesAndGoesWithTheCall(t *testing.T) {
	tr := newTree(t, callsAcross).write(files{"app/BUILD.bazel": `cc_binary(name = "mine", srcs = ["app.cc"], linkopts = ["-lm"])`})
	tr.update()
	expect.Lacks(t, tr.rules("low")+tr.rules("high")+tr.rules("app"), "rdc", "offload_binary")

	// The callee's folder learns of the call without the caller's BUILD file.
	tr.write(onDevice).update("low")
	expect.Contains(t, tr.rules("low"), "rdc = True")
	expect.Lacks(t, tr.rules("high"), "rdc")
	tr.update()
	expect.Contains(t, tr.rules("high"), "rdc = True")
	expect.Contains(t, tr.rules("app"), `offload_binary(name = "mine", srcs = ["app.cc"], linkopts = ["-lm"], deps = ["//high"])`)

	tr.write(callsAcross).update()
	expect.Lacks(t, tr.rules("low")+tr.rules("high"), "rdc")
	expect.Contains(t, tr.rules("app"), "offload_binary(")
}

func TestRDCDirective(t *testing.T) {
	tr := newTree(t, callsAcross).write(files{"low/BUILD.bazel": "# gazelle:offload_rdc on"})
	tr.update()
	expect.Contains(t, tr.rules("low")+tr.rules("app"), "rdc = True", "offload_binary(")
	expect.Lacks(t, tr.rules("high"), "rdc")

	tr = newTree(t, callsAcross).write(onDevice).write(files{"BUILD.bazel": "# gazelle:offload_rdc off"})
	tr.update()
	expect.Lacks(t, tr.rules("low")+tr.rules("high")+tr.rules("app"), "rdc", "offload_binary(")
}

func TestRootPackageIsUpdated(t *testing.T) {
	tr := newTree(t, files{"a.cu": "", "b.cu": ""})
	tr.update()
	tr.write(files{"a.cu": "#include <nvrtc.h>"}).remove("b.cu").update()
	expect.Contains(t, tr.rules(""), "libs:nvrtc")
	expect.Lacks(t, tr.rules(""), "b.cu")
}

func TestDiffModeFailsOnStaleFilesAndWritesNothing(t *testing.T) {
	tr := newTree(t, callsAcross)
	tr.update()
	before := tr.buildFiles()
	diff, status := tr.write(onDevice).run("-mode=diff")
	if status != 1 {
		t.Errorf("exit status %d", status)
	}
	expect.Contains(t, diff, "+    rdc = True,")
	compare(t, before, tr.buildFiles())
}

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct {
		// first is generated, and then next is written and gone removed.
		first, next files
		gone        []string
		has, lacks  []string
	}{
		"sources go": {
			first: files{"p/a.cu": "", "p/a.h": "", "p/b.cc": "", "p/main.cu": "#include \"a.h\"\nint main() {}"},
			next:  files{"p/main.cu": "int main() {}"}, gone: []string{"p/a.cu", "p/a.h", "p/b.cc"},
			has: []string{`cuda_binary(name = "p", srcs = ["main.cu"])`}, lacks: []string{"_library"},
		},
		"a file is excluded": {
			first: files{"p/a.cu": "", "p/b.cu": ""}, next: files{"BUILD.bazel": "# gazelle:exclude p/a.cu"},
			has: []string{"a.cu", "b.cu"},
		},
		"a source is renamed": {
			first: files{"p/a.cu": ""}, next: files{"p/a.hip": ""}, gone: []string{"p/a.cu"},
			has: []string{`hip_library(name = "a", srcs = ["a.hip"]`}, lacks: []string{"cuda_library"},
		},
		"the source of a rule with options is renamed": {
			first: files{"p/a.cu": "", "p/BUILD.bazel": `cuda_library(name = "x", srcs = ["a.cu"], copts = ["-DN"])`}, next: files{"p/b.cu": ""}, gone: []string{"p/a.cu"},
			has: []string{`cuda_library(name = "x", srcs = ["b.cu"], copts = ["-DN"])`},
		},
		"a program's main is renamed": {
			first: files{"p/a.cu": "int main() {}", "p/h.cu": "", "p/BUILD.bazel": `cuda_binary(name = "x", srcs = ["a.cu", "h.cu"])`},
			next:  files{"p/b.cu": "int main() {}"}, gone: []string{"p/a.cu"},
			has: []string{`cuda_binary(name = "x", srcs = ["b.cu", "h.cu"])`},
		},
		"a dependency is no longer used": {
			first: files{"p/a.cu": "#include \"q/q.h\"\nint main() { q(); }", "q/q.h": "int q();", "q/q.cu": "#include \"q.h\"\nint q() { return 0; }"},
			next:  files{"p/a.cu": "int main() {}"}, has: []string{`cuda_binary(name = "a", srcs = ["a.cu"])`},
		},
		"an inline device variable needs rdc": {first: files{"p/a.cu": "inline __device__ int count;"}, has: []string{"rdc = True"}},
		"a new test takes its sibling's main": {
			first: files{
				"t/main.cc": "int main() {}", "t/BUILD.bazel": `cc_library(name = "runner", srcs = ["main.cc"], ` + public + ")",
				"p/a_test.cc": "", "p/b_test.cc": "", "p/BUILD.bazel": `cc_test(name = "a_test", srcs = ["a_test.cc"], deps = ["//t:runner"])`,
			},
			has: []string{`cc_test(name = "b_test", srcs = ["b_test.cc"], deps = ["//t:runner"])`},
		},
		"a template's specializations in a header link nothing": {
			first: files{
				"p/t.cuh": "template <int> __device__ int load();\ntemplate <> __device__ __forceinline__ int load<1>() { return 1; }",
				"p/a.cu":  "#include \"t.cuh\"\n__global__ void a() { load<1>(); }", "p/b.cu": "#include \"t.cuh\"\n__global__ void b() { load<1>(); }",
			},
			has: []string{`name = "a"`, `name = "b"`}, lacks: []string{"rdc"},
		},
		"a plain source gains a kernel": {
			first: files{"p/a.cc": "", "p/b.cc": ""}, next: files{"p/a.cc": "__global__ void k() {}"},
			has: []string{`cc_library(name = "p", srcs = ["b.cc"]`, `cuda_library(name = "a", srcs = ["a.cc"]`},
		},
		"a directive changes the language": {
			first: files{"p/a.cu": "int main() {}"}, next: files{"BUILD.bazel": "# gazelle:offload_language *.cu hip"},
			has: []string{`hip_binary(name = "a"`}, lacks: []string{"cuda_binary"},
		},
		"a directive makes a source data": {
			first: files{"p/a.cu": "", "p/m.cu": "int main() {}"}, next: files{"BUILD.bazel": "# gazelle:offload_language a.cu data"},
			has: []string{`data = ["a.cu"]`}, lacks: []string{"cuda_library"},
		},
		"a directive makes a source an image": {
			first: files{"p/a.cu": "", "p/m.cu": "int main() {}"}, next: files{"BUILD.bazel": "# gazelle:offload_language a.cu image"},
			has: []string{`device_image(name = "a"`, `data = [":a"]`}, lacks: []string{"cuda_library"},
		},
		"an image's source goes": {
			first: files{"p/a.cu": "", "p/b.cu": "", "p/m.cc": `int main() { "a.fatbin", "b.cu"; }`}, gone: []string{"p/a.cu", "p/b.cu"},
			has: []string{`cc_binary(name = "m", srcs = ["m.cc"])`}, lacks: []string{"device_image"},
		},
		"a source comes to be included": {
			first: files{"p/a.cu": "", "p/m.cu": "int main() {}"}, next: files{"p/m.cu": "#include \"a.cu\"\nint main() {}"},
			has: []string{`textual_hdrs = ["a.cu"]`, `deps = [":a"]`}, lacks: []string{`srcs = ["a.cu"]`},
		},
		"a program's header is shared": {
			first: files{"p/m.h": "", "p/m.cu": "#include \"m.h\"\nint main() {}"}, next: files{"p/b.cu": `#include "m.h"`},
			has: []string{`cuda_binary(name = "m", srcs = ["m.cu"], deps = [":m_lib"])`, `name = "m_lib", hdrs = ["m.h"]`},
		},
		"two libraries come to include each other": {
			first: files{"p/a.cu": "#include \"b.h\"", "p/a.h": "", "p/b.cu": "", "p/b.h": ""}, next: files{"p/b.cu": `#include "a.h"`},
			has: []string{`name = "a", srcs = ["a.cu", "b.cu"], hdrs = ["a.h", "b.h"], visibility = ["//visibility:public"])`}, lacks: []string{`"b"`},
		},
		"a define changes": {
			first: files{"p/a.cu": "", "BUILD.bazel": "# gazelle:offload_define N=2"}, next: files{"BUILD.bazel": "# gazelle:offload_define N=3"},
			has: []string{`defines = ["N=3"]`},
		},
		"a plain rule was renamed": {
			first: files{"p/a.cc": "int main() {}", "p/b.cc": "int main() {}", "p/BUILD.bazel": `cc_binary(name = "x", srcs = ["a.cc"])`},
			has:   []string{`name = "x"`, `name = "b"`}, lacks: []string{`name = "a"`},
		},
		"a plain rule has a glob and a select": {
			first: files{"p/a.cc": `#include "q/q.h"`, "q/q.h": "", "p/BUILD.bazel": `cc_library(name = "x", srcs = glob(["*.cc"]), deps = select({":c": [":d"]}))`},
			has:   []string{`srcs = glob(["*.cc"])`, `["//q"]`, `select({":c": [":d"]})`}, lacks: []string{`"a.cc"`},
		},
		"a rule's own defines are scanned with": {
			first: files{"p/a.cu": "#if FFT\n#include <cufft.h>\n#endif", "p/BUILD.bazel": `cuda_library(name = "x", srcs = ["a.cu"], local_defines = ["FFT"])`},
			has:   []string{"libs:cufft"},
		},
		"one source is built in two languages": {
			first: files{"p/a.cu": "", "p/BUILD.bazel": "cuda_library(name = \"x\", srcs = [\"a.cu\"])\nhip_library(name = \"y\", srcs = [\"a.cu\"])"},
			has:   []string{`cuda_library(name = "x", srcs = ["a.cu"])`, `hip_library(name = "y", srcs = ["a.cu"])`},
		},
		"a prebuilt archive needs a device link": {
			first: files{"p/m.cc": "int main() {}", "p/BUILD.bazel": "device_import(name = \"x\")\ncc_binary(name = \"m\", srcs = [\"m.cc\"], deps = [\":x\"])"},
			has:   []string{`offload_binary(name = "m", srcs = ["m.cc"], deps = [":x"])`},
		},
		"the user's device link is enough": {
			first: files{"p/m.cc": "int main() {}", "p/BUILD.bazel": "device_import(name = \"x\")\ndevice_link(name = \"l\", deps = [\":x\"])\n" +
				"cc_binary(name = \"m\", srcs = [\"m.cc\"], deps = [\":l\"])"},
			has: []string{`cc_binary(name = "m", srcs = ["m.cc"], deps = [":l"])`},
		},
		"a filegroup of everything owns nothing": {
			first: files{"p/sub/a.cu": "", "p/BUILD.bazel": `filegroup(name = "all_files", srcs = glob(["**"]))`}, has: []string{`srcs = ["sub/a.cu"]`},
		},
		"a linter owns nothing": {
			first: files{"p/a.cu": "", "p/BUILD.bazel": `clang_format_test(name = "f", srcs = glob(["*.cu"]))`}, has: []string{`srcs = ["a.cu"]`},
		},
		"a genrule's input is not compiled": {
			first: files{"p/a.cu": "", "p/BUILD.bazel": `genrule(name = "g", srcs = ["a.cu"], outs = ["a.hip"])`}, lacks: []string{"cuda_library"},
		},
		"an ignored package stays as it is": {
			first: files{"p/a.cu": "", "p/BUILD.bazel": "# gazelle:ignore"}, lacks: []string{"a.cu"},
		},
		"update_only makes no BUILD file": {
			first: files{"p/sub/a.cu": "", "p/sub/b.cc": "", "p/BUILD.bazel": "# gazelle:generation_mode update_only"},
			has:   []string{`srcs = ["sub/a.cu"]`, `srcs = ["sub/b.cc"]`},
		},
		"an alias keeps its kind": {
			first: files{"p/a.cu": "#include <nvrtc.h>", "p/BUILD.bazel": "# gazelle:alias_kind mine cuda_library\nmine(name = \"x\", srcs = [\"a.cu\"])"},
			has:   []string{`mine(name = "x", srcs = ["a.cu"], deps = ["@rules_offload//rules/libs:nvrtc"])`},
		},
		"tests share a main": {
			first: files{
				"p/a_test.cu": "#include <gtest/gtest.h>\nTEST(A, B) {}", "p/runner.cc": "#include <gtest/gtest.h>\nint main() {}",
				"BUILD.bazel": "# gazelle:resolve cc gtest/gtest.h @gt//:gtest",
			},
			has: []string{`cc_library(name = "runner"`, `deps = [":runner", "@gt//:gtest"])`}, lacks: []string{"gtest_main"},
		},
		"plain tests each have a main": {
			first: files{"p/a_test.cc": "int main() {}", "p/b_test.cc": "int main() {}"},
			has:   []string{`cc_test(name = "a_test", srcs = ["a_test.cc"])`, `cc_test(name = "b_test", srcs = ["b_test.cc"])`},
		},
		"a plain folder is split to end a cycle": {
			first: files{"p/types.h": "", "p/user.cc": `#include "g/k.h"`, "g/k.h": "", "g/k.cu": `#include "p/types.h"`},
			has:   []string{`name = "types"`, `name = "user"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTree(t, c.first)
			tr.update()
			tr.write(c.next).remove(c.gone...).update()
			expect.Contains(t, tr.rules("p"), c.has...)
			expect.Lacks(t, tr.rules("p"), c.lacks...)
		})
	}
}

var plainTree = files{
	"MODULE.bazel":         defaultModule + `bazel_dep(name = "googletest", version = "1.15.2")` + "\n" + `bazel_dep(name = "protobuf", version = "29.0")`,
	"index.json":           `{"far/far.h": "@far//:far"}`,
	"BUILD.bazel":          "# gazelle:cc_indexfile index.json",
	"base/base.h":          "#include <string>\n#include <far/far.h>",
	"base/base.cc":         `#include "base.h"`,
	"base/base_test.cc":    "#include \"base.h\"\n#include <gtest/gtest.h>",
	"units/BUILD.bazel":    "# gazelle:cc_group unit\n# gazelle:cc_strip_include_prefix /units\n# gazelle:cc_include_prefix u",
	"units/a.h":            "",
	"units/a.cc":           `#include "base/base.h"`,
	"units/b.h":            `#include "u/a.h"`,
	"nested/BUILD.bazel":   "# gazelle:cc_group subdirectory",
	"nested/include/n.h":   "",
	"nested/src/n.cc":      `#include "nested/include/n.h"`,
	"ports/BUILD.bazel":    "# gazelle:cc_platform windows x86_64 @platforms//os:windows\n# gazelle:cc_platform linux x86_64 @platforms//os:linux",
	"ports/port.cc":        "#ifdef _WIN32\n#include \"base/base.h\"\n#endif\n#include \"u/b.h\"",
	"messages/frame.proto": `syntax = "proto3";`,
	"app/main.cc":          "#include \"messages/frame.pb.h\"\n#include \"nested/include/n.h\"\nint main() {}",
}

func TestAnIndexFileMayListSeveralTargets(t *testing.T) {
	tr := newTree(t, files{
		"BUILD.bazel": "# gazelle:cc_indexfile index.json",
		"index.json": `{"old.h": "@old//:a", "one.h": ["@one//:a"], "two.h": ["@two//:a", "@two//:b"],
			"rivals.h": ["@left//:a", "@right//:a"], "none.h": []}`,
		"p/k.cu": "#include <old.h>\n#include <one.h>\n#include <two.h>\n#include <rivals.h>\n#include <none.h>",
	})
	expect.Contains(t, tr.update(), "rivals.h", "none.h")
	expect.Contains(t, tr.rules("p"), `deps = ["@old//:a", "@one//:a", "@two//:a"]`)
}
