package opencl

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// squares is 3x² + 100, and 1000 more for an odd x, for x from 7 down to 0.
const squares = "1247 208 1175 148 1127 112 1103 100"

func TestEmbeddedProgramsRun(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl:embedded")
	equal(t, "from SPIR-V, from source, and another package's program of the same name", onPoCL(t, w.Bin("opencl/embedded")),
		squares+"\n"+squares+"\n0 -1 -2 -3 -4 -5 -6 -7\n-cl-std=CL1.2 -cl-mad-enable, 0 binaries")
}

func TestFilesReachTheRunfiles(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl/host:run_file")
	program := w.Bin("opencl/host/run_file")
	files := program + ".runfiles/_main/opencl/"
	equal(t, "SPIR-V", onPoCL(t, program, files+"squares.spv"), squares)
	equal(t, "source whose define is overridden at run time", onPoCL(t, program, files+"squares.inlined.cl", "-DSCALE=0"), "1100 100 1100 100 1100 100 1100 100")
}

func TestEveryVersionInEveryFormat(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl/host:run_file", "//opencl:native", "//opencl:cl20", "//opencl:cl30", "//opencl:clcpp", "//opencl/builtins")
	for _, c := range []struct{ program, std, want string }{
		{"native", "CL1.2", squares},
		{"cl20", "CL3.0", squares}, // PoCL offers 1.2 and 3.0
		{"cl30", "CL3.0", squares},
		{"clcpp", "", "0 4 20 54 112 200 324 490"}, // PoCL compiles no C++
		{"builtins/builtins", "CL1.2", "8 -7 4294967295 5 -2 -7 101 91"},
	} {
		t.Run(c.program, func(t *testing.T) {
			stem, run := w.Bin("opencl/"+c.program), w.Bin("opencl/host/run_file")
			bazeltest.Tool(t, filepath.Join(testtools.PoCL(t), "bin/spirv-val"), "--target-env", "opencl2.2", stem+".spv")
			equal(t, "SPIR-V", onPoCL(t, run, stem+".spv"), c.want)
			if c.std != "" {
				equal(t, "source", onPoCL(t, run, stem+".inlined.cl", "-cl-std="+c.std), c.want)
			}
			checkPTX(t, stem+".compute_80.ptx", "sm_80")
			notes := bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/llvm-readelf"), "--notes", "--file-header", stem+".gfx90a.hsaco")
			expect.Contains(t, notes, "DYN", "run.kd", "amdgcn-amd-amdhsa--gfx90a")
		})
	}
}

// checkPTX also looks inside the machine code, since ptxas accepts a kernel that the optimizer has emptied.
func checkPTX(t *testing.T, ptx, gpu string) {
	t.Helper()
	bin, cubin := filepath.Join(testtools.CUDA(t), "bin"), filepath.Join(t.TempDir(), "out.cubin")
	bazeltest.Tool(t, filepath.Join(bin, "ptxas"), "-arch", gpu, "-o", cubin, ptx)
	code := bazeltest.Tool(t, filepath.Join(bin, "nvdisasm"), "--print-code", cubin)
	if !regexp.MustCompile(`\bSTG?\.E`).MatchString(code) {
		t.Errorf("%s stores nothing:\n%s", ptx, code)
	}
	if entries := regexp.MustCompile(`\.entry \w+`).FindAllString(expect.File(t, ptx), -1); len(entries) != 1 || entries[0] != ".entry run" {
		t.Errorf("the kernels of %s are %q, want run alone", ptx, entries)
	}
}

func TestPTXForEachGeneration(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl:native", bazeltest.Flag("archs=sm_75,sm_86:compute_80,sm_89,sm_90a,sm_100f,compute_120"))
	for virtual, gpu := range map[string]string{"75": "75", "80": "86", "89": "89", "90a": "90a", "100f": "100f", "120": "120"} {
		checkPTX(t, w.Bin("opencl/native.compute_"+virtual+".ptx"), "sm_"+gpu)
	}
}

func TestNativeCodeIsEmbeddedWhole(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl:dump", "//opencl:native")
	want := "gfx90a:" + expect.File(t, w.Bin("opencl/native.gfx90a.hsaco")) + "compute_80:" + expect.File(t, w.Bin("opencl/native.compute_80.ptx"))
	if bazeltest.Tool(t, w.Bin("opencl/dump")) != want {
		t.Error("the embedded bytes differ from the files")
	}
}

func TestPrintf(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl/host:run_file", "//opencl/builtins:printing")
	equal(t, "the output", onPoCL(t, w.Bin("opencl/host/run_file"), w.Bin("opencl/builtins/printing.spv")), "item 3\n0 1 2 3 4 5 6 7")
	notes := bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/llvm-readelf"), "--notes", w.Bin("opencl/builtins/printing.gfx90a.hsaco"))
	expect.Contains(t, notes, "amdhsa.printf", "item %d")
}

func TestExample(t *testing.T) {
	w := bazeltest.Shared(t).Copy("primes", filepath.Join(bazeltest.Checkout(), "examples/primes"))
	w.Must("build", "//primes")
	equal(t, "on PoCL", onPoCL(t, w.Bin("primes/primes")), "primes: 9592 below 100000, from SPIR-V, which is right")

	command := exec.Command(w.Bin("primes/primes"))
	command.Env = append(command.Environ(), "OCL_ICD_VENDORS="+t.TempDir())
	out, _ := command.Output()
	equal(t, "with no driver", string(out)+command.ProcessState.String(), "primes: no OpenCL device was found\nexit status 77")
}
