package rules

import (
	"fmt"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

const precompiledSource = `#include <hip/hip_runtime.h>
#include <cassert>
#include <complex>
static __device__ float scale = %[1]d;
static __global__ void kernel(std::complex<float>* z) { assert(z); z[0] = z[1] * std::max(scale, std::sin(z->real())); }
void run%[1]d() { kernel<<<1, 1>>>(nullptr); }
%[2]s
`

func TestPrecompiledHeadersChangeNoCode(t *testing.T) {
	w := workspace(t, "precompiled")
	for i, rest := range []string{"int main() {}", "", "", ""} {
		w.Write(fmt.Sprintf("precompiled/unit%d.cu", i), fmt.Sprintf(precompiledSource, i, rest))
	}
	build := func(want int, options ...string) string {
		args := append([]string{bazeltest.Flag("archs=gfx90a"), "//precompiled:all"}, options...)
		w.Must(append([]string{"test"}, args...)...)
		plan := w.Must(append([]string{"aquery", "--output=summary", "deps(//precompiled:whole)", args[0]}, options...)...).Stdout
		if want > 0 {
			expect.Contains(t, plan, fmt.Sprint("OffloadPrecompile: ", want))
		} else {
			expect.Lacks(t, plan, "OffloadPrecompile")
		}
		return bazeltest.Tool(t, "sha256sum", w.Bin("precompiled/whole"), w.Bin("precompiled/rdc"))
	}
	if with, without := build(2), build(0, "--features=offload_no_precompiled_headers"); with != without {
		t.Errorf("with them:\n%swithout:\n%s", with, without)
	}
}
