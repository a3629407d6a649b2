package offload

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// TestCMakeProjectMovesIn configures a project with the real CMake for three back ends, and builds each with Bazel.
func TestCMakeProjectMovesIn(t *testing.T) {
	w := bazeltest.Named(t, "gazelle", "")
	expect.NoError(t, os.RemoveAll(w.Path("wave")))
	t.Cleanup(func() { expect.NoError(t, os.RemoveAll(w.Path("wave"))) })
	w.Copy("wave", "testdata/cmake")
	cmake, cuda, rocm := filepath.Join(testtools.CMake(t), "cmake"), testtools.CUDA(t), testtools.ROCm(t)
	ninja := []string{"-GNinja", "-DCMAKE_MAKE_PROGRAM=" + filepath.Join(testtools.CMake(t), "ninja")}
	// One build folder is inside the project, and Make's generator gives response files.
	folders := map[string]string{"CUDA": w.Path("wave/build"), "HIP": t.TempDir(), "SERIAL": t.TempDir()}
	for name, settings := range map[string][]string{
		"CUDA": {"-DCMAKE_CUDA_COMPILER=" + cuda + "/bin/nvcc", "-DCMAKE_CUDA_ARCHITECTURES=80-real"},
		"HIP": append(ninja, "-DCMAKE_HIP_COMPILER="+testtools.LLVM(t)+"/bin/clang++", "-DCMAKE_HIP_COMPILER_ROCM_ROOT="+rocm, "-DCMAKE_HIP_PLATFORM=amd",
			"-DCMAKE_HIP_ARCHITECTURES=gfx90a", "-DCMAKE_HIP_FLAGS=--no-default-config --target=x86_64-linux-gnu --rocm-path="+rocm, "-DCMAKE_PREFIX_PATH="+rocm,
			"-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"),
		"SERIAL": ninja,
	} {
		bazeltest.Tool(t, cmake, slices.Concat(settings, []string{"-S", w.Path("wave"), "-B", folders[name], "-DBACKEND=" + name, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"})...)
	}
	bazeltest.Tool(t, cmake, "--build", folders["CUDA"], "--target", "ripple", "--parallel")
	kernels := func(program string) []string {
		found := regexp.MustCompile(`STO_ENTRY +(\S+)`).FindAllString(bazeltest.Tool(t, cuda+"/bin/cuobjdump", "-symbols", program), -1)
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	want := kernels(filepath.Join(folders["CUDA"], "ripple"))

	// The databases come first, while no reply of the file API lies beside them.
	for _, within := range []string{"compile_commands.json", ""} {
		tr := &testTree{t, w.Dir, gazelle(t)}
		for _, name := range []string{"wave/BUILD.bazel", "wave/src/BUILD.bazel"} {
			expect.NoError(t, os.RemoveAll(tr.path(name)))
		}
		var args []string
		for _, name := range []string{"CUDA", "HIP", "SERIAL"} {
			args = append(args, "-offload_from="+filepath.Join(folders[name], within))
		}
		output := tr.update(append(args, "wave")...)
		if later, status := tr.run("-mode=diff", "wave"); status != 0 || later != "" {
			t.Errorf("a run with no database is not idle:\n%s", later)
		}
		expect.Contains(t, tr.rules("wave/src"), `name = "wave"`, `name = "names"`, `rdc = True`, `"cuda_extended_lambda"`, `defines = ["WAVE_WIDTH=4"]`)
		lines := regexp.MustCompile(`(?m)^\tcommon:(\w+) (.*)$`).FindAllStringSubmatch(output, -1)
		if len(lines) != 3 || strings.Count(output, "\n") != 4 {
			t.Fatalf("it should print the three lines of .bazelrc alone:\n%s", output)
		}
		for _, line := range lines {
			name := strings.Replace(strings.ToUpper(line[1]), "CPU", "SERIAL", 1)
			w.Must(append([]string{"test", "//wave/...", "--aspects=@rules_offload//rules:defs.bzl%offload_check"}, strings.Fields(line[2])...)...)
			memory := map[bool]string{true: "host", false: "device"}[name == "SERIAL"]
			expect.Contains(t, bazeltest.Tool(t, w.Bin("wave/ripple")), "it's $5, or so: wave 1.4 on "+name+", in "+memory+" memory")
			if name == "CUDA" && (len(want) != 2 || !slices.Equal(kernels(w.Bin("wave/ripple")), want)) {
				t.Errorf("the kernels are %q, and under CMake %q", kernels(w.Bin("wave/ripple")), want)
			}
		}
	}
}
