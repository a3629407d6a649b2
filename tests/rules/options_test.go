package rules

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestAttributesMeanWhatTheyDoInCcRules(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		workspace(t, "attributes").Must("test", compiler, "//attributes:all")
	})
}

func TestCommandLineOptionsReachBothHalves(t *testing.T) {
	w := workspace(t, "standard")
	expect.Contains(t, w.MustFail("build", "-k", "//standard:all"), "concepts.cu")
	w.Must("build", "--cxxopt=-std=c++20", "--copt=-DFROM_COPT", "//standard:all")
}

func TestHostLTODoesNotHideRegistrations(t *testing.T) {
	workspace(t, "diamond").Must("test", "--copt=-flto", "--linkopt=-flto", "--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib",
		"//diamond:cuda_check", "//diamond:hip_check")
}

var registerCount = regexp.MustCompile(`REG:(\d+)`)

func TestOptionsForPtxasAreForwarded(t *testing.T) {
	w := workspace(t, "options")
	w.Must("build", "//options:all")
	cubin := func(name string) string { return w.Bin("options/registers_" + name + ".cubin") }
	for name, limited := range map[string]bool{"plain": false, "ptxas_opts": true, "maxrregcount": true, "xptxas": true} {
		registers, _ := strconv.Atoi(registerCount.FindStringSubmatch(cuobjdump(t, "-res-usage", cubin(name)))[1])
		if (registers <= 32) != limited {
			t.Errorf("%s: %d registers", name, registers)
		}
	}
	expect.Contains(t, cuobjdump(t, "-sass", cubin("plain")), "FFMA")
	expect.Lacks(t, cuobjdump(t, "-sass", cubin("no_fmad")), "FFMA")
	expect.Contains(t, llvm(t, "llvm-readelf", "-S", cubin("debug")), ".debug_info")

	expect.Contains(t, w.MustFail("build", "//options:strict"), "expt-relaxed-constexpr")
}

func TestFeaturesAndCompilerOptions(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "options")
		w.Must("build", compiler, "//options:all")
		for _, language := range languages {
			image := func(feature string) string {
				if language == "cuda" {
					return w.Bin("options/cuda_" + feature + ".cubin")
				}
				return extract(t, w.Bin("options/hip_"+feature+".hsaco"))["gfx90a"][0]
			}
			sections := func(feature string) string { return llvm(t, "llvm-readelf", "-S", image(feature)) }
			expect.Lacks(t, sections("none"), ".debug_line", ".debug_info")
			expect.Contains(t, sections("offload_line_info"), ".debug_line")
			expect.Contains(t, sections("offload_device_debug"), ".debug_info")
			expect.Contains(t, expect.File(t, image("offload_device_debug")), "data\x00")

			if language == "cuda" {
				expect.Lacks(t, cuobjdump(t, "-sass", image("none")), "MUFU.SIN")
				expect.Contains(t, cuobjdump(t, "-sass", image("offload_fast_math")), "MUFU.SIN")
			} else {
				expect.Contains(t, llvm(t, "llvm-objdump", "-d", image("none")), "v_div_fixup_f32")
				expect.Lacks(t, llvm(t, "llvm-objdump", "-d", image("offload_fast_math")), "v_div_fixup_f32")
			}
		}
		_, name, _ := strings.Cut(compiler, "=")
		holds(t, w.Bin("options/cuda_own_options.fatbin"), "sm_80", "from_"+name+"_copts")
		holds(t, w.Bin("options/hip_own_options.hsaco"), "gfx90a", "from_clang_copts")
	})
}

func TestOptionFlags(t *testing.T) {
	w := workspace(t, "options")
	w.Must("build", bazeltest.Flag("nvcc_copts=-DKERNEL=by_nvcc"), bazeltest.Flag("clang_copts=-DKERNEL=by_clang"), bazeltest.Flag("host_copts=-DHOST_NAME=by_host"),
		"//options:cuda_maths", "//options:hip_maths")
	holds(t, w.Bin("options/cuda_maths"), "sm_80", "by_nvcc")
	holds(t, w.Bin("options/hip_maths"), "gfx90a", "by_clang")
	for _, language := range languages {
		expect.Contains(t, llvm(t, "llvm-nm", w.Bin("options/"+language+"_maths")), "by_host")
	}
}

