//go:build all

package stockcompilers

import (
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestRestAgreesWithStock(t *testing.T) {
	for _, compiler := range every {
		t.Run(compiler, func(t *testing.T) {
			agreeWithStock(t, bazeltest.Shared(t), testtools.CUDA(t), builds(func(b build) bool { return b.compiler == compiler && !b.inSample() }))
		})
	}
}

// Stock clang 21 cannot drive the fatbinary of CUDA 13, so nvcc is the only judge there.
func TestCUDA13AgreesWithStock(t *testing.T) {
	w := bazeltest.Named(t, "cuda13", `offload.cuda(version = "13.0")`).Disposable()
	agreeWithStock(t, w, testtools.CUDA13(t), builds(func(b build) bool { return b.compiler == nvcc }))
}
