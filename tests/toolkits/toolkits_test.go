// Package toolkits tests each origin of a toolkit, and what a build fetches.
package toolkits

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

func workspace(t *testing.T, format string, args ...any) *bazeltest.Workspace {
	module := `use_repo(offload, "offload_cuda", "offload_hip_nvidia", "offload_rocm")` + "\n" + fmt.Sprintf(format, args...)
	return bazeltest.Named(t, "toolkits", module).With("app")
}

// scratch returns a new folder that, unlike one in /tmp, the sandbox can see.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp(filepath.Dir(workspace(t, "").Dir), "scratch")
	expect.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// links makes a tree of symbolic links, from name to target.
func links(t *testing.T, dir string, targets map[string]string) string {
	for name, target := range targets {
		expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		expect.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	return dir
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	w := workspace(t, "").With("large")
	w.Must("clean", "--expunge")
	w.Must("build", bazeltest.Flag("archs=none"), "//...")
	if fetched := w.Fetched(); len(fetched) > 0 {
		t.Errorf("archs=none fetched %v", fetched)
	}
	w.Must("test", bazeltest.Flag("archs=sm_80"), "//app:all")
	if fetched := w.Fetched(); !slices.Equal(fetched, []string{"offload_cuda"}) {
		t.Errorf("a build for sm_80 fetched %v", fetched)
	}
}

func TestInstalledCUDA(t *testing.T) {
	prefix := testtools.CUDA(t)
	target := filepath.Join(prefix, testtools.CUDATarget)
	cuda := links(t, scratch(t), map[string]string{"bin": prefix + "/bin", "nvvm": prefix + "/nvvm", "include": target + "/include", "lib64": target + "/lib"})
	w := workspace(t, "offload.cuda(path = %q)\noffload.rocm(path = %q)", cuda, "no/such/folder")
	w.Must("test", "//app:cuda_check")
	expect.Contains(t, w.MustFail("build", "//app:hip"), `offload.rocm(path = "no/such/folder") names no folder`, "use the pinned toolkit")
}

func TestInstalledROCmAndItsOtherLibraries(t *testing.T) {
	prefix, rocm := testtools.ROCm(t), scratch(t)
	targets := map[string]string{"include/hip": prefix + "/include/hip", "share/hip": prefix + "/share/hip", "amdgcn": prefix + "/amdgcn"}
	libraries, _ := filepath.Glob(prefix + "/lib/*.so*")
	for _, library := range libraries {
		targets["lib/"+filepath.Base(library)] = library
	}
	links(t, rocm, targets)
	// AMD's maths libraries take gigabytes, so small ones stand in their places.
	for name, header := range map[string]string{"hipblas": "hipblas/hipblas.h", "rocblas": "rocblas/rocblas.h", "rocsolver": "rocsolver/rocsolver.h", "rccl": "rccl/rccl.h", "other": "other.h"} {
		source := filepath.Join(rocm, "include", header)
		expect.NoError(t, os.MkdirAll(filepath.Dir(source), 0o777))
		expect.NoError(t, os.WriteFile(source, fmt.Appendf(nil, "int %s();\n#ifdef DEFINE\nint %[1]s() { return 1; }\n#endif\n", name), 0o666))
		soname := "lib" + name + ".so.2"
		bazeltest.Tool(t, "g++", "-x", "c++", "-DDEFINE", "-shared", "-fPIC", "-Wl,-soname="+soname, source, "-o", filepath.Join(rocm, "lib", soname))
	}
	links(t, rocm, map[string]string{"lib/rocblas/library/kernels.dat": rocm + "/include/other.h", "share/rccl/algorithms.xml": rocm + "/include/other.h"})

	w := workspace(t, "offload.rocm(path = %q)\noffload.llvm(path = %q)\noffload.cuda(path = %q)", rocm, testtools.LLVM(t), rocm)
	w.Must("test", "//app:hip_check", "//app:installed_test")
	for library, data := range map[string]string{"librccl.so.2": "../share/rccl/algorithms.xml", "librocblas.so.2": "rocblas/library/kernels.dat"} {
		_, loaded, _ := strings.Cut(bazeltest.Tool(t, "ldd", w.Bin("app/installed_test")), library+" => ")
		folder, _, _ := strings.Cut(loaded, library)
		bazeltest.Tool(t, "cat", folder+data)
	}
	expect.Contains(t, w.MustFail("build", "//app:cuda"), "has no bin/nvcc", "complete toolkit")
	expect.Contains(t, w.MustFail("build", "@rules_offload//rules/libs:rocfft"), "has no lib/librocfft.so", "rules/libs:rocfft")
}

// entry spells a file as an item of `archives`.
func entry(t *testing.T, file string) string {
	return fmt.Sprintf(`"file://%s": %q,`, file, sum(t, file))
}

func sum(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	expect.NoError(t, err)
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func TestArchivesAsTheVendorsShipThem(t *testing.T) {
	dir, cuda, rocm := scratch(t), testtools.CUDA(t), testtools.ROCm(t)
	target := filepath.Join(cuda, testtools.CUDATarget)
	var nvidia, amd string
	// A component that no target needs is not fetched, so this one need not exist.
	manifest := `{"release_label": "12.9.1", "libcufft": {"linux-x86_64": {"relative_path": "libcufft.tar.xz", "sha256": "` + strings.Repeat("0", 64) + `"}}`
	for file, content := range map[string]map[string]string{
		"cuda_nvcc-linux-x86_64-12.9.86-archive.tar": {
			"bin/nvcc": cuda + "/bin/nvcc", "bin/nvcc.profile": cuda + "/bin/nvcc.profile", "bin/cudafe++": cuda + "/bin/cudafe++",
			"bin/ptxas": cuda + "/bin/ptxas", "bin/nvlink": cuda + "/bin/nvlink", "bin/fatbinary": cuda + "/bin/fatbinary", "bin/crt": cuda + "/bin/crt",
			"nvvm/bin": cuda + "/nvvm/bin", "nvvm/libdevice": cuda + "/nvvm/libdevice", "include/crt": target + "/include/crt",
		},
		"cuda_cudart-linux-x86_64-12.9.79-archive.tar.gz": {
			"include": target + "/include", "lib/libcudart_static.a": target + "/lib/libcudart_static.a", "lib/libcudadevrt.a": target + "/lib/libcudadevrt.a",
			"lib/libcudart.so": target + "/lib/libcudart.so", "lib/libcudart.so.12": target + "/lib/libcudart.so.12",
		},
	} {
		top, _, _ := strings.Cut(file, ".tar")
		links(t, filepath.Join(dir, top), content)
		bazeltest.Tool(t, "tar", "-C", dir, "-chaf", filepath.Join(dir, file), top)
		nvidia += entry(t, filepath.Join(dir, file))
		component, _, _ := strings.Cut(file, "-")
		manifest += fmt.Sprintf(`, %q: {"linux-x86_64": {"relative_path": %q, "sha256": %q}}`, component, file, sum(t, filepath.Join(dir, file)))
	}
	for name, content := range map[string]map[string]string{
		"hip-dev":          {"include/hip": rocm + "/include/hip", "share/hip": rocm + "/share/hip"},
		"hip-runtime-amd":  {"lib/libamdhip64.so.6": rocm + "/lib/libamdhip64.so.6"},
		"rocm-device-libs": {"lib/llvm/lib/clang/19/lib/amdgcn": rocm + "/amdgcn"},
	} {
		linked, tree := filepath.Join(dir, name+".links"), filepath.Join(dir, name)
		links(t, linked+"/opt/rocm-6.4.3", content)
		bazeltest.Tool(t, "cp", "-RL", linked, tree)
		expect.NoError(t, os.Mkdir(tree+"/DEBIAN", 0o755))
		expect.NoError(t, os.WriteFile(tree+"/DEBIAN/control", []byte("Package: "+name+"\nVersion: 6.4.3\nArchitecture: amd64\nMaintainer: none\nDescription: a test\n"), 0o666))
		bazeltest.Tool(t, "dpkg-deb", "-Zgzip", "-z1", "--build", tree, tree+".deb")
		amd += entry(t, tree+".deb")
	}

	const noCache = "--repository_cache="
	w := workspace(t, "offload.cuda(archives = {%s})\noffload.rocm(archives = {%s})\noffload.llvm(path = %q)", nvidia, amd, testtools.LLVM(t))
	w.Must("test", noCache, "//app:cuda_check", "//app:hip_library")

	expect.NoError(t, os.WriteFile(dir+"/redistrib.json", []byte(manifest+"}"), 0o666))
	w = workspace(t, "offload.cuda(manifest = {%s})", entry(t, dir+"/redistrib.json"))
	w.Must("test", noCache, "//app:cuda_check")
	expect.Contains(t, w.MustFail("build", noCache, "--keep_going", "@rules_offload//rules/libs:cufft", "@rules_offload//rules/libs:curand"),
		"cannot download an archive of offload.cuda from file://"+dir+"/libcufft.tar.xz", "lists no libcurand for linux-x86_64")

	w = workspace(t, `offload.rocm(archives = {"file://%s/hip-dev.deb": "%064d"})`, dir, 0)
	expect.Contains(t, w.MustFail("fetch", noCache, "--repo=@offload_rocm"), "wrong checksum for an archive of offload.rocm", "Correct its entry in `archives`")
}

func TestCUDA13(t *testing.T) {
	w := workspace(t, `offload.cuda(version = "13.0")`)
	for _, name := range []string{"pi", "statistics", "heat"} {
		w.Copy(name, filepath.Join(bazeltest.Checkout(), "examples", name))
		defer os.RemoveAll(w.Path(name))
	}
	w.Must("test", bazeltest.Flag("archs=sm_110"), "//pi:all", "//statistics:check", "//heat:check", "--test_tag_filters=-gpu")
	expect.Contains(t, bazeltest.Tool(t, testtools.CUDA13(t)+"/bin/cuobjdump", "-res-usage", w.Bin("pi/pi")), "arch = sm_110", "Integrate")
	w.Must("test", bazeltest.Flag("archs=sm_80"), bazeltest.Flag("device_lto"), "//app:cuda_check")
	w.Must("test", bazeltest.Flag("archs=sm_80"), bazeltest.Flag("cuda_compiler=clang"), "//app:cuda_check")
	expect.Contains(t, w.MustFail("build", "--nobuild", bazeltest.Flag("archs=sm_70"), "//app:cuda"), "//app:cuda: CUDA 13.0 cannot compile for sm_70", "offload.cuda")

	w = workspace(t, `offload.cuda(version = "11.8")`)
	expect.Contains(t, w.MustFail("build", "//app:cuda"), "the pinned versions are 12.4, 12.6, 12.8, 12.9, 13.0")
}
