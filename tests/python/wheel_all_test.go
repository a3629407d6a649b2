//go:build all

package python_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// judge returns what auditwheel prints, on one line.
func judge(t *testing.T, args ...string) string {
	t.Helper()
	bin := testtools.Python(t) + "/bin"
	command := exec.Command(bin+"/auditwheel", args...)
	command.Env = []string{"PATH=" + bin + ":/usr/bin:/bin"}
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// cublas returns the files that NVIDIA's wheel of cuBLAS would hold: those that the module in Bazel's tree loads.
func cublas(t *testing.T, w *bazeltest.Workspace) (files []string) {
	for line := range strings.Lines(tool(t, "ldd", w.Bin("squash/blas/_blas.abi3.so"))) {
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
	_, line, _ := strings.Cut(read(t, example+"/.bazelrc"), "common:wheel ")
	line, _, _ = strings.Cut(line, "\n")
	return strings.Fields(line)
}

func TestWheel(t *testing.T) {
	w, python, out := shared(t), testtools.Python(t), t.TempDir()
	rc := read(t, w.Path(".bazelrc"))
	defer w.Write(".bazelrc", rc)
	w.Write(".bazelrc", rc+"common:wheel "+strings.Join(wheelOptions(t), " ")+"\n")
	tool(t, "cp", example+"/make_wheel.sh", w.Dir)
	tool(t, "env", w.Env[0], "BAZEL="+filepath.Join(bazeltest.Checkout(), "bazelw"), w.Path("make_wheel.sh"), out, flag("archs=sm_80"))
	wheel := out + "/squash-0.1.0-cp313-cp313-manylinux_2_28_x86_64.whl"

	t.Log(judge(t, "show", wheel))
	t.Log(judge(t, "repair", "--plat", "manylinux_2_28_x86_64", "--exclude", "libcublas*", "--wheel-dir", out+"/repaired", wheel))

	s := newSite(t, python)
	tool(t, s.python, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target", s.dir, wheel)
	exportsOnly(t, s.dir+"/squash/_kernels.so", "PyInit__kernels")
	exportsOnly(t, s.dir+"/squash/blas/_blas.abi3.so", "PyInit__blas")
	isFreeOfBazel(t, s.dir+"/squash/_kernels.so")
	isFreeOfBazel(t, s.dir+"/squash/blas/_blas.abi3.so")
	contains(t, s.run("import squash; print(squash.softsign_on_host([1, -3]))"), "[0.5, -0.75]")
	s.fails("import squash; squash.softsign([1])", "RuntimeError")
	tool(t, w.Path("linkwrapper"), "check", "--arch", "sm_80", s.dir+"/squash/_kernels.so")
	s.findsCublas("nvidia/cublas/lib", "12", cublas(t, w))
}

// findsCublas shows that squash.blas loads cuBLAS from a folder of the site, and from nowhere else.
func (s *site) findsCublas(folder, major string, files []string) {
	const code = "from squash.blas import version; print(version())"
	s.fails(code, "libcublas.so."+major+": cannot open shared object file")
	s.link(folder, files...)
	contains(s.t, s.run(code), "("+major+", ")
}

func TestWheelOfCUDA13(t *testing.T) {
	python := testtools.Python(t)
	w := workspace(t, "python-cuda13", python, `offload.cuda(version = "13.0")`)
	defer w.Run("shutdown")
	w.Must("build", flag("archs=sm_80"), "//squash/blas:all")
	s := newSite(t, python)
	s.add("squash/blas", w.Path("squash/blas/__init__.py"))
	s.add("", w.Bin("squash/blas/_blas.for_wheel")+"/.")
	s.findsCublas("nvidia/cu13/lib", "13", cublas(t, w))
}

// Linkers differ in their tags for a run path, and in which strings they merge.
func TestRunPathUnderEachLinker(t *testing.T) {
	w := shared(t).With("nano")
	for name, options := range map[string][]string{
		"bfd":           {"--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib"},
		"DT_RPATH":      {"--linkopt=-Wl,--disable-new-dtags,-O2"},
		"a later rpath": {"--linkopt=-Wl,-rpath,/of/this/machine"},
		"lld":           wheelOptions(t),
	} {
		t.Run(name, func(t *testing.T) {
			w.Must(append([]string{"test", flag("archs=sm_80"), "//nano:all"}, options...)...)
			vendors[0].testSharedRuntime(t, w)
		})
	}
}
