package stockcompilers

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/recorder"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func (b build) architectures() []string {
	if b.compiler == hip {
		return strings.Fields(hipArchs)
	}
	return strings.Fields(cmp.Or(b.archs, defaultArchs))
}

const standard = "-std=c++17"

const buildHeader = `load("@rules_cc//cc:cc_library.bzl", "cc_library")
load(":program.bzl", "program")

cc_library(name = "recorder", srcs = ["recorder.c"], linkopts = [%q], linkstatic = True, alwayslink = True)
`

// buildOurs builds programs with the rules, in one Bazel command. Each is then at ours(w, b).
func buildOurs(w *bazeltest.Workspace, list []build, recorded bool) {
	text := fmt.Sprintf(buildHeader, recorder.LinkOption())
	command := []string{"build", "--keep_going"}
	for _, b := range list {
		language, compiler, deps := "cuda", b.compiler, ""
		if b.compiler == hip {
			language, compiler = hip, nvcc
		}
		if recorded {
			deps = ":recorder"
		}
		text += fmt.Sprintf("\nprogram(name = %q, language = %q, cuda_compiler = %q, srcs = %s, archs = %s, rdc = %s, device_lto = %s, features = %s, copts = %s, ptxas_opts = %s, deps = %s)\n",
			b, language, compiler, starlarkList(b.sources), starlarkList(strings.Join(b.architectures(), " ")), starlarkBool[b.rdc], starlarkBool[b.lto],
			starlarkList(b.feature), starlarkList(standard+" "+b.copts), starlarkList(b.ptxas), starlarkList(deps))
		command = append(command, "//corpus:"+b.String())
	}
	w.With("corpus")
	w.Write("corpus/recorder.c", recorder.Source)
	w.Write("corpus/BUILD.bazel", text)
	w.Must(command...)
}

func ours(w *bazeltest.Workspace, b build) string { return w.Bin("corpus/" + b.String()) }

var starlarkBool = map[bool]string{false: "False", true: "True"}

func starlarkList(words string) string {
	return strings.ReplaceAll(fmt.Sprintf("%q", strings.Fields(words)), " ", ", ")
}

// What a user of each driver writes for a feature of the rules.
var stockOptions = map[string]map[string]string{
	"cuda_extended_lambda": {nvcc: "--extended-lambda"},
	"offload_device_debug": {nvcc: "-G", clang: "-O0 -g --cuda-noopt-device-debug", hip: "-O0 -g"},
	"offload_line_info":    {nvcc: "-lineinfo", clang: "-gline-tables-only", hip: "-gline-tables-only"},
	"offload_fast_math":    {nvcc: "--use_fast_math", clang: clangFastMath, hip: clangFastMath},
}

const clangFastMath = "-ffast-math -fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals"

// A stockBuild runs the vendors' drivers as their manuals say, in a copy of the corpus.
type stockBuild struct {
	build
	t         *testing.T
	dir, cuda string
}

// buildStock builds a program with none of the project's code, and returns its path.
func buildStock(t *testing.T, cudaPrefix string, b build, recorded bool) string {
	s := stockBuild{b, t, t.TempDir(), cudaPrefix}
	if err := os.CopyFS(s.dir, os.DirFS("testdata/corpus")); err != nil {
		t.Fatal(err)
	}
	link := []string{"-o", "program"}
	if recorded {
		if err := os.WriteFile(filepath.Join(s.dir, "recorder.c"), []byte(recorder.Source), 0o666); err != nil {
			t.Fatal(err)
		}
		s.run("cc", []string{"-fPIC", "-c", "recorder.c"})
		link = append(link, "recorder.o")
		for _, option := range strings.Split(recorder.LinkOption(), ",")[1:] {
			link = append(link, "-Xlinker", option)
		}
	}
	options := strings.Fields(standard + " " + b.copts + " " + stockOptions[b.feature][b.compiler])
	switch b.compiler {
	case nvcc:
		s.withNvcc(options, link)
	case clang:
		s.withClang(options, link)
	case hip:
		s.withHIP(options, link)
	}
	return filepath.Join(s.dir, "program")
}

