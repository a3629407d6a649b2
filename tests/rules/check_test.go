package rules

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

const everyProgram = "--aspects=@rules_offload//rules:defs.bzl%offload_check"

// shippedWorkspace also has stock nvcc build the libraries that the package imports.
func shippedWorkspace(t *testing.T) *bazeltest.Workspace {
	w := workspace(t, "shipped")
	object := filepath.Join(t.TempDir(), "old.o")
	nvcc := filepath.Join(testtools.CUDA(t), "bin/nvcc")
	bazeltest.Tool(t, nvcc, "-gencode=arch=compute_75,code=sm_75", "-Xcompiler=-fPIC", "-DNAME=old", "-I"+w.Dir, "-c", w.Path("shipped/kernel.cu"), "-o", object)
	// An archive may also have members that no program takes, such as one for another processor.
	foreign := filepath.Join(t.TempDir(), "foreign.o")
	bazeltest.Tool(t, "cc", "-m32", "-c", "-x", "c", os.DevNull, "-o", foreign)
	bazeltest.Tool(t, "ar", "rcs", w.Path("shipped/libmixed.a"), object, foreign)
	bazeltest.Tool(t, "ar", "rcs", w.Path("shipped/libold.a"), object)
	bazeltest.Tool(t, nvcc, "-shared", "--no-device-link", object, "-o", w.Path("shipped/libold.so"))
	return w
}

var testResult = regexp.MustCompile(`(?m)^//\w+:(\S+)_check .*\b(PASSED|FAILED) in`)

// verdicts runs a package's checks, and returns whether each passed.
func verdicts(t *testing.T, w *bazeltest.Workspace, args ...string) map[string]bool {
	t.Helper()
	const testsFailed = 3
	result := w.Run(append([]string{"test", "--test_output=summary"}, args...)...)
	if result.Status != 0 && result.Status != testsFailed {
		t.Fatal(result.Output)
	}
	passed := map[string]bool{}
	for _, match := range testResult.FindAllStringSubmatch(result.Output, -1) {
		passed[match[1]] = match[2] == "PASSED"
	}
	return passed
}

func testLog(t *testing.T, w *bazeltest.Workspace, name string) string {
	return expect.File(t, w.Path("bazel-testlogs/"+name+"_check/test.log"))
}

func TestTheCheckJudgesTheFileThatShips(t *testing.T) {
	w := shippedWorkspace(t)
	passed := verdicts(t, w, "//shipped:all")
	if len(passed) != 39 {
		t.Errorf("%d checks ran: %v", len(passed), passed)
	}
	log := func(name string) string { return testLog(t, w, "shipped/"+name) }
	for name, ok := range passed {
		if ok == strings.HasPrefix(name, "lost_") {
			t.Errorf("the wrong verdict on %s:\n%s", name, log(name))
		}
	}
	for _, language := range languages {
		p, lost := language+"_", "lost_"+language+"_"
		spare := "//shipped:" + p + "spare (shipped/kernel.cu)"
		holds(t, w.Bin("shipped/"+p+"whole.so"), defaultArch[language], "spare_kernel")
		expect.Contains(t, log(lost+"plain.so"), "//shipped:"+lost+"plain.so", spare+" is not in the shared library", "spare_kernel()", "alwayslink = True")
		expect.Contains(t, log(lost+"indirect"), spare+" is not in the shared library")
		expect.Contains(t, log(lost+"direct"), spare+" is in deps, but not in the program")
		expect.Contains(t, log(lost+"registry"), p+"enrols", "static initializers never run", "enrols_kernel()")
		expect.Contains(t, log(p+"unused"), "nothing refers to them: "+spare)
		expect.Contains(t, log(p+"shared_objects"), "kernels 2,")
		expect.Contains(t, log(lost+"template"), "fill<float>", "shipped/guarded.cu", "__CUDA_ARCH__")
		expect.Lacks(t, log(lost+"template"), "fill<int>")
	}
	for name, file := range map[string]string{"old_archive": "libold.a(old.o)", "old_alone": "libold.a(old.o)", "old_shared": "libold.so", "narrowed_on_one_way": "libold.a(old.o)"} {
		expect.Contains(t, log("lost_"+name), "no image for sm_80, only for sm_75", "//shipped:old_", file, "old_kernel()", "only_archs")
	}
	expect.Contains(t, log("lost_narrow_first"), "common_kernel<1>() is launched on gfx1100", "//shipped:hip_wide", "//shipped:hip_narrow")
	expect.Contains(t, log("lost_cuda_wide_first"), "common_kernel<1>() is launched on sm_75")
	expect.Contains(t, log("lost_behind_import"), "fill<float>", "//shipped:lost_guarded (shipped/guarded.cu)")
	for _, name := range []string{"archive_in_srcs", "shared_in_srcs", "other_rule"} {
		expect.Contains(t, log("lost_"+name), "no image for sm_80, only for sm_75", "old_kernel()")
	}
	expect.Contains(t, log("hip_unused"), "loaded, but not judged: libamdhip64.so")
	holds(t, w.Bin("shipped/libversioned.so"), "sm_80", "used_kernel")

	// The aspect fails the same programs, and judges the tagged ones as they ask.
	var want []string
	for name, ok := range passed {
		if !ok && name != "lost_old_alone" {
			want = append(want, name)
		}
	}
	var got []string
	for _, match := range regexp.MustCompile(`Checking the kernels of //shipped:(\S+) failed`).FindAllStringSubmatch(w.MustFail("build", "-k", everyProgram, "//shipped/..."), -1) {
		got = append(got, match[1])
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the aspect fails %v, and the tests %v", got, want)
	}
	expect.Contains(t, expect.File(t, w.Bin("shipped/_offload/over_both.check.txt")), "kernels 2,")
}

