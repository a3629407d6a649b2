//go:build all

package hermetic

import (
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestSameBytesInEveryMode(t *testing.T) {
	for mode, options := range map[string][]string{
		"opt":        {"--compilation_mode=opt"},
		"dbg":        {"--compilation_mode=dbg", "--features=offload_line_info"},
		"pinned_dbg": {"--compilation_mode=dbg", "--features=offload_device_debug", pinnedToolchain},
	} {
		for name, compilers := range everyCompiler {
			t.Run(mode+"/"+name, func(t *testing.T) { wantSameBytes(t, slices.Concat(compilers, options)) })
		}
	}
}

// With -canonical-prefixes, clang puts the real path of its own headers in debug information.
func TestLeakedPathChangesTheBytes(t *testing.T) {
	first, second := twoCheckouts(t)
	args := []string{"//tiny:relocatable_hip", "--compilation_mode=dbg", bazeltest.Flag("clang_copts=-canonical-prefixes"), noCache}
	paths := differences(rebuild(t, first, args), rebuild(t, second, args))
	expect.Contains(t, strings.Join(paths, "\n"), "relocatable.cu.o")
}

func TestLeakedEnvironmentMissesTheCache(t *testing.T) {
	first, second := twoCheckouts(t)
	args := []string{"//tiny:relocatable_cuda", "--disk_cache=" + t.TempDir()}
	rebuild(t, first, args, "--action_env=WHERE="+first.Dir)
	actions := rebuild(t, second, args, "--action_env=WHERE="+second.Dir)
	if !slices.ContainsFunc(actions, func(a action) bool { return a.Mnemonic == "OffloadDevice" && a.Runner == "linux-sandbox" }) {
		t.Errorf("the device compile did not run again: %v", actions)
	}
}

// everyCompiler has the fewest builds that together use every compiler.
var everyCompiler = map[string][]string{
	"nvcc_HIP_OpenMP_OpenCL": {"//tiny:cuda", "//tiny:hip", "//tiny:precompiled", "//tiny:openmp", "//tiny:opencl"},
	"clang_CUDA":             {"//tiny:cuda", bazeltest.Flag("cuda_compiler=clang")},
}
