package offload

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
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

func TestRulesCUDAIsRewrittenOnlyOnRequest(t *testing.T) {
	tr := newTree(t, ofRulesCUDA)
	before := tr.buildFiles()
	diff, _ := tr.run("-mode=diff", fromRulesCUDA)
	expect.Contains(t, diff, `-load("@rules_cuda//cuda:defs.bzl"`, `+offload_binary(`)
	compare(t, before, tr.buildFiles())

	tr.update()
	expect.Contains(t, tr.rules("maths"), `cuda_objects(name = "scale"`)
	expect.Contains(t, tr.update(fromRulesCUDA, "maths"), "app/BUILD.bazel:2: rules_cuda is still used here")
	expect.Contains(t, tr.rules("maths"), `cuda_library(name = "scale"`)
	expect.Contains(t, tr.rules("app"), `"@rules_cuda//cuda:defs.bzl"`)
}

func TestLinksThatRulesCUDALeavesWithoutADeviceLinkAreReported(t *testing.T) {
	tr := newTree(t, ofRulesCUDA).write(files{"app/BUILD.bazel": ofRulesCUDA["app/BUILD.bazel"] + `
[cc_binary(name = name, deps = [":run"]) for name in ["looped"]]
cc_shared_library(name = "shared", deps = [":run"])
`})
	output := tr.update(fromRulesCUDA)
	expect.Contains(t, output, "app/BUILD.bazel: //app:looped, a cc_binary, reaches code with rdc", "//app:shared, a cc_shared_library, reaches")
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
