package toolkits

import (
	"strings"
	"testing"
	"testing/fstest"

	"rules_offload/gazelle_ext/ruletables"
)

func TestChosenVersions(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"MODULE.bazel", "", "default"},
		{"MODULE.bazel", `offload.cuda(version = "13.0"`, "default"},
		{"MODULE.bazel", `gpu.cuda(version = "13.0")`, "13.0"},
		{"MODULE.bazel", "offload.cuda(version = \"13.0\")\noffload.cuda(version = \"12.4\")", "13.0 12.4"},
		{"MODULE.bazel", "offload.cuda()\noffload.cuda(version = \"13.0\")", "default 13.0"},
		{"MODULE.bazel", `offload.cuda(path = "/opt/cuda")`, "default"},
		{"MODULE.bazel", `offload.cuda(version = "thirteen")`, "default"},
		{"MODULE.bazel", "A = \"13.1\"\nB = A\nC = C\noffload.cuda(version = B)\noffload.rocm(version = C)", "13.1"},
		{"MODULE.bazel", `include("//site:cuda.MODULE.bazel")`, "12.6"},
		{"WORKSPACE", `offload_toolkits(cuda = {"version": "13.0"})`, "13.0"},
		{"WORKSPACE", `offload_toolkits(cuda = [{"name": "own", "path": "/c"}, {"version": "12.4"}], rocm = {})`, "default 12.4"},
	} {
		got := Read(fstest.MapFS{c.file: {Data: []byte(c.text)}, "site/cuda.MODULE.bazel": {Data: []byte(`offload.cuda(version = "12.6")`)}}).Versions
		if want := strings.Replace(c.want, "default", ruletables.Pinned["cuda"][0], 1); strings.Join(got.CUDA, " ") != want || got.ROCm != ruletables.Pinned["rocm"][0] {
			t.Errorf("%s with %s: got %v, want %s", c.file, c.text, got, want)
		}
	}
}
