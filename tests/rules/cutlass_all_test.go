//go:build all

package rules

import (
	"path/filepath"
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestCUTLASSExample(t *testing.T) {
	w := workspace(t).Copy("gemm", filepath.Join(bazeltest.Checkout(), "examples/gemm"))
	w.Must("test", flag("archs=sm_80,sm_90"), "//gemm:check")
	lacks(t, llvm(t, "llvm-readelf", "-d", w.Bin("gemm/gemm")), "libcuda.so")
	found := symbols(t, w.Bin("gemm/gemm"))
	contains(t, found["sm_80"], "Multiply(")
	contains(t, found["sm_90"], "Multiply(")
	lacks(t, found["sm_80"]+found["sm_90"], "cutlass")
	contains(t, cuobjdump(t, "-sass", "-arch", "sm_90a", w.Bin("gemm/gemm")), "HGMMA")
}
