package offload

import (
	"testing"

	"rules_offload/internal/expect"
)

func TestRulesFollowTheBackendsThatADirectiveAdds(t *testing.T) {
	tr := newTree(t, files{
		"k.h":  "void k();",
		"k.cu": "#include \"k.h\"\n#if defined(__HIPCC__)\n#include <hip/hip_runtime.h>\n#elif defined(__CUDACC__)\n#include <cufft.h>\n#endif\nvoid k() {}",
	})
	tr.update()
	expect.Contains(t, tr.rules(""), `cuda_library(name = "k"`, `deps = ["@rules_offload//rules/libs:cufft"]`)

	const isCUDA, isCPU = `"@rules_offload//rules:backend_is_cuda": `, `"@rules_offload//rules:backend_is_cpu": `
	direct := func(line string) string {
		return tr.write(files{"BUILD.bazel": tr.buildFiles()["BUILD.bazel"] + "\n# gazelle:" + line + "\n"}).update()
	}
	direct("offload_backends cuda hip")
	expect.Contains(t, tr.rules(""), `offload_library(name = "k"`, isCUDA+`"cuda", "//conditions:default": "hip"`,
		`deps = select({ `+isCUDA+`["@rules_offload//rules/libs:cufft"], "//conditions:default": []`)

	// The CPU would get the default branch, which is HIP's.
	expect.Contains(t, direct("offload_backends cuda hip cpu"), "//:k chooses among other back ends than the [cuda hip cpu]")
	expect.Lacks(t, tr.rules(""), isCPU)
	tr.write(files{"BUILD.bazel": "# gazelle:offload_backends cuda hip cpu"})
	direct("offload_backend_define cpu SERIAL=2")
	expect.Contains(t, tr.rules(""), isCPU+`"cc"`, isCPU+`["SERIAL=2"]`)

	// The select() of macros that Gazelle wrote does not keep it from adding what new code needs.
	tr.write(files{"k.cu": "#include \"k.h\"\nvoid other();\nvoid k() { other(); }", "other.cc": "void other() {}"}).update()
	expect.Contains(t, tr.rules(""), `":other"`)
}
