package python_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/recorder"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

const tinyFile = "tiny.cpython-313-x86_64-linux-gnu.so"

// A vendor is a GPU, and the shared runtime for it as an installation would have it.
type vendor struct {
	name, arch, success string
	// folder is the runtime's place below site-packages.
	folder  string
	runtime string
	prefix  func(testing.TB) string
}

var vendors = []vendor{
	{"cuda", "sm_80", "cudaSuccess", "nvidia/cuda_runtime", "libcudart.so.12", func(t testing.TB) string { return testtools.CUDA(t) + "/" + testtools.CUDATarget }},
	{"hip", "gfx90a", "hipSuccess", "rocm", "libamdhip64.so.6", testtools.ROCm},
}

// newSite returns one whose modules find HIP's runtime as they would on a machine with ROCm. CUDA's is in each module.
func (v vendor) newSite(t *testing.T) *site {
	s := newSite(t, testtools.Python(t))
	if v.name == "hip" {
		s.env = []string{"LD_LIBRARY_PATH=" + v.prefix(t) + "/lib"}
	}
	return s
}

func TestModules(t *testing.T) {
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			w := shared(t).With("nano", "twins")
			w.Write("twins/recorder.c", recorder.Source)
			w.Write("twins/recorder.bzl", fmt.Sprintf("RECORDER_OPTION = %q\n", recorder.LinkOption()))
			w.Must("test", bazeltest.Flag("archs="+v.arch), "//squash:all", "//nano:all", "//twins:all")

			t.Run("pybind11 with RDC", func(t *testing.T) { v.testExample(t, w) })
			t.Run("nanobind with a shared runtime", func(t *testing.T) { v.testSharedRuntime(t, w) })
			t.Run("two keep their code apart", func(t *testing.T) { v.testCodeIsApart(t, w) })
			t.Run("two register their own kernels", func(t *testing.T) { v.testKernelsAreApart(t, w) })
		})
	}
}

func (v vendor) testExample(t *testing.T, w *bazeltest.Workspace) {
	s := v.newSite(t)
	s.add("squash", w.Path("squash/__init__.py"))
	s.add("", w.Bin("squash/_kernels.for_wheel")+"/.")
	expect.Contains(t, s.run("import squash; print(squash.softsign_on_host([1, -3]), squash.device_count())"), "[0.5, -0.75] 0")
	s.fails("import squash; squash.softsign([1])", "RuntimeError") // the runtime's own answer, with no GPU

	file := s.dir + "/squash/_kernels.so"
	exportsOnly(t, file, "PyInit__kernels")
	isFreeOfBazel(t, file)
	if v.name == "cuda" {
		expect.Contains(t, bazeltest.Tool(t, testtools.CUDA(t)+"/bin/cuobjdump", "-res-usage", file), "arch = sm_80", "squash5Apply")
	} else {
		objdump := testtools.LLVM(t) + "/bin/llvm-objdump"
		bazeltest.Tool(t, objdump, "--offloading", file)
		expect.Contains(t, bazeltest.Tool(t, objdump, "--syms", "--demangle", file+".0.hipv4-amdgcn-amd-amdhsa--gfx90a"), "squash::Apply")
	}
}

func (v vendor) testSharedRuntime(t *testing.T, w *bazeltest.Workspace) {
	const code = "import tiny; print(tiny.name_of_success())"
	inBazel := newSite(t, testtools.Python(t))
	inBazel.dir = w.Bin("nano")
	expect.Contains(t, inBazel.run(code), v.success)

	s := newSite(t, testtools.Python(t))
	s.add("", w.Bin("nano/nano.for_wheel/"+tinyFile))
	exportsOnly(t, s.dir+"/"+tinyFile, "PyInit_tiny")
	isFreeOfBazel(t, s.dir+"/"+tinyFile)
	s.fails(code, v.runtime+": cannot open shared object file")
	s.link(v.folder, v.prefix(t)+"/lib")
	expect.Contains(t, s.run(code), v.success)
}

// RTLD_GLOBAL, which some frameworks set, offers each module's symbols to those that are loaded later.
const importGlobally = "import os, sys; sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)\n"

