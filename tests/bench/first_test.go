package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// BenchmarkFirstProgram splits a new user's wait, from empty caches to a one-file CUDA program, by cause.
func BenchmarkFirstProgram(b *testing.B) {
	named := workspace(b, "first")
	named.Copy("pi", filepath.Join(bazeltest.Checkout(), "examples/pi"))
	empty, err := os.MkdirTemp(filepath.Dir(named.Dir), "empty")
	expect.NoError(b, err)
	b.Cleanup(func() {
		bazeltest.Tool(b, "chmod", "-R", "u+w", empty)
		os.RemoveAll(empty)
	})
	w := bazeltest.At(b, named.Dir)
	for _, name := range []string{"RULES_OFFLOAD_CACHE", "CONDA_PKGS_DIRS", "GOCACHE", "GOMODCACHE"} {
		w.Env = append(w.Env, name+"="+filepath.Join(empty, name))
	}
	step := func(cause string, args ...string) {
		fmt.Printf("%-60s %6.1f s\n", cause, seconds(func() { w.Must(args...) }))
	}
	step("bazelw installs Bazel and its modules", "version")
	step("Bazel fetches CUDA, and analyses", "build", "--nobuild", "//pi")
	step("the program builds, with a prebuilt link wrapper", "build", "//pi")

	fromSource := bazeltest.Flag("linkwrapper=@rules_offload//tools/linkwrapper")
	step("without one: Bazel sets up Go and its modules", "build", "--nobuild", fromSource, "//pi")
	var spawns []bazeltest.Spawn
	fmt.Printf("%-60s %6.1f s\n", "without one: rules_go builds the link wrapper", seconds(func() { spawns = w.Spawns(fromSource, "//pi") }))
	for _, spawn := range spawns {
		if took, err := time.ParseDuration(spawn.Metrics.TotalTime); err == nil && (spawn.Mnemonic == "GoStdlib" || strings.HasPrefix(spawn.Mnemonic, "GoToolchain")) {
			fmt.Printf("%-60s %6.1f s\n", "  of which "+spawn.Mnemonic, took.Seconds())
		}
	}
}
