//go:build all

package rules

import (
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestCUTLASSExample(t *testing.T) {
	w := workspace(t).Copy("gemm", filepath.Join(bazeltest.Checkout(), "examples/gemm"))
	w.Must("test", bazeltest.Flag("archs=sm_80,sm_90"), "//gemm:check")
	expect.Lacks(t, llvm(t, "llvm-readelf", "-d", w.Bin("gemm/gemm")), "libcuda.so")
	found := symbols(t, w.Bin("gemm/gemm"))
	expect.Contains(t, found["sm_80"], "Multiply(")
	expect.Contains(t, found["sm_90"], "Multiply(")
	expect.Lacks(t, found["sm_80"]+found["sm_90"], "cutlass")
	expect.Contains(t, cuobjdump(t, "-sass", "-arch", "sm_90a", w.Bin("gemm/gemm")), "HGMMA")
}
