//go:build all

package opencl

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestOnlyNeededToolkitsAreReached(t *testing.T) {
	w := workspace(t)
	for _, c := range []struct{ target, archs, want string }{
		{"//opencl:squares", "sm_80,gfx90a,spirv64", "llvm"},
		{"//opencl:native", "sm_80,gfx90a,spirv64", "libclc llvm rocm"},
		{"//opencl:native", "sm_80", "libclc llvm"},
		{"//opencl:native", "spirv64", "llvm"},
		{"//opencl:embedded", "spirv64", "llvm opencl"},
		{"//opencl:embedded + //opencl:native", "none", ""},
	} {
		labels := w.Must("cquery", "deps("+c.target+")", bazeltest.Flag("archs="+c.archs)).Stdout
		var toolkits []string
		for _, match := range regexp.MustCompile(`offload_(\w+)//`).FindAllStringSubmatch(labels, -1) {
			toolkits = append(toolkits, match[1])
		}
		slices.Sort(toolkits)
		equal(t, c.target+" for "+c.archs, strings.Join(slices.Compact(toolkits), " "), c.want)
	}
}

func TestProgramsWithNoArchitectureAreSkipped(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl/...", bazeltest.Flag("archs=none"))
	expect.Contains(t, w.MustFail("build", "//opencl/helper", bazeltest.Flag("archs=none")), "incompatible")
	expect.Contains(t, w.MustFail("build", "//opencl/helper:squares", bazeltest.Flag("archs=sm_80")), "incompatible")
}

func TestKernelEditRecompilesNoHostCode(t *testing.T) {
	w := workspace(t)
	// After a hit in the disk cache, Bazel may look a C++ compile up again, and the log would count it.
	w.Must("build", "--disk_cache=", "//opencl:embedded")
	w.Write("opencl/squares.cl", strings.Replace(expect.File(t, w.Path("opencl/squares.cl")), "7 - i", "i", 1))
	var compiled []string
	for _, spawn := range w.Spawns("--disk_cache=", "//opencl:embedded") {
		if strings.HasSuffix(spawn.Mnemonic, "Compile") {
			compiled = append(compiled, regexp.MustCompile(`\S+\.(c|cc|cl)\b`).FindString(strings.Join(spawn.CommandArgs[slices.Index(spawn.CommandArgs, "-c"):], " ")))
		}
	}
	if len(compiled) != 3 || slices.ContainsFunc(compiled, func(source string) bool { return !strings.Contains(source, "opencl/squares.") }) {
		t.Errorf("compiled %q, want the kernel, its inlined form and its bytes", compiled)
	}
}

// Each sandbox is another directory, and none is the execution root.
func TestSameBytesInAnyDirectoryAndMode(t *testing.T) {
	w := workspace(t)
	outputs := func(options ...string) map[string]string {
		w.Must(append([]string{"build", "//opencl:native"}, options...)...)
		files := map[string]string{}
		for _, suffix := range []string{"spv", "inlined.cl", "gfx90a.hsaco", "compute_80.ptx"} {
			files[suffix] = expect.File(t, w.Bin("opencl/native."+suffix))
		}
		return files
	}
	want := outputs()
	for suffix, got := range outputs("-c", "dbg", "--spawn_strategy=local", "--disk_cache=") {
		if got != want[suffix] {
			t.Errorf("native.%s differs", suffix)
		}
	}
}