func TestCompilationModes(t *testing.T) {
	w := workspace(t, "options")
	code := map[string]string{}
	for _, mode := range []string{"opt", "dbg", "fastbuild"} {
		w.Must("build", "-c", mode, "//options:cuda_maths", "//options:hip_maths")
		for _, language := range languages {
			program := w.Bin("options/" + language + "_maths")
			code[language+mode] = expect.File(t, extract(t, program)[defaultArch[language]][0])
			if asserts := strings.Contains(code[language+mode], "maths.cu\x00"); asserts == (mode == "opt") {
				t.Errorf("%s, -c %s: the kernel asserts: %v", language, mode, asserts)
			}
			if debug := strings.Contains(llvm(t, "llvm-dwarfdump", "--show-sources", program), "maths.cu"); debug != (mode == "dbg") {
				t.Errorf("%s, -c %s: the host half has debug information: %v", language, mode, debug)
			}
		}
	}
	for _, language := range languages {
		if code[language+"dbg"] != code[language+"fastbuild"] {
			t.Errorf("%s: -c dbg changes the device code", language)
		}
	}
}

func TestCompressShrinksPrograms(t *testing.T) {
	w := workspace(t, "options")
	const table = 1 << 20
	for _, level := range []string{"none", "speed", "size"} {
		w.Must("build", bazeltest.Flag("compress="+level), "//options:cuda_large", "//options:hip_large")
		for language, section := range map[string]string{"cuda": ".nv_fatbin", "hip": ".hip_fatbin"} {
			packed := t.TempDir() + map[string]string{"cuda": "/packed.fatbin", "hip": "/packed.hsaco"}[language]
			llvm(t, "llvm-objcopy", "-O", "binary", "--only-section="+section, w.Bin("options/"+language+"_large"), packed)
			if size := len(expect.File(t, packed)); (size > table) != (level == "none") || (level != "none" && size > table/10) {
				t.Errorf("%s, compress=%s: %d bytes", language, level, size)
			}
			holds(t, packed, defaultArch[language], "large_kernel")
		}
	}
}

func TestDeviceLTOInlinesAcrossFiles(t *testing.T) {
	w := workspace(t, "diamond")
	w.Must("build", "//diamond:cuda")
	expect.Contains(t, symbols(t, w.Bin("diamond/cuda"))["sm_80"], "left()")
	w.Must("test", bazeltest.Flag("device_lto"), bazeltest.Flag("archs=sm_80,sm_86:compute_80,compute_80"), "//diamond:cuda", "//diamond:cuda_check")
	holds(t, w.Bin("diamond/cuda"), "sm_80,sm_86", "top_kernel", "second_base_kernel", "base_table")
	expect.Lacks(t, symbols(t, w.Bin("diamond/cuda"))["sm_80"], "left()")
}

func TestVariantOutranksTheFlags(t *testing.T) {
	w := workspace(t, "options")
	w.Must("run", bazeltest.Flag("archs=gfx90a"), "//options:variant")
	holds(t, w.Bin("options/variant"), "sm_86", "maths_kernel")
}

func TestConditions(t *testing.T) {
	w := workspace(t, "options")
	for settings, want := range map[string]string{
		"archs=sm_80":                      "backend_is_cuda compiler_is_nvcc has_nvidia nvidia_only",
		"archs=sm_80 backend=openmp":       "backend_is_openmp compiler_is_nvcc has_nvidia nvidia_only",
		"archs=cpu":                        "backend_is_openmp compiler_is_nvcc",
		"archs=gfx90a cuda_compiler=clang": "amd_only backend_is_hip compiler_is_clang has_amd",
		"archs=sm_90a,gfx942":              "hopper backend_is_cuda compiler_is_nvcc has_amd has_nvidia",
		"archs=none":                       "backend_is_cpu compiler_is_nvcc no_offload",
	} {
		args := []string{"build", "//options:conditions"}
		for _, setting := range strings.Fields(settings) {
			args = append(args, bazeltest.Flag(setting))
		}
		w.Must(args...)
		if got := strings.Join(strings.Fields(expect.File(t, w.Bin("options/conditions.txt"))), " "); got != want {
			t.Errorf("%s: %s, want %s", settings, got, want)
		}
	}
}
