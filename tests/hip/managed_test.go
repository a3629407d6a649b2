package hip_test

import (
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestManagedVariablesNeedEveryGPU(t *testing.T) {
	w, object := bazeltest.Shared(t).With("bare", "managed"), filepath.Join(t.TempDir(), "variables.o")
	bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/clang++"), "--no-default-config", "--target=x86_64-linux-gnu", "-nogpuinc", "-nogpulib", "-I"+w.Dir,
		"--offload-arch=gfx90a", "-fgpu-rdc", "-O2", "-c", w.Path("managed/variables.hip"), "-o", object)
	bazeltest.Tool(t, "ar", "rcs", w.Path("managed/libvariables.a"), object)

	out := w.MustFail("build", "-k", twoGPUs, "//managed:over_whole", "//managed:over_rdc", "//managed:over_shared", "//managed:over_import")
	for _, origin := range []string{
		"whole (managed/variables.hip)", "rdc (managed/variables.hip)", "shared (managed/variables.hip)", "import (managed/libvariables.a(variables.o))",
	} {
		for _, variable := range []string{"total", "hidden", "tally::unused"} {
			expect.Contains(t, out, " "+variable+", in //managed:"+origin+"\n")
		}
	}
	expect.Contains(t, out, "only_archs keeps from gfx1100\n", "Move the variable to a library without only_archs")
	expect.Lacks(t, out, "ordinary", "(managed/user.hip)")
	expect.Contains(t, w.MustFail("test", twoGPUs, "//managed:plain_check"), "managed variable total is missing from gfx1100", "//managed:whole (managed/variables.hip)")

	w.Must("build", twoGPUs, "//managed:cured", "//managed:narrowed_program", "//managed:narrowed_over_narrowed", "//managed:whole")
	expect.Contains(t, bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/llvm-nm"), "--dynamic", w.Bin("managed/_offload/cured.device_link.gfx1100.co")), " total\n")
}