func (s stockBuild) run(program string, args ...[]string) {
	s.t.Helper()
	bazeltest.Tool(s.t, "env", append([]string{"-C", s.dir, program}, slices.Concat(args...)...)...)
}

func when(condition bool, words ...string) []string {
	if !condition {
		return nil
	}
	return words
}

// gencode spells the architectures for nvcc, with the given prefix in place of sm_.
func (s stockBuild) gencode(prefix string) []string {
	var options []string
	for _, arch := range s.architectures() {
		code, virtual, _ := strings.Cut(arch, ":")
		virtual = cmp.Or(virtual, strings.Replace(code, "sm_", "compute_", 1))
		options = append(options, "-gencode", "arch="+virtual+",code="+strings.Replace(code, "sm_", prefix, 1))
	}
	return options
}

// compile runs a driver on each source, and returns the objects.
func (s stockBuild) compile(driver string, options ...[]string) (objects []string) {
	for source := range strings.FieldsSeq(s.sources) {
		objects = append(objects, source+".o")
		s.run(driver, slices.Concat(options...), []string{"-c", source, "-o", source + ".o"})
	}
	return objects
}

func (s stockBuild) withNvcc(options, link []string) {
	options = slices.Concat(options, when(s.rdc, "-rdc=true"), when(s.ptxas != "", "-Xptxas", s.ptxas))
	code := s.gencode("sm_")
	if s.lto {
		code = s.gencode("lto_")
	}
	s.linkWithNvcc(s.compile(s.cuda+"/bin/nvcc", options, code), options, when(s.lto, "-dlto"), link)
}

func (s stockBuild) linkWithNvcc(args ...[]string) {
	s.run(s.cuda+"/bin/nvcc", slices.Concat(args...), s.gencode("sm_"))
}

// clangOptions choose the driver whose objects register themselves, as the rules do.
var clangOptions = []string{"--no-default-config", "--no-offload-new-driver", "-O3", "-fPIC"}

// withClang leaves the link to nvcc, since this driver of clang's has no device link.
func (s stockBuild) withClang(options, link []string) {
	options = append(options, "-x", "cuda", "--cuda-path="+filepath.Join(s.cuda, testtools.CUDATarget), "--ptxas-path="+s.cuda+"/bin/ptxas", "-B"+s.cuda+"/bin",
		// clang includes a header of cuRAND's, which the toolkit of the tests lacks.
		"-idirafter", filepath.Join(bazeltest.Checkout(), "rules/private/compilers/include/missing"), "--no-cuda-include-ptx=all")
	for _, arch := range s.architectures() {
		if number, isPTX := strings.CutPrefix(arch, "compute_"); isPTX {
			options = append(options, "--cuda-include-ptx=sm_"+number)
		} else {
			options = append(options, "--offload-arch="+arch)
		}
	}
	objects := s.compile(testtools.LLVM(s.t)+"/bin/clang++", clangOptions, options, when(s.rdc, "-fgpu-rdc"))
	s.linkWithNvcc(objects, when(!s.rdc, "--no-device-link"), when(s.feature == "offload_device_debug", "-G"), link)
}

func (s stockBuild) withHIP(options, link []string) {
	driver, rocm := testtools.LLVM(s.t)+"/bin/clang++", testtools.ROCm(s.t)
	common := slices.Concat(clangOptions, when(s.rdc, "-fgpu-rdc"), []string{"--rocm-path=" + rocm})
	for _, arch := range s.architectures() {
		common = append(common, "--offload-arch="+arch)
	}
	objects := s.compile(driver, common, options, []string{"-x", "hip"})
	// The rules' features belong to a library, so the link gets none. With one partition it writes one note of metadata, as theirs does.
	s.run(driver, common, objects, link, []string{"--hip-link", "-flto-partitions=1", "-L" + rocm + "/lib", "-Wl,--allow-shlib-undefined,-rpath," + rocm + "/lib"})
}
