package rules

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestHeadersOfDependenciesOutrankTheToolkit(t *testing.T) {
	workspace(t, "as_cc").Must("build", "//as_cc:cuda_own_headers", "//as_cc:hip_own_headers", "//as_cc:own_private_headers")
}

// oneRuntime runs a program whose threads come from clang's code and from GCC's.
func oneRuntime(t *testing.T, program string) {
	t.Helper()
	bazeltest.Tool(t, program)
	loaded := bazeltest.Tool(t, "ldd", program)
	expect.Contains(t, loaded, "libomp.so")
	expect.Lacks(t, loaded, "libgomp")
}

func TestHostThreadsHaveOneRuntime(t *testing.T) {
	w := workspace(t, "as_cc")
	w.Must("build", "//as_cc:hip_threads")
	oneRuntime(t, w.Bin("as_cc/hip_threads"))
	expect.Lacks(t, w.Must("cquery", "deps(//as_cc:hip_for_gcc + //as_cc:cuda_threads)").Stdout, "offload_openmp")
}

func TestOptionsForGCCDoNotStopClang(t *testing.T) {
	w := workspace(t, "as_cc")
	w.Must("build", "//as_cc:hip_for_gcc")
	holds(t, w.Bin("as_cc/hip_for_gcc"), "gfx90a", "multiply_add")
	expect.Contains(t, llvm(t, "llvm-objdump", "-d", w.Bin("as_cc/_offload/hip_for_gcc.lib/kernel.cu.o")), "endbr64")
}

func TestContractionIsOffInBothHalves(t *testing.T) {
	w := workspace(t, "as_cc")
	w.Must("build", "//as_cc:no_contraction")
	code := cuobjdump(t, "-sass", w.Bin("as_cc/no_contraction.cubin"))
	expect.Contains(t, code, "FMUL", "FADD")
	expect.Lacks(t, code, "FFMA")
}

var perFileCopts = []string{
	`--per_file_copt=//per_file:by_l.*\.cc$@-DLIST=1\,2`,
	`--per_file_copt=^per_file/by_(path|none)@-DBY_PATH`,
	`--per_file_copt=per_file,-left_out@-UAFTER_COPTS,-DAFTER_COPTS=1`,
}

func TestPerFileCopt(t *testing.T) {
	workspace(t, "per_file").Must(append([]string{"build", "//per_file:all"}, perFileCopts...)...)
}

// measure runs `bazel coverage`, and checks the counts that the toolchain's gcov gave for halves.cu.
func measure(t *testing.T, flags []string, languages ...string) {
	w := workspace(t, "covered")
	args := append([]string{"coverage", "--coverage_output_generator=//covered:merger", "--coverage_report_generator=//covered:merger"}, flags...)
	for _, language := range languages {
		args = append(args, "//covered:"+language+"_test")
	}
	w.Must(args...)
	for _, language := range languages {
		counts := map[int]int{}
		for reports := json.NewDecoder(strings.NewReader(expect.File(t, w.Path("bazel-testlogs/covered/"+language+"_test/coverage.dat")))); reports.More(); {
			var report struct {
				Files []struct {
					File  string
					Lines []struct {
						Number int `json:"line_number"`
						Count  int
					}
				}
			}
			if err := reports.Decode(&report); err != nil {
				t.Fatal(err)
			}
			for _, file := range report.Files {
				for _, line := range file.Lines {
					if file.File == "covered/halves.cu" && line.Number >= 2 && line.Number <= 4 {
						counts[line.Number] = line.Count
					}
				}
			}
		}
		if want := map[int]int{2: 3, 3: 0, 4: 3}; !maps.Equal(counts, want) {
			t.Errorf("%s: the lines ran %v times, want %v", language, counts, want)
		}
	}
}

func TestCoverageReportsTheHostHalf(t *testing.T) { measure(t, nil, "cuda", "hip") }