func TestSharedLibrariesOverSharedLibrariesHaveOneRuntime(t *testing.T) {
	w := shippedWorkspace(t)
	w.Must("build", "//shipped:left", "//shipped:plain_shared_runtime", "//shipped:mixed_runtimes")
	w.Must("run", "//shipped:over_both")
	for _, file := range []string{"libleft.so", "plain_shared_runtime", "mixed_runtimes"} {
		expect.Contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("shipped/"+file)), "libcudart.so.12")
		expect.Lacks(t, llvm(t, "llvm-nm", "--defined-only", w.Bin("shipped/"+file)), "cudaRegisterFunction")
	}
	// The program takes the library that both list from the shared library, which exports it.
	expect.Lacks(t, llvm(t, "llvm-readelf", "-S", w.Bin("shipped/over_both")), ".nv_fatbin")
}

func TestTheCheckUnderHostLTOAndSanitizers(t *testing.T) {
	w := shippedWorkspace(t)
	for _, options := range [][]string{
		{"-c", "opt", "--copt=-flto", "--linkopt=-flto", "--strip=always"},
		{withClang, "--copt=-fsanitize=address", "--linkopt=-fsanitize=address"},
	} {
		passed := verdicts(t, w, append(options, "//shipped:forwards_check", "//shipped:cuda_unused_check", "//shipped:lost_cuda_registry_check", "//shipped:lost_cuda_template_check")...)
		if len(passed) != 4 || !passed["forwards"] || !passed["cuda_unused"] || passed["lost_cuda_registry"] || passed["lost_cuda_template"] {
			t.Errorf("with %v: %v", options, passed)
		}
		holds(t, w.Bin("shipped/cuda_unused"), "sm_80", "used_kernel")
	}
	// The real runtime reads the image as the program starts, under the sanitizer's eyes.
	bazeltest.Tool(t, "env", "ASAN_OPTIONS=detect_leaks=0", w.Bin("shipped/cuda_unused"))
}

func TestClangsHostObjectsAreValid(t *testing.T) {
	w := shippedWorkspace(t)
	w.Must("run", withClang, "//shipped:forwards")
	w.Must("test", withClang, "//shipped:forwards_check")
	holds(t, w.Bin("shipped/forwards"), "sm_80", "forwarding_kernel")
	for _, source := range []string{"declares", "defines"} {
		stem := w.Bin("shipped/_offload/forwards.lib/" + source + ".cu")
		before, _ := os.Stat(stem + ".empty.o")
		if after := expect.File(t, stem+".o"); int64(len(after)) != before.Size() {
			t.Errorf("%s.o has changed size", source)
		}
		expect.Lacks(t, bazeltest.Tool(t, "sh", "-c", `readelf -aW "$0" 2>&1`, stem+".o"), "Warning", "Error", "RSV[", "__nv_relfatbin\n")
	}
}

func TestASkippedTargetSaysWhatItNeeds(t *testing.T) {
	w := workspace(t)
	w.Write("skipped/kernel.cu", "")
	w.Write("skipped/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "cuda_library", "hip_library", "offload_binary")
cuda_library(name = "hopper", srcs = ["kernel.cu"], only_archs = [">=sm_90"])
cuda_library(name = "chosen", srcs = ["kernel.cu"], only_archs = select({"//conditions:default": ["sm_100"]}))
hip_library(name = "amd", srcs = ["kernel.cu"])
offload_binary(name = "over_hopper", deps = [":hopper"])
offload_binary(name = "over_amd", deps = [":amd"])
`)
	archs := bazeltest.Flag("archs=sm_72,sm_89")
	expect.Contains(t, w.Must("build", archs, "//skipped/...").Output,
		`//skipped:hopper, and all that depends on it, is skipped: its only_archs are [">=sm_90"], and the configured architectures are: sm_72, sm_89`,
		`//skipped:chosen, and all that depends on it, is skipped: its only_archs are ["sm_100"]`,
		"HIP code, and all that depends on it, is skipped: it needs a gfx architecture")
	out := w.MustFail("build", "-k", archs, "//skipped:over_hopper", "//skipped:over_amd")
	expect.Contains(t, out, "//skipped:hopper.needs_a_configured_GPU_that_matches_>=sm_90", "//skipped:amd", "an_AMD_GPU_among_the_configured_architectures")
	expect.Lacks(t, out, "@platforms//:incompatible")
}