func (v vendor) testCodeIsApart(t *testing.T, w *bazeltest.Workspace) {
	describe := func(folder string) string {
		s := v.newSite(t)
		s.add("", w.Bin("twins/"+folder+"/left.so"), w.Bin("twins/"+folder+"/right.so"))
		return s.run(importGlobally + "import left, right\nfor m in left, left, right: print(m.__name__, m.describe())")
	}
	left, right := "left.so", "right.so"
	if v.name == "hip" {
		left, right = v.runtime, v.runtime
	}
	expect.Contains(t, describe("plain"), "left calls=2 step=left.so common=left.so runtime="+left, "right calls=1 step=right.so common=right.so runtime="+right)
	exportsOnly(t, w.Bin("twins/plain/left.so"), "PyInit_left")
	expect.Contains(t, bazeltest.Tool(t, "nm", w.Bin("twins/plain/left.so")), "set_by_linkopts") // of a library below

	// The test can tell: as ordinary shared libraries, the second takes the first one's code.
	expect.Contains(t, describe("open"), "right calls=3 ", "common=left.so")
}

func (v vendor) testKernelsAreApart(t *testing.T, w *bazeltest.Workspace) {
	s := v.newSite(t)
	s.add("", w.Bin("twins/recorded/left.so"), w.Bin("twins/recorded/right.so"))
	// Each module has a recorder, which writes in the folder where it is loaded, and ends the process that ends its record.
	s.run(importGlobally + `
modules = []
for side in "left", "right":
    os.mkdir(folder := os.environ["PYTHONPATH"] + "/" + side + ".record")
    os.chdir(folder)
    modules.append(__import__(side))
for module in modules:
    if not os.fork():
        module.end_record()
    assert os.wait()[1] == 0
os._exit(0)`)
	for _, side := range []string{"left", "right"} {
		var names []string
		for _, module := range recorder.Read(t, side, s.dir+"/"+side+".record") {
			held := recorder.Images(t, testtools.CUDA(t), module.Container)[0].Names(t)
			for _, entry := range module.Entries {
				if !strings.HasPrefix(entry.Name, "__hip_cuid") {
					names = append(names, entry.Name)
				}
				if !slices.Contains(held, entry.Name) {
					t.Errorf("%s registers %s with images that lack it", side, entry.Name)
				}
			}
		}
		slices.Sort(names)
		if want := []string{"Only_" + side, "Step", "_Z6Commonv", "total"}; !slices.Equal(names, want) {
			t.Errorf("%s registers %q, want %q", side, names, want)
		}
	}
}

func TestOwnSharedLibraryGoesBesideTheModule(t *testing.T) {
	w, s := shared(t).With("beside"), newSite(t, testtools.Python(t))
	w.Must("build", bazeltest.Flag("archs=sm_80"), "//beside:all")
	const code = "from a.b import beside; print(beside.answer)"
	s.add("", w.Bin("beside/beside.for_wheel")+"/.")
	s.fails(code, "libanswer.so: cannot open shared object file")
	s.add("a/b", w.Bin("beside/libanswer.so"))
	expect.Contains(t, s.run(code), "42")
}

func TestFaults(t *testing.T) {
	w := shared(t).With("faults")
	expect.Contains(t, w.MustFail("test", "--keep_going", bazeltest.Flag("archs=sm_80"), "//faults:all"),
		`//faults:misnamed: `, `an import will look for PyInit_misnamed, but the sources define the module real`, `set module_name = "real"`,
		"an import will look for PyInit_empty, and no source exports it",
		"nothing that the module links defines _object* NeverInstantiated<64>()",
		"//faults:real: host code and device images disagree", "//faults:real.for_wheel: host code and device images disagree", "Lost()")

	var packages, messages []string
	for attrs, message := range map[string]string{
		`name = "my-module"`:                                                    `Python cannot import a module named "my-module"`,
		`name = "m", shared_lib_name = "m.so"`:                                  "is named by module_name and suffix",
		`name = "m", wheel_package = "a/b"`:                                     `wheel_package is "a/b"`,
		`name = "m", wheel_library_folders = ["a"]`:                             "wheel_library_folders needs wheel_package",
		`name = "m", wheel_package = "", wheel_library_folders = ["$ORIGIN/a"]`: `wheel_library_folders has "$ORIGIN/a"`,
	} {
		folder := fmt.Sprint("faults/refused", len(packages))
		w.Write(folder+"/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "offload_python_extension")`+"\noffload_python_extension("+attrs+")\n")
		packages, messages = append(packages, "//"+folder+":all"), append(messages, message)
	}
	expect.Contains(t, w.MustFail("query", "--keep_going", strings.Join(packages, " + ")), messages...)
}
