//go:build all

package hermetic

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestExamplesBuildInTheHermeticSandbox(t *testing.T) {
	w, examples := bazeltest.Shared(t), bazeltest.Checkout()+"/examples"
	packages, err := filepath.Glob(examples + "/*/BUILD.bazel")
	expect.NoError(t, err)
	var patterns []string
	for _, file := range packages {
		name := filepath.Base(filepath.Dir(file))
		if strings.HasPrefix(name, "bazel-") { // a link that a build of the examples left
			continue
		}
		if name == "python" { // a module of its own
			continue
		}
		w.Copy(name, filepath.Dir(file))
		patterns = append(patterns, "//"+name+"/...")
	}
	// The examples' own root package, with what the workspace's options name.
	root := expect.File(t, w.Path("BUILD.bazel"))
	defer w.Write("BUILD.bazel", root)
	_, targets, _ := strings.Cut(root, "\n")
	w.Write("BUILD.bazel", expect.File(t, examples+"/BUILD.bazel")+targets)

	wantRunner(t, rebuild(t, w, inSandbox(t), patterns...), "linux-sandbox")
	w.Must(append([]string{"test", pinnedToolchain, noCache, "--test_tag_filters=-gpu"}, patterns...)...)
}
