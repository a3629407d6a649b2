package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// hostFlags are those of Bazel's own toolchain under -c opt.
const hostFlags = "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=1 -DNDEBUG -O2 -fPIC -fstack-protector -fno-omit-frame-pointer -ffunction-sections -fdata-sections"

const nvccProject = `cmake_minimum_required(VERSION 3.24)
project(work CUDA)
set(CMAKE_CUDA_STANDARD 17)
file(GLOB sources *.cu)
add_executable(work ${sources})
`

// With clang the sources are C++ with -x, which is the one compiler call that CMake's CUDA and HIP languages would make.
const clangProject = `cmake_minimum_required(VERSION 3.24)
project(work CXX)
set(CMAKE_CXX_STANDARD 17)
file(GLOB sources *.cu)
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
add_executable(work ${sources})
target_compile_options(work PRIVATE "SHELL:${OFFLOAD}")
target_link_libraries(work ${RUNTIME})
`

// cmake is the peer: CMake with Ninja, on the same compilers.
type cmake struct {
	b                     *testing.B
	bin, source, out, how string
}

func newCMake(b *testing.B, w *bazeltest.Workspace, compiler string) cmake {
	if compiler == "nvcc" {
		w.Write("work/CMakeLists.txt", nvccProject)
	} else {
		w.Write("work/CMakeLists.txt", clangProject)
	}
	return cmake{b, testtools.CMake(b), w.Path("work"), b.TempDir(), compiler}
}

func (c cmake) settings(archs []string) []string {
	if c.how == "nvcc" {
		return []string{
			"-DCMAKE_CUDA_COMPILER=" + testtools.CUDA(c.b) + "/bin/nvcc",
			"-DCMAKE_CUDA_ARCHITECTURES=" + strings.ReplaceAll(strings.Join(archs, "-real;"), "sm_", "") + "-real",
			"-DCMAKE_CUDA_FLAGS=-Xcompiler=" + strings.ReplaceAll(hostFlags, " ", ","),
		}
	}
	rocm, cuda := testtools.ROCm(c.b), filepath.Join(testtools.CUDA(c.b), testtools.CUDATarget)
	offload, runtime := "-x hip --rocm-path="+rocm, rocm+"/lib/libamdhip64.so;-Wl,--allow-shlib-undefined"
	if c.how == "clang" {
		missing := filepath.Join(bazeltest.Checkout(), "rules/private/compilers/include/missing")
		offload = fmt.Sprintf("-x cuda --cuda-path=%s --ptxas-path=%s/bin/ptxas -B%[2]s/bin -idirafter %s", cuda, testtools.CUDA(c.b), missing)
		runtime = cuda + "/lib/libcudart_static.a"
	}
	return []string{
		"-DCMAKE_CXX_COMPILER=" + testtools.LLVM(c.b) + "/bin/clang++",
		"-DCMAKE_CXX_FLAGS=--no-default-config --target=x86_64-linux-gnu -w " + hostFlags,
		"-DOFFLOAD=" + offload + " --no-offload-new-driver -Xarch_device -O3 --offload-arch=" + strings.Join(archs, " --offload-arch="),
		"-DRUNTIME=" + runtime,
	}
}

// build returns Ninja's time, less CMake's own, and its critical path: the longest compile and the link.
func (c cmake) build(archs []string) (wall, critical float64) {
	ninja := filepath.Join(c.bin, "ninja")
	bazeltest.Tool(c.b, filepath.Join(c.bin, "cmake"), append(c.settings(archs), "-S", c.source, "-B", c.out, "-GNinja", "-DCMAKE_MAKE_PROGRAM="+ninja)...)
	wall = seconds(func() { bazeltest.Tool(c.b, ninja, "-C", c.out, "-j", strconv.Itoa(runtime.NumCPU())) })

	log, err := os.ReadFile(filepath.Join(c.out, ".ninja_log"))
	expect.NoError(c.b, err)
	longest := map[bool]float64{}
	for line := range strings.Lines(string(log)) {
		var start, end, modified float64
		var output string
		if _, err := fmt.Sscan(line, &start, &end, &modified, &output); err == nil {
			longest[output == "work"] = max(longest[output == "work"], (end-start)/1000)
		}
	}
	return wall, longest[true] + longest[false]
}
