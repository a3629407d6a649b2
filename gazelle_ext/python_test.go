package offload

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

func TestPythonModulesAndOperators(t *testing.T) {
	const (
		pybind   = "PYBIND11_MODULE(_ext, m) { m.def(\"f\", [] {}); }\n"
		kernel   = "__global__ void k() {}\n"
		operator = kernel + "TORCH_LIBRARY_IMPL(ns, CUDA, m) { m.impl(\"f\", 0); }\n"
		public   = `visibility = ["//visibility:public"]`
		loads    = `load("@rules_offload//rules:defs.bzl", "cuda_library", "offload_python_extension")` + "\n"
		module   = `offload_python_extension(name = "_ext", srcs = ["m.cc"]`
	)
	for _, c := range []struct {
		name  string
		files files
		// says is a part of the output, or "" for none. has and lacks hold parts of the BUILD file of p.
		says       string
		has, lacks []string
	}{
		{name: "pybind11", files: files{"p/m.cc": pybind}, has: []string{module + ", " + public + ")"}},
		{name: "nanobind", files: files{"p/m.cu": kernel + "NB_MODULE(fast, m) {}"}, has: []string{`offload_python_extension(name = "fast", srcs = ["m.cu"], language = "cuda"`}},
		{name: "the C API", files: files{"p/m.hip": kernel + "PyMODINIT_FUNC\nPyInit_raw(void) { return 0; }"}, has: []string{`(name = "raw", srcs = ["m.hip"], language = "hip"`}},
		{name: "named by a macro", files: files{"p/m.cc": "#define NAME _ext\nPYBIND11_MODULE(NAME, m, py::mod_gil_not_used()) {}"}, has: []string{module}},
		{name: "named by the build", files: files{"p/my-ops.cc": "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}"}, has: []string{`offload_python_extension(name = "my_ops"`}},
		{name: "named by an odd file", files: files{"p/3d.v2.cc": "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}"}, has: []string{`offload_python_extension(name = "_3d_v2"`}},
		{
			name:  "pybind11 in the tree",
			files: files{"p/m.cc": "#include \"v/py.h\"\n" + pybind, "v/py.h": "#define PYBIND11_MODULE(n, m) extern \"C\" void* PyInit_##n() { return 0; } static void init_##n(int m)\n"},
			has:   []string{module, `"//v"`},
		},
		{name: "its name is taken", files: files{"p/m.cc": pybind, "p/BUILD.bazel": `filegroup(name = "_ext")`}, has: []string{`(name = "_ext_bin"`, `module_name = "_ext"`}},
		{
			name: "it links what it calls",
			files: files{
				"p/m.cc": "void run();\nPYBIND11_MODULE(_ext, m) { m.def(\"run\", &run); }",
				"p/a.cu": "__device__ int f();\n__global__ void k() { f(); }\nvoid run() {}", "p/b.cu": "__device__ int f() { return 1; }",
			},
			has: []string{module + ", " + public + `, deps = [":a"])`, `srcs = ["b.cu"], rdc = True`},
		},
		{
			name:  "it follows back ends",
			files: files{"p/BUILD.bazel": "# gazelle:offload_backends cuda hip\n", "p/m.cu": kernel + pybind},
			has:   []string{`offload_python_extension(name = "_ext", srcs = ["m.cu"], language = select(`},
		},
		{
			name:  "its source is renamed",
			files: files{"p/m.cc": pybind, "p/BUILD.bazel": loads + `offload_python_extension(name = "_ext", srcs = ["old.cc"], wheel_package = "p")`},
			has:   []string{module + `, wheel_package = "p")`},
		},
		{name: "not in a comment or a dead branch", files: files{"p/m.cc": "// " + pybind + "#if 0\n" + pybind + "#endif\n"}, lacks: []string{"python"}},
		{name: "not in a program", files: files{"p/m.cc": "void* PyInit_x() { return 0; }\nint main() {}"}, has: []string{"cc_binary("}, lacks: []string{"python"}},
		{
			name:  "not if a program embeds it",
			files: files{"p/m.cc": "void* PyInit_x() { return 0; }", "p/main.cc": "void* PyInit_x();\nint main() { PyImport_AppendInittab(\"x\", PyInit_x); }"},
			has:   []string{"cc_library("}, lacks: []string{"python"},
		},
		{
			name:  "not if a rule has it",
			files: files{"p/m.cc": pybind, "p/BUILD.bazel": `cc_binary(name = "_ext.so", srcs = ["m.cc"], linkshared = True)`},
			lacks: []string{"python"},
		},

		{name: "operators join the module", files: files{"p/m.cc": pybind, "p/op.cu": operator}, has: []string{`deps = [":op"]`, "alwayslink = True"}},
		{name: "from a folder below", files: files{"p/m.cc": pybind, "p/cuda/op.cu": operator, "m.cc": pybind}, has: []string{`deps = ["//p/cuda:op"]`}},
		{name: "with no module", files: files{"p/op.cc": "TORCH_LIBRARY(ns, m) {}"}, says: "registers PyTorch operators, and nothing links it", has: []string{"alwayslink = True"}},
		{
			name:  "with two modules",
			files: files{"p/m.cc": pybind, "p/n.cc": "NB_MODULE(n, m) {}", "p/op.cu": kernel + "namespace a { TORCH_LIBRARY_FRAGMENT(ns, m) {} }"},
			says:  "nothing links it", has: []string{"alwayslink = True"}, lacks: []string{"deps"},
		},
		{name: "in a rule of their own", files: files{"p/op.cu": operator, "p/BUILD.bazel": loads + `cuda_library(name = "op", srcs = ["op.cu"])`}, has: []string{"alwayslink = True"}},
		{
			name:  "not against the user's word",
			files: files{"p/op.cu": operator, "p/BUILD.bazel": loads + `cuda_library(name = "op", srcs = ["op.cu"], alwayslink = False)`},
			has:   []string{"alwayslink = False"},
		},
		{
			name:  "not in a rule with other sources",
			files: files{"p/op.cu": operator, "p/b.cu": "void b() {}", "p/BUILD.bazel": loads + `cuda_library(name = "op", srcs = ["b.cu", "op.cu"])`},
			lacks: []string{"alwayslink"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := newTree(t, c.files)
			if output := tr.update(); !strings.Contains(output, c.says) || c.says == "" && output != "" {
				t.Errorf("it should say %q, and says:\n%s", c.says, output)
			}
			first := tr.rules("p")
			expect.Contains(t, first, c.has...)
			expect.Lacks(t, first, c.lacks...)
			if output := tr.update(); output != "" || tr.rules("p") != first {
				t.Errorf("a second run says %q, and writes:\n%s", output, tr.rules("p"))
			}
		})
	}
}
