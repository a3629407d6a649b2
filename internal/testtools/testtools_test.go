package testtools

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestToolsRun(t *testing.T) {
	for program, want := range map[string]string{
		filepath.Join(CUDA(t), "bin/nvcc"):                  "release 12.9",
		filepath.Join(CUDA(t), "bin/cuobjdump"):             "release 12.9",
		filepath.Join(LLVM(t), "bin/clang++"):               "version 21.",
		filepath.Join(LLVM(t), "bin/llvm-readelf"):          "version 21.",
		filepath.Join(LLVM(t), "bin/clang-offload-bundler"): "version 21.",
	} {
		out, err := exec.Command(program, "--version").CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s --version: %v; want %q in:\n%s", program, err, want, out)
		}
	}
}

func TestROCmHasTheLayoutThatClangExpects(t *testing.T) {
	for _, name := range []string{"include/hip/hip_runtime.h", "share/hip/version", "amdgcn/bitcode/ockl.bc", "lib/libamdhip64.so"} {
		if _, err := os.Stat(filepath.Join(ROCm(t), name)); err != nil {
			t.Error(err)
		}
	}
}
