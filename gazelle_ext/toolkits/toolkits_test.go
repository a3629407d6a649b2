package toolkits

import (
	"strings"
	"testing"
	"testing/fstest"

	"rules_offload/gazelle_ext/ruletables"
)

const extension = `offload = use_extension("@rules_offload//rules:extensions.bzl", "offload")` + "\n"

func TestChosenVersions(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"MODULE.bazel", "", "default"},
		{"MODULE.bazel", `offload.cuda(version = "13.0"`, "default"},
		{"MODULE.bazel", `gpu = use_extension("@ro//rules:extensions.bzl", extension_name = "offload", dev_dependency = True); gpu.cuda(version = "13.0")`, "13.0"},
		{"MODULE.bazel", `use_extension("@rules_offload//rules:extensions.bzl", "offload").cuda(**{"version": "%d.0" % 13})`, "13.0"},
		{"MODULE.bazel", `other = use_extension("@other//:extensions.bzl", "other"); other.cuda(version = "13.0")`, "default"},
		{"MODULE.bazel", `[offload.cuda(version = v) for v in ["12.4", "13.0"]]`, "12.4 13.0"},
		{"MODULE.bazel", "bazel_dep(name = 'x')  # caf\xe9\r\nV = {'cuda': '13.0'}\r\noffload.cuda(version = V['cuda'])\r\n", "13.0"},
		{"MODULE.bazel", "offload.cuda(version = '13.0')\n[0 for a in range(1 << 30) for b in range(1 << 30)]", "13.0"},
		{"WORKSPACE", `load("@r//:r.bzl", "PATH", toolkits = "offload_toolkits"); toolkits(cuda = {"version": "13.0"}, rocm = {"path": PATH + "/rocm"})`, "13.0"},
		{"MODULE.bazel", "offload.cuda(version = \"13.0\")\noffload.cuda(version = \"12.4\")", "13.0 12.4"},
		{"MODULE.bazel", "offload.cuda()\noffload.cuda(version = \"13.0\")", "default 13.0"},
		{"MODULE.bazel", `offload.cuda(path = "/opt/cuda")`, "default"},
		{"MODULE.bazel", `offload.cuda(version = "thirteen")`, "default"},
		{"MODULE.bazel", "A = \"13.1\"\nB = A\nC = C\noffload.cuda(version = B)\noffload.rocm(version = C)", "13.1"},
		{"MODULE.bazel", `include("//site:cuda.MODULE.bazel")`, "12.6"},
		{"WORKSPACE", `offload_toolkits(cuda = {"version": "13.0"})`, "13.0"},
		{"WORKSPACE", `offload_toolkits(cuda = [{"name": "own", "path": "/c"}, {"version": "12.4"}], rocm = {})`, "default 12.4"},
	} {
		got := Read(fstest.MapFS{c.file: {Data: []byte(extension + c.text)}, "site/cuda.MODULE.bazel": {Data: []byte(extension + `offload.cuda(version = "12.6")`)}}).Versions
		if want := strings.Replace(c.want, "default", ruletables.Pinned["cuda"][0], 1); strings.Join(got.CUDA, " ") != want || got.ROCm != ruletables.Pinned["rocm"][0] {
			t.Errorf("%s with %s: got %v, want %s", c.file, c.text, got, want)
		}
	}
}
