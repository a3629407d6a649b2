package rules

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestDeviceImages(t *testing.T) {
	w := workspace(t, "images", "diamond")
	archs := bazeltest.Flag("archs=sm_80,sm_90,compute_90,gfx90a,gfx1100")
	w.Must("build", archs, "//images:all")
	holds(t, w.Bin("images/fatbin.fatbin"), "sm_80,sm_90", "image_kernel")
	expect.Contains(t, cuobjdump(t, "-ptx", w.Bin("images/fatbin.fatbin")), ".target sm_90")
	holds(t, w.Bin("images/hsaco.hsaco"), "gfx1100,gfx90a", "image_kernel")
	expect.Contains(t, cuobjdump(t, "-sass", w.Bin("images/chosen/name.cubin")), "code for sm_86", "image_kernel")
	expect.Contains(t, expect.File(t, w.Bin("images/chosen/name.ptx")), ".target sm_86", ".entry image_kernel")
	holds(t, w.Bin("images/cuda_linked.fatbin"), "sm_80,sm_90", "linked_kernel", "base_table")
	holds(t, w.Bin("images/hip_linked.hsaco"), "gfx1100,gfx90a", "linked_kernel", "base_table")

}

func TestSharedLibraries(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "shared", "diamond")
		w.Must("test", compiler, "//shared:all")
		exports := func(file string) string {
			return llvm(t, "llvm-nm", "-D", "--defined-only", "-j", w.Bin("shared/"+file))
		}
		for _, language := range languages {
			plugin := language + "_plugin.abi3.so"
			holds(t, w.Bin("shared/"+plugin), defaultArch[language], "top_kernel", "second_base_kernel")
			if got := strings.Fields(exports(plugin)); len(got) != 1 || got[0] != "plugin_entry" {
				t.Errorf("%s exports %v", plugin, got)
			}
			expect.Lacks(t, llvm(t, "llvm-readelf", "-S", w.Bin("shared/"+language+"_plugin_test")), ".nv_fatbin", ".hip_fatbin")

			// A program and a library that share RDC code must each register their own copy.
			expect.Lacks(t, exports("lib"+language+"_open.so"), "__fatbinwrap", "__cudaRegisterLinkedBinary", "__hip_fatbin", "__hip_gpubin_handle")
			holds(t, w.Bin("shared/"+language+"_own_copy_test"), defaultArch[language], "top_kernel")
		}
	})
}

func TestAProgramHasOneRuntime(t *testing.T) {
	w := workspace(t, "shared", "diamond")
	w.Must("build", "//shared:all", "//diamond:cuda")
	expect.Contains(t, bazeltest.Tool(t, "ldd", w.Bin("shared/cuda_default_linking_test")), "libcudart.so.12 => /")
	for _, program := range []string{"shared/static_runtime_test", "diamond/cuda"} {
		expect.Lacks(t, bazeltest.Tool(t, "ldd", w.Bin(program)), "libcudart", "libcuda.so")
		// The device runtime joins only a program whose kernels launch kernels.
		expect.Lacks(t, llvm(t, "llvm-nm", w.Bin(program)), "cuda_device_runtime")
		expect.Lacks(t, symbols(t, w.Bin(program))["sm_80"], "cudaCDP")
	}
	expect.Contains(t, llvm(t, "llvm-nm", w.Bin("shared/nested")), "cuda_device_runtime")
	holds(t, w.Bin("shared/nested"), "sm_80", "parent_kernel", "child_kernel", "cudaCDP")

	w.Must("build", "--@rules_offload//rules/libs:cuda_runtime=@rules_offload//rules/libs:cuda_runtime_shared", "//diamond:cuda")
	expect.Contains(t, bazeltest.Tool(t, "ldd", w.Bin("diamond/cuda")), "libcudart.so.12 => /")
}

func TestEveryHostLinker(t *testing.T) {
	w := workspace(t, "diamond")
	for _, linker := range []string{"bfd", "gold", "lld"} {
		w.Must("test", "--linkopt=-fuse-ld="+linker, "--linkopt=-Wl,--gc-sections", "--linkopt=-B"+filepath.Join(testtools.LLVM(t), "bin"),
			"--features=-supports_start_end_lib", "//diamond:cuda_check", "//diamond:hip_check", "//diamond:cuda_archives_test", "//diamond:hip_archives_test")
		for _, language := range languages {
			holds(t, w.Bin("diamond/"+language+"_archives_test"), defaultArch[language], "top_kernel", "second_base_kernel")
		}
	}
}

func TestImportedArchivesJoinBothLinks(t *testing.T) {
	w := workspace(t, "imports")
	compilers := map[string][]string{
		"cuda": {filepath.Join(testtools.CUDA(t), "bin/nvcc"), "-arch=sm_80", "-dc"},
		"hip": {
			filepath.Join(testtools.LLVM(t), "bin/clang++"), "--no-default-config", "--target=x86_64-linux-gnu", "-x", "hip",
			"--rocm-path=" + testtools.ROCm(t), "--offload-arch=gfx90a", "-fgpu-rdc", "-O2", "-c",
		},
	}
	for language, command := range compilers {
		var objects []string
		for _, source := range []string{"used", "launched", "unwanted"} {
			objects = append(objects, filepath.Join(t.TempDir(), source+".o"))
			bazeltest.Tool(t, command[0], append(command[1:], w.Path("imports/vendor_"+source+".cu"), "-o", objects[len(objects)-1])...)
		}
		bazeltest.Tool(t, "ar", append([]string{"rcs", w.Path("imports/lib" + language + "_good.a")}, objects[:2]...)...)
		bazeltest.Tool(t, "ar", append([]string{"rcs", w.Path("imports/lib" + language + "_mixed.a")}, objects...)...)
	}

	// Code for gfx90a with "any" features serves a link for either setting.
	archs := bazeltest.Flag("archs=sm_80,gfx90a:xnack-")
	for language, arch := range map[string]string{"cuda": "sm_80", "hip": "gfx90a:xnack-"} {
		p := "//imports:" + language + "_"
		w.Must("test", archs, p+"whole", p+"whole_check", p+"only_referenced", p+"only_referenced_check")
		holds(t, w.Bin("imports/"+language+"_whole"), arch, "user_kernel", "vendor_kernel", "launched_kernel")
		holds(t, w.Bin("imports/"+language+"_only_referenced"), arch, "user_kernel", "vendor_kernel")
		expect.Lacks(t, symbols(t, w.Bin("imports/"+language+"_only_referenced"))[arch], "launched_kernel", "unwanted_kernel")
		// A member that only host code needs is not in the image then, and so must not link.
		expect.Contains(t, w.MustFail("build", archs, p+"only_launched"), "launched.o", "undefined reference")
		expect.Contains(t, w.MustFail("build", archs, p+"unwanted"), "never_shipped()", p+"unwanted_import", "unwanted.o")
	}
	expect.Contains(t, w.MustFail("build", bazeltest.Flag("archs=sm_75"), "//imports:cuda_whole"), "//imports:cuda_whole_import", "sm_75", "sm_80")
}
