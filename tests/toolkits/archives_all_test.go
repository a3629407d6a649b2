//go:build all

package toolkits

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// CUDA 13 has two more archives, split from cuda_nvcc.
func TestArchivesOfCUDA13(t *testing.T) {
	dir, cuda := scratch(t), testtools.CUDA13(t)
	target := filepath.Join(cuda, testtools.CUDATarget)
	contents := map[string]map[string]string{
		"cuda_nvcc":   {},
		"cuda_crt":    {"include/crt": target + "/include/crt"},
		"libnvvm":     {"nvvm/bin": cuda + "/nvvm/bin", "nvvm/libdevice": cuda + "/nvvm/libdevice"},
		"cuda_cudart": {},
		"cuda_cccl":   {"include/cccl": target + "/include/cccl"},
	}
	for name := range strings.FieldsSeq("nvcc nvcc.profile cudafe++ ptxas nvlink fatbinary crt") {
		contents["cuda_nvcc"]["bin/"+name] = cuda + "/bin/" + name
	}
	for _, pattern := range []string{"include/*.h*", "lib/libcudart*", "lib/libcudadevrt.a"} {
		files, err := filepath.Glob(filepath.Join(target, pattern))
		expect.NoError(t, err)
		for _, file := range files {
			contents["cuda_cudart"][strings.TrimPrefix(file, target+"/")] = file
		}
	}
	entries := map[string]string{}
	for name, content := range contents {
		top := name + "-linux-x86_64-13.0.88-archive"
		links(t, filepath.Join(dir, top), content)
		bazeltest.Tool(t, "tar", "-C", dir, "-chf", filepath.Join(dir, top+".tar"), top)
		entries[name] = entry(t, filepath.Join(dir, top+".tar"))
	}
	without := func(left string) string {
		var kept string
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if name != left {
				kept += entries[name]
			}
		}
		return kept
	}

	const module, noCache = "offload.cuda(archives = {%s})", "--repository_cache="
	for _, name := range []string{"cuda_crt", "libnvvm"} {
		expect.Contains(t, workspace(t, module, without(name)).MustFail("fetch", noCache, "--repo=@offload_cuda"), "Add the vendor's archive "+name)
	}
	w := workspace(t, module, without(""))
	w.Must("build", noCache, "//app:cuda")
	expect.Contains(t, w.MustFail("build", noCache, "@rules_offload//rules/libs:cufft_static"), "only before CUDA 13", "depend on :cufft")
}
