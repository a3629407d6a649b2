//go:build all

package python_test

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

const useOperator = `
import os, torch, squash_torch
print("result", squash_torch.softsign(torch.tensor([1.0, -3.0])).tolist())
print("forms", [torch._C._dispatch_has_kernel_for_dispatch_key("squash::softsign", key) for key in ("CPU", "CUDA", "XPU")])
print("runtimes", sorted({os.path.realpath(line.split()[-1]) for line in open("/proc/self/maps") if "libcudart" in line}))
`

func TestTorchOperator(t *testing.T) {
	prefix := testtools.PyTorch(t)
	const versions = "import torch; print(torch.version.cuda, torch.compiled_with_cxx11_abi())"
	expect.Contains(t, newSite(t, prefix).run(versions), "12.9 True")
	runtime := strings.TrimSpace(bazeltest.Tool(t, "realpath", prefix+"/lib/libcudart.so.12"))

	for name, options := range map[string][]string{"the machine's C++ toolchain": nil, "the pinned one": wheelOptions(t)} {
		t.Run(name, func(t *testing.T) {
			w := workspace(t, "python", prefix, "")
			w.Must(append([]string{"test", bazeltest.Flag("archs=8.0+PTX"), "//squash_torch:all"}, options...)...)
			s := newSite(t, prefix)
			s.add("squash_torch", w.Path("squash_torch/__init__.py"))
			s.add("", w.Bin("squash_torch/_ops.for_wheel")+"/.")
			file := s.dir + "/squash_torch/_ops.so"
			exportsOnly(t, file, "PyInit__ops")
			isFreeOfBazel(t, file)
			expect.Contains(t, bazeltest.Tool(t, testtools.CUDA(t)+"/bin/cuobjdump", "-res-usage", file), "arch = sm_80", "Softsign")

			// The module has no runtime of its own, and the process has just PyTorch's.
			expect.Contains(t, bazeltest.Tool(t, "nm", "--dynamic", "--undefined-only", file), "__cudaRegisterFatBinary", "__cudaRegisterFunction")
			expect.Contains(t, s.run(useOperator), "result [0.5, -0.75]", "forms [True, True, False]", "runtimes ['"+runtime+"']")

			// An error of PyTorch's passes through the module's frames.
			s.fails("import torch, squash_torch; squash_torch.softsign(torch.tensor([True]))", "not implemented for 'Bool'")
			s.fails("import torch, squash_torch; squash_torch.softsign(torch.ones(3, 0))", "RuntimeError: softsign of an empty tensor, of shape [3, 0] and type Float")

			inBazel := newSite(t, prefix)
			expect.Contains(t, inBazel.run("import torch; torch.ops.load_library('"+w.Bin("squash_torch/_ops.so")+"'); print(torch.ops.squash.softsign(torch.ones(1)))"), "0.5")
		})
	}
}

func TestTorchTensorsThroughPybind11(t *testing.T) {
	prefix := testtools.PyTorch(t)
	w, s := workspace(t, "python", prefix, "").With("bound"), newSite(t, prefix)
	w.Must("build", bazeltest.Flag("archs=sm_80"), "//bound:all")
	s.add("", w.Bin("bound/bound.for_wheel")+"/.")
	exportsOnly(t, s.dir+"/bound.so", "PyInit_bound")
	expect.Contains(t, s.run("import torch, bound; print(bound.twice(torch.tensor([1, 2])).tolist())"), "[2, 4]")
	s.fails("import bound", "cannot open shared object file")
}
