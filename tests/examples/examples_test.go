// Package examples tests the examples, and the commands that the docs give for them, with the link wrapper that Bazel builds.
package examples

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var (
	dir = filepath.Join(bazeltest.Checkout(), "examples")
)

// The subtests share one server.
func TestExamples(t *testing.T) {
	w := bazeltest.At(t, dir)

	t.Run("demo", func(t *testing.T) {
		_, table, _ := strings.Cut(bazeltest.Tool(t, "make", "--no-print-directory", "-C", bazeltest.Checkout(), "demo"), "\nKERNEL ")
		expect.Contains(t, table, "REGISTERS", "sm_90", "gfx90a", "Integrate", "cub::DeviceReduceKernel<", "heat::Step", "//heat/solver:solver")
		if len(table) > 3500 {
			t.Errorf("the demo's table is not short:\n%s", table)
		}
		expect.Contains(t, bazeltest.Tool(t, "cat", w.Bin("heat/heat.kernels.html"), w.Bin("heat/heat_hip.kernels.html")), "sm_80", "gfx1100")

		cuobjdump := filepath.Join(testtools.CUDA(t), "bin/cuobjdump")
		for program, kernel := range map[string]string{"pi/pi": "Integrate", "statistics/statistics": "DeviceReduceKernel", "heat/heat": "Step"} {
			for _, arch := range []string{"sm_80", "sm_90"} {
				expect.Contains(t, bazeltest.Tool(t, cuobjdump, "-res-usage", "-arch", arch, w.Bin(program)), "arch = "+arch, kernel)
			}
		}
		copied, objdump := filepath.Join(t.TempDir(), "heat"), filepath.Join(testtools.LLVM(t), "bin/llvm-objdump")
		bazeltest.Tool(t, "cp", w.Bin("heat/heat_hip"), copied)
		bazeltest.Tool(t, objdump, "--offloading", copied)
		for _, arch := range []string{"gfx90a", "gfx1100"} {
			expect.Contains(t, bazeltest.Tool(t, objdump, "--syms", "--demangle", copied+".0.hipv4-amdgcn-amd-amdhsa--"+arch), "heat::Step", "heat::conductivities")
		}
	})

	t.Run("packed for a machine with a GPU", func(t *testing.T) {
		away := t.TempDir()
		bazeltest.Tool(t, filepath.Join(dir, "pack_gpu_tests.sh"), away+"/tests.tar.gz")
		bazeltest.Tool(t, "tar", "-C", away, "-xzf", away+"/tests.tar.gz")
		run := exec.Command(away + "/gpu_tests/run.sh")
		run.Env = []string{"PATH=/usr/bin:/bin", "CUDA_VISIBLE_DEVICES=-1", "HIP_VISIBLE_DEVICES=-1"}
		out, err := run.CombinedOutput()
		if exit := new(exec.ExitError); !errors.As(err, &exit) || exit.ExitCode() != 77 {
			t.Errorf("with no GPU: %v, want exit status 77", err)
		}
		expect.Contains(t, string(out), "pi: no GPU was found", "NO GPU  pi/gpu_test", "NO GPU  statistics/gpu_test", "NO GPU  heat/gpu_test", "NO GPU  heat/hip_gpu_test")
	})

	t.Run("clangd", func(t *testing.T) {
		database := w.Path("compile_commands.json")
		defer os.Remove(database)
		w.Must("run", "@rules_offload//tools/compile_commands")
		checkWithClangd(t, database, "cuda", "pi/pi.cu", "statistics/statistics.cu", "heat/solver/solver.cu", "heat/material/material.h")
		w.Must("run", "@rules_offload//tools/compile_commands", "--", bazeltest.Flag("archs=gfx90a"), "//heat")
		checkWithClangd(t, database, "hip", "heat/solver/solver.cu", "heat/material/material.h")
		checkWithClangd(t, database, "c++", "heat/heat.cc")
	})

	t.Run("clang", func(t *testing.T) {
		w.Must("test", bazeltest.Flag("cuda_compiler=clang"), bazeltest.Flag("archs=sm_80"), "//pi:check", "//statistics:check", "//heat:check")
	})
}

func checkWithClangd(t *testing.T, database, language string, files ...string) {
	type entry struct {
		File      string
		Arguments []string
	}
	var entries []entry
	text, err := os.ReadFile(database)
	if err := errors.Join(err, json.Unmarshal(text, &entries)); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.File != file })
		if len(own) != 1 {
			t.Fatalf("%s has %d entries", file, len(own))
		}
		expect.Contains(t, strings.Join(own[0].Arguments, " "), "-x "+language)
		// It parses the whole file, and tries the editing features only on these lines.
		bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/clangd"), "--check="+filepath.Join(dir, file), "--check-lines=1")
	}
}
