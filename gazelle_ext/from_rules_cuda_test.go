package offload

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

const fromRulesCUDA = "-offload_from=rules_cuda"

// ofRulesCUDA is a project of rules_cuda. Its sources fail to compile if an option is lost.
var ofRulesCUDA = files{
	"maths/scale.cuh": "__device__ float scale(float x);\n",
	"maths/scale.cu":  "#include \"maths/scale.cuh\"\n__device__ float scale(float x) { return FACTOR * x; }\n",
	"maths/BUILD.bazel": `load("@rules_cuda//cuda:defs.bzl", "cuda_objects", "requires_cuda")
cuda_objects(
    name = "scale",
    srcs = ["scale.cu"],
    hdrs = ["scale.cuh"],
    host_local_defines = ["FACTOR=2"],
    ptxasopts = ["-maxrregcount=64"],
    target_compatible_with = requires_cuda(),
    visibility = ["//visibility:public"],
)
`,
	"app/run.cu": `#include "maths/scale.cuh"
static_assert(sizeof(GREETING) == sizeof("it's $5") && __cplusplus == 202002L);
#if !defined(__CUDA_ARCH__) && !defined(__FAST_MATH__)
#error the host compiler's option is lost
#endif
template <class F> __global__ void apply(F f, float *x) { *x = scale(f(*x)); }
int main(int count, char **) { if (count > 1) apply<<<1, 1>>>([] __device__(float x) { return x; }, nullptr); }
`,
	"app/check.cu": "__global__ void nothing() {}\nint main() {}\n",
	"app/BUILD.bazel": `load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("@rules_cuda//cuda:defs.bzl", "cuda_library", "cuda_test")
COPTS = ["--std", "c++20", "-Xcompiler", "-ffast-math"] + select({
    "@rules_cuda//cuda:compiler_is_nvcc": ["--expt-extended-lambda", "--restrict"],
    "//conditions:default": [],
})
cuda_library(name = "run", srcs = ["run.cu"], copts = COPTS, local_defines = ["GREETING=\"it's $5\""], rdc = True, deps = ["//maths:scale"])
cc_binary(name = "app", deps = [":run"])
cc_test(name = "app_test", deps = select({"@rules_cuda//cuda:is_enabled": [":run"], "//conditions:default": []}))
cc_binary(name = "libapp.so", linkshared = True, deps = [":run"])
cuda_test(name = "check", srcs = ["check.cu"], archs = ["sm_80"], host_linkopts = ["-lm"], deps = ["@cuda//:cuda_runtime"])
`,
}

func TestAProjectOfRulesCUDABuildsAfterOneRun(t *testing.T) {
	tr := newTree(t, ofRulesCUDA)
	tr.update(fromRulesCUDA)
	if diff, status := tr.run("-mode=diff"); status != 0 {
		t.Errorf("a plain run is not idle:\n%s", diff)
	}
	bazeltest.Contains(t, tr.rules("app"), `offload_binary(name = "app"`, `offload_test(name = "app_test"`, `offload_binary(name = "libapp.so"`)

	const name = "from_rules_cuda"
	w := bazeltest.Named(t, "gazelle", fmt.Sprintf("bazel_dep(name = %q)\nlocal_path_override(module_name = %[1]q, path = \"trees/%[1]s\")\n", name))
	for _, contents := range []files{ofRulesCUDA, tr.buildFiles(), {"MODULE.bazel": fmt.Sprintf("module(name = %q)\n%s", name, defaultModule)}} {
		for file, text := range contents {
			w.Write(filepath.Join("trees", name, file), text)
		}
	}
	w.Must("build", "--@rules_offload//rules:archs=sm_80", "--aspects=@rules_offload//rules:defs.bzl%offload_check",
		"@"+name+"//...", "@"+name+"//app:app", "@"+name+"//app:check")
	bazeltest.Tool(t, w.Bin("external/"+name+"+/app/app"))
}

func TestRulesCUDAIsRewrittenOnlyOnRequest(t *testing.T) {
	tr := newTree(t, ofRulesCUDA)
	before := tr.buildFiles()
	diff, _ := tr.run("-mode=diff", fromRulesCUDA)
	bazeltest.Contains(t, diff, `-load("@rules_cuda//cuda:defs.bzl"`, `+offload_binary(`)
	compare(t, before, tr.buildFiles())

	tr.update()
	bazeltest.Contains(t, tr.rules("maths"), `cuda_objects(name = "scale"`)
	bazeltest.Contains(t, tr.update(fromRulesCUDA, "maths"), "app/BUILD.bazel:2: rules_cuda is still used here")
	bazeltest.Contains(t, tr.rules("maths"), `cuda_library(name = "scale"`)
	bazeltest.Contains(t, tr.rules("app"), `"@rules_cuda//cuda:defs.bzl"`)
}

func TestLinksThatRulesCUDALeavesWithoutADeviceLinkAreReported(t *testing.T) {
	tr := newTree(t, ofRulesCUDA).write(files{"app/BUILD.bazel": ofRulesCUDA["app/BUILD.bazel"] + `
[cc_binary(name = name, deps = [":run"]) for name in ["looped"]]
cc_shared_library(name = "shared", deps = [":run"])
`})
	output := tr.update(fromRulesCUDA)
	bazeltest.Contains(t, output, "app/BUILD.bazel: //app:looped, a cc_binary, reaches code with rdc", "//app:shared, a cc_shared_library, reaches")
	if count := strings.Count(output, "reaches code with rdc"); count != 2 {
		t.Errorf("%d links are reported:\n%s", count, output)
	}
}

func TestAFailedMoveFromRulesCUDAWritesNothing(t *testing.T) {
	tr := newTree(t, ofRulesCUDA).write(files{"BUILD.bazel": "# gazelle:offload_unresolved error\n", "lost/lost.cu": "#include \"nowhere.h\"\n"})
	before := tr.buildFiles()
	if output, status := tr.run(fromRulesCUDA); status == 0 {
		t.Errorf("the run succeeds:\n%s", output)
	}
	compare(t, before, tr.buildFiles())
}
