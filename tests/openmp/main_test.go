// Package openmp_test builds OpenMP programs with Bazel, runs them on the cpu architecture, and reads their GPU images.
package openmp_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

// programOutput is what testdata/program prints when all its regions run on a device with memory of its own.
const programOutput = "initial=0 weight=10 sum=295 norm=5.000 scaled=21,1.5\n"

var onlyCPU = bazeltest.Flag("archs=cpu")

// run runs a program that may not fall back on the host, and returns all that it printed.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Env = []string{"OMP_TARGET_OFFLOAD=MANDATORY"}
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func expectOutput(t *testing.T, program, want string) {
	t.Helper()
	if got := run(t, program); got != want {
		t.Errorf("%s printed %q, want %q", program, got, want)
	}
}

func llvm(t *testing.T, tool string, args ...string) string {
	t.Helper()
	return bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin", tool), args...)
}

func cuobjdump(t *testing.T, args ...string) string {
	t.Helper()
	bin := filepath.Join(testtools.CUDA(t), "bin")
	return bazeltest.Tool(t, "env", append([]string{"NVDISASM_PATH=" + bin, filepath.Join(bin, "cuobjdump")}, args...)...)
}

func only(t *testing.T, pattern string) string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) != 1 {
		t.Fatalf("%s matches %v (%v), want one file", pattern, files, err)
	}
	return files[0]
}

// extract has LLVM's own tool cut the image for an architecture out of a program.
func extract(t *testing.T, program, arch string) string {
	t.Helper()
	image := filepath.Join(t.TempDir(), "image")
	llvm(t, "clang-offload-packager", program, "--image=file="+image+",kind=openmp,arch="+arch)
	return image
}

// runtimes returns the repository of the pinned runtimes, which a build must have fetched.
func runtimes(t *testing.T, w *bazeltest.Workspace) string {
	t.Helper()
	w.Must("build", "@rules_offload//rules/private/compilers:openmp_runtime")
	return only(t, strings.TrimSpace(w.Must("info", "output_base").Stdout)+"/external/*offload_openmp")
}

// expectSameFiles compares outputs of the last builds in two workspaces.
func expectSameFiles(t *testing.T, a, b *bazeltest.Workspace, names ...string) {
	t.Helper()
	for _, name := range names {
		if expect.File(t, a.Bin(name)) != expect.File(t, b.Bin(name)) {
			t.Errorf("%s differs between %s and %s", name, a.Dir, b.Dir)
		}
	}
}
