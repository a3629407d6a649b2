package offload

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

func TestExplainingWritesNothing(t *testing.T) {
	tr := newTree(t, ofRulesCUDA).remove("app/BUILD.bazel", "maths/BUILD.bazel")
	t.Setenv("BUILD_WORKING_DIRECTORY", tr.path("maths"))
	for _, name := range []string{"scale.cu", "maths/scale.cu", tr.path("maths/scale.cu"), ":scale"} {
		output, status := tr.run("-offload_explain=" + name)
		expect.Contains(t, output, "It gets rdc, because kernel code in app/run.cu calls scale, which maths/scale.cu defines.")
		if status != 0 {
			t.Errorf("%s: exit status %d", name, status)
		}
	}
	output, status := tr.run("-offload_explain=nope.cu", "-offload_explain=//app:check")
	expect.Contains(t, output, "-offload_explain=nope.cu: no file or rule", "//app:check is a new cuda_binary")
	if status == 0 {
		t.Error("an unknown name does not fail the run")
	}
	compare(t, files{}, tr.buildFiles())
}

func TestExplainingNeedsEveryBuildFile(t *testing.T) {
	output, status := newTree(t, files{"a/a.cu": "", "b/BUILD.bazel": "cc_library("}).run("-offload_explain=a/a.cu")
	if status == 0 || !strings.Contains(output, "b/BUILD.bazel:") {
		t.Errorf("exit status %d\n%s", status, output)
	}
}

// TestEveryGoldenDependencyHasItsReason fails when the plan adds an edge for a cause that has no words.
func TestEveryGoldenDependencyHasItsReason(t *testing.T) {
	for _, g := range goldens(t, "*") {
		var args []string
		for _, name := range slices.Sorted(maps.Keys(g.inputs)) {
			if !strings.HasPrefix(path.Base(name), ".") {
				args = append(args, "-offload_explain="+name)
			}
		}
		tr := newTree(t, g.inputs)
		for _, state := range []files{nil, g.want} {
			output, _ := tr.write(state).run(args...)
			expect.Contains(t, output, ", because ")
			for _, vague := range []string{"panic", "because .", "uses a symbol of", "code needs it", "merged with another"} {
				if i := strings.Index(output, vague); i >= 0 {
					t.Errorf("%s: %s", g.name, output[max(0, i-300):min(len(output), i+300)])
				}
			}
		}
	}
}
