// Package arm builds for aarch64, and runs the programs under qemu.
package arm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/recorder"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

const forArm = "--platforms=@rules_offload//rules/platforms:linux_aarch64"

func withApp(w *bazeltest.Workspace) *bazeltest.Workspace {
	w.With("app", "more")
	w.Write("app/recorder.c", recorder.Source)
	w.Write("app/recorder.bzl", fmt.Sprintf("RECORDER_OPTION = %q\n", recorder.LinkOption()))
	return w
}

// run returns what a program prints, having started it in dir.
func run(t *testing.T, dir, program string, env ...string) string {
	t.Helper()
	command := testtools.OnAArch64(t, program)
	command.Dir, command.Env = dir, append(env, "OMP_TARGET_OFFLOAD=MANDATORY")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

// checkApp builds a program in each language, whose sources assert the types of aarch64, and runs them.
func checkApp(t *testing.T, w *bazeltest.Workspace, sum int, options ...string) {
	t.Helper()
	w.Must(slices.Concat([]string{"test", forArm, "//app:all"}, options)...)
	dir := t.TempDir()
	expect.Contains(t, run(t, dir, w.Bin("app/cuda")), "runtime 12040")
	expect.Contains(t, run(t, dir, w.Bin("app/openmp")), fmt.Sprintf("sum %d, on the host 0", sum))
	expect.Contains(t, run(t, dir, w.Bin("app/hip")), "runtime 604")

	for _, language := range []string{"cuda", "hip"} {
		program := w.Bin("app/" + language + "_recorded")
		run(t, dir, program)
		var kernels []string
		for _, module := range recorder.Read(t, program, dir) {
			held := recorder.Images(t, testtools.CUDA(t), module.Container)[0].Names(t)
			for _, entry := range module.Entries {
				if entry.Kind == "kernel" && slices.Contains(held, entry.Name) {
					kernels = append(kernels, entry.Name)
				}
			}
		}
		if slices.Sort(kernels); strings.Join(kernels, " ") != "_Z3SumPK6SamplePS_Pi _Z5WidenPKcPi" {
			t.Errorf("%s registers and holds %q", language, kernels)
		}
	}
}

func TestPinnedToolchain(t *testing.T) {
	checkApp(t, withApp(bazeltest.Shared(t)), 321)
}
