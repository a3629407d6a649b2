//go:build all

package python_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// auditwheel returns what that program prints, on one line.
func auditwheel(t *testing.T, args ...string) (string, error) {
	bin := testtools.Python(t) + "/bin"
	command := exec.Command(bin+"/auditwheel", args...)
	command.Env = []string{"PATH=" + bin + ":/usr/bin:/bin"}
	out, err := command.CombinedOutput()
	return strings.Join(strings.Fields(string(out)), " "), err
}

// audit returns the minor version of the oldest glibc that a wheel suits, and whether it may have the tag that it
// has, given that cuBLAS comes from another wheel.
func audit(t *testing.T, wheel string) (glibc int, deservesTag bool) {
	t.Helper()
	shown, err := auditwheel(t, "show", wheel)
	_, tag, _ := strings.Cut(shown, `This constrains the platform tag to "manylinux_2_`)
	if _, scanned := fmt.Sscanf(tag, "%d_", &glibc); err != nil || scanned != nil {
		t.Fatalf("auditwheel show: %v\n%s", err, shown)
	}
	repaired, err := auditwheel(t, "repair", "--plat", "manylinux_2_28_x86_64", "--exclude", "libcublas*", "--wheel-dir", t.TempDir(), wheel)
	expect.Lacks(t, repaired, "Grafting")
	t.Logf("%s\n%s", shown, repaired)
	return glibc, err == nil
}

// makeWheel runs the example's script, with these options as its --config=wheel.
func makeWheel(t *testing.T, w *bazeltest.Workspace, options []string) string {
	rc, out := expect.File(t, w.Path(".bazelrc")), t.TempDir()
	defer w.Write(".bazelrc", rc)
	w.Write(".bazelrc", rc+"common:wheel "+strings.Join(options, " ")+"\n")
	bazeltest.Tool(t, "cp", example+"/make_wheel.sh", w.Dir)
	bazeltest.Tool(t, "env", w.Env[0], "BAZEL="+filepath.Join(bazeltest.Checkout(), "bazelw"), w.Path("make_wheel.sh"), out)
	return out + "/squash-0.1.0-cp313-cp313-manylinux_2_28_x86_64.whl"
}

// cublas returns the files that NVIDIA's wheel of cuBLAS would hold: those that the module in Bazel's tree loads.
func cublas(t *testing.T, w *bazeltest.Workspace) (files []string) {
	for line := range strings.Lines(bazeltest.Tool(t, "ldd", w.Bin("squash/blas/_blas.abi3.so"))) {
		if words := strings.Fields(line); strings.HasPrefix(words[0], "libcublas") {
			files = append(files, words[2])
		}
	}
	if len(files) != 2 {
		t.Fatalf("the module loads %q of cuBLAS", files)
	}
	return files
}

// wheelOptions returns the example's own --config=wheel.
func wheelOptions(t *testing.T) []string {
	_, line, _ := strings.Cut(expect.File(t, example+"/.bazelrc"), "common:wheel ")
	line, _, _ = strings.Cut(line, "\n")
	return strings.Fields(line)
}

func TestWheel(t *testing.T) {
	w, python := shared(t), testtools.Python(t)
	if glibc, deservesTag := audit(t, makeWheel(t, w, []string{bazeltest.Flag("archs=sm_80")})); glibc <= 28 || deservesTag {
		t.Errorf("with the machine's C++ toolchain too, the wheel passes for glibc 2.%d", glibc)
	}
	wheel := makeWheel(t, w, append(wheelOptions(t), bazeltest.Flag("archs=sm_80")))
	if glibc, deservesTag := audit(t, wheel); glibc > 28 || !deservesTag {
		t.Errorf("the wheel is not fit for manylinux_2_28. It needs glibc 2.%d", glibc)
	}

	s := newSite(t, python)
	bazeltest.Tool(t, s.python, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target", s.dir, wheel)
	exportsOnly(t, s.dir+"/squash/_kernels.so", "PyInit__kernels")
	exportsOnly(t, s.dir+"/squash/blas/_blas.abi3.so", "PyInit__blas")
	isFreeOfBazel(t, s.dir+"/squash/_kernels.so")
	isFreeOfBazel(t, s.dir+"/squash/blas/_blas.abi3.so")
	expect.Contains(t, s.run("import squash; print(squash.softsign_on_host([1, -3]))"), "[0.5, -0.75]")
	s.fails("import squash; squash.softsign([1])", "RuntimeError")
	bazeltest.Tool(t, w.Path("linkwrapper"), "check", "--arch", "sm_80", s.dir+"/squash/_kernels.so")
	s.findsCublas("nvidia/cublas/lib", "12", cublas(t, w))
}

// findsCublas shows that squash.blas loads cuBLAS from a folder of the site, and from nowhere else.
func (s *site) findsCublas(folder, major string, files []string) {
	const code = "from squash.blas import version; print(version())"
	s.fails(code, "libcublas.so."+major+": cannot open shared object file")
	s.link(folder, files...)
	expect.Contains(s.t, s.run(code), "("+major+", ")
}

func TestWheelOfCUDA13(t *testing.T) {
	python := testtools.Python(t)
	w := workspace(t, "python-cuda13", python, `offload.cuda(version = "13.0")`).Disposable()
	w.Must("build", bazeltest.Flag("archs=sm_80"), "//squash/blas:all")
	s := newSite(t, python)
	s.add("squash/blas", w.Path("squash/blas/__init__.py"))
	s.add("", w.Bin("squash/blas/_blas.for_wheel")+"/.")
	s.findsCublas("nvidia/cu13/lib", "13", cublas(t, w))
}

// Linkers differ in their tags for a run path, and in which strings they merge.
func TestRunPathUnderEachLinker(t *testing.T) {
	for name, options := range map[string][]string{
		"bfd":           {"--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib"},
		"DT_RPATH":      {"--linkopt=-Wl,--disable-new-dtags,-O2"},
		"a later rpath": {"--linkopt=-Wl,-rpath,/of/this/machine"},
		"lld":           wheelOptions(t),
	} {
		t.Run(name, func(t *testing.T) {
			w := shared(t).With("nano")
			w.Must(append([]string{"test", bazeltest.Flag("archs=sm_80"), "//nano:all"}, options...)...)
			vendors[0].testSharedRuntime(t, w)
		})
	}
}
