package rulescuda

import (
	"fmt"
	"strings"
	"testing"

	bzl "github.com/bazelbuild/buildtools/build"
)

var usual = reposOf(nil)

const (
	oldLoad = `load("@rules_cuda//cuda:defs.bzl", "cuda_library")` + "\n"
	newLoad = `load("@rules_offload//rules:defs.bzl", "cuda_library")` + "\n"
)

// flat returns a BUILD file on one line, in buildifier's order.
func flat(t *testing.T, text string) string {
	t.Helper()
	file, err := bzl.ParseBuild("BUILD", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return tighten.Replace(strings.Join(strings.Fields(string(bzl.Format(file))), " "))
}

// check translates a text, and expects one warning for each of some phrases. A second translation must change nothing.
func check(t *testing.T, text, want string, warnings ...string) {
	t.Helper()
	result, err := Rewrite("BUILD", []byte(text), usual)
	if err != nil {
		t.Fatal(err)
	}
	if result.Text == nil {
		result.Text = []byte(text)
	}
	if got, want := flat(t, string(result.Text)), flat(t, want); got != want {
		t.Errorf("from %s\ngot  %s\nwant %s", text, got, want)
	}
	if len(result.Warnings) != len(warnings) {
		t.Fatalf("from %s\ngot the warnings %v, want %q", text, result.Warnings, warnings)
	}
	for i, note := range result.Warnings {
		if got := fmt.Sprint(note.Line, ": ", note.Text); !strings.Contains(got, warnings[i]) {
			t.Errorf("got the warning %q, want %q", got, warnings[i])
		}
	}
	if again, err := Rewrite("BUILD", result.Text, usual); err != nil || again.Text != nil {
		t.Errorf("a second translation gives %v\n%s", err, again.Text)
	}
}

func TestAttributes(t *testing.T) {
	for _, c := range [][]string{
		{`srcs = ["a.cu"], rdc = True, alwayslink = 1, includes = ["i"]`, `srcs = ["a.cu"], rdc = True, alwayslink = 1, includes = ["i"]`},
		{`ptxasopts = ["-v"], host_linkopts = ["-lm"]`, `ptxas_opts = ["-v"], linkopts = ["-lm"]`},
		{`host_linkopts = ["-lm"], linkopts = ["-w"]`, `linkopts = ["-lm"]`, `2: linkopts = ["-w"] went to the device link`},
		{`defines = ["A"], host_defines = ["B"]`, `defines = ["A", "B"]`, "defines now reaches"},
		{`host_local_defines = H, local_defines = ["A"]`, `local_defines = H + ["A"]`},
		{`host_copts = ["-DA", "-Wall"]`, `host_copts = ["-DA", "-Wall"]`, "-DA in host_copts no longer"},
		{`local_defines = ['S="a b"', "Q='c'"], host_linkopts = ["-Wl,-rpath,$ORIGIN"]`, `local_defines = ["'S=\"a b\"'", "'Q='\\''c'\\'''"], linkopts = ["-Wl,-rpath,$$ORIGIN"]`},
		{`archs = ["compute_80:sm_86,compute_80;sm_90a"]`, `only_archs = ["sm_86", "compute_80", "sm_90a"]`, "must have sm_86:compute_80,compute_80,sm_90a"},
		{`archs = ["lto_80"]`, `only_archs = ["sm_80"]`, "device_lto", "must have sm_80"},
		{`archs = ARCHS`, `only_archs = ARCHS`, "ARCHS is now in only_archs, untranslated"},
		{`archs = [], linkopts = None, copts = []`, ``},
		{`features = ["nvcc_extended_lambda", "-cuda_device_debug", "nvcc_allow_unsupported_compiler", "arch_all"]`,
			`features = ["cuda_extended_lambda", "-offload_device_debug", "arch_all"], nvcc_copts = ["-allow-unsupported-compiler"]`, "arch_all does nothing"},
	} {
		check(t, oldLoad+`cuda_library(name = "a", `+c[0]+")", newLoad+`cuda_library(name = "a", `+c[1]+")", c[2:]...)
	}
}

func TestCopts(t *testing.T) {
	const (
		oldNvcc = `"@rules_cuda//cuda:compiler_is_nvcc"`
		newNvcc = `"@rules_offload//rules:compiler_is_nvcc"`
	)
	for _, c := range [][]string{
		{`["-DA=1", "-Ia", "-O3", "-g", "-std=c++17", "-Wall"]`, `copts = ["-DA=1", "-Ia", "-O3", "-g", "-std=c++17", "-Wall"]`},
		{`["--std", "c++17", "--define-macro=A", "-I", "a", "--pre-include", "p.h", "-isystem=s"]`, `copts = ["-std=c++17", "-DA", "-Ia", "-include", "p.h", "-isystem", "s"]`},
		{`["--use_fast_math", "--expt-extended-lambda", "-lineinfo", "--device-debug", "--expt-relaxed-constexpr"]`,
			`features = ["offload_fast_math", "cuda_extended_lambda", "offload_line_info", "offload_device_debug", "cuda_relaxed_constexpr"]`},
		{`["-Xptxas", "-v,-O2", "-Xptxas=-dlcm=ca"], ptxasopts = ["-w"]`, `ptxas_opts = ["-v", "-O2", "-dlcm=ca", "-w"]`},
		{`["-Xcompiler", "-fPIC,-Wall", "--compiler-options=-DA", "-Xcompiler -fopenmp"]`, `copts = ["-DA"], host_copts = ["-fPIC", "-Wall", "-fopenmp"]`},
		{`["--maxrregcount", "32", "-Xcudafe", "-g", "-ftz=true", "-Werror", "all-warnings", "-Ofc=max", "--default-stream=per-thread"]`,
			`nvcc_copts = ["--maxrregcount", "32", "-Xcudafe", "-g", "-ftz=true", "-Werror", "all-warnings", "-Ofc=max", "--default-stream=per-thread"]`},
		{`["-fcuda-flush-denormals-to-zero", "-mllvm", "-inline-threshold=9"]`, `clang_copts = ["-fcuda-flush-denormals-to-zero", "-mllvm", "-inline-threshold=9"]`},
		{`["-DA,B"]`, `nvcc_copts = ["-DA,B"], clang_copts = ["-DA,B"]`},
		{`["-DV=" + V, "-I%s" % D, "-Xptxas", P]`, `copts = ["-DV=" + V, "-I%s" % D], nvcc_copts = ["-Xptxas", P]`},
		{`["-ccbin", "gcc-9", "-dc", "-x", "cu", "-DA"]`, `copts = ["-DA"]`, "-ccbin gcc-9 is dropped", "-dc is dropped", "-x cu is dropped"},
		{`["-DA"] + gpu_options()`, `copts = ["-DA"], nvcc_copts = gpu_options(), clang_copts = gpu_options()`, "gpu_options() cannot be read"},
		{`["-G", MORE]`, `features = ["offload_device_debug"], nvcc_copts = [MORE], clang_copts = [MORE]`, "MORE cannot be read"},
		{`["-Xcompiler"] + H`, `nvcc_copts = ["-Xcompiler"] + H, clang_copts = ["-Xcompiler"] + H`, "cannot be read"},
		{`["-G"] if D else ["-O2"], features = ["pic"]`, `copts = [] if D else ["-O2"], features = (["offload_device_debug"] if D else []) + ["pic"]`},
		{`select({` + oldNvcc + `: ["--restrict"], "//conditions:default": ["-ffast-math"]}, no_match_error = "e")`,
			`nvcc_copts = select({` + newNvcc + `: ["--restrict"], "//conditions:default": []}, no_match_error = "e"), ` +
				`clang_copts = select({` + newNvcc + `: [], "//conditions:default": ["-ffast-math"]}, no_match_error = "e")`},
	} {
		check(t, oldLoad+`cuda_library(name = "a", copts = `+c[0]+")", newLoad+`cuda_library(name = "a", `+c[1]+")", c[2:]...)
	}
}

func TestVariables(t *testing.T) {
	const use = "\ncuda_library(name = 'a', copts = COPTS)\n"
	check(t, oldLoad+`COPTS = ["-DA"]`+use, newLoad+`COPTS = ["-DA"]`+use)
	check(t, oldLoad+`COPTS = ["--restrict"]`+use, newLoad+`COPTS = ["--restrict"]`+"\ncuda_library(name = 'a', nvcc_copts = COPTS)")
	check(t, oldLoad+`BASE = ["-DA", "--restrict"]
COPTS = BASE + ["-G"]`+use+`[cuda_library(name = n, copts = COPTS) for n in "bc".elems()]`, newLoad+`BASE = ["-DA"]
BASE_NVCC_COPTS = ["--restrict"]
COPTS = BASE
FEATURES = ["offload_device_debug"]
NVCC_COPTS = BASE_NVCC_COPTS
cuda_library(name = "a", copts = COPTS, features = FEATURES, nvcc_copts = NVCC_COPTS)
[cuda_library(name = n, copts = COPTS, features = FEATURES, nvcc_copts = NVCC_COPTS) for n in "bc".elems()]`)
	// Another user keeps the old value.
	check(t, oldLoad+`COPTS = ["-DA", "--restrict"]`+use+`genrule(name = "g", cmd = " ".join(COPTS))`, newLoad+`COPTS = ["-DA", "--restrict"]
COPTS_COPTS = ["-DA"]
NVCC_COPTS = ["--restrict"]
cuda_library(name = "a", copts = COPTS_COPTS, nvcc_copts = NVCC_COPTS)
genrule(name = "g", cmd = " ".join(COPTS))`)
	const changed = "COPTS = []\nCOPTS.append('-G')"
	check(t, oldLoad+changed+use, newLoad+changed+"\ncuda_library(name = 'a', nvcc_copts = COPTS, clang_copts = COPTS)", "4: the options in COPTS")
}

func TestLoadsAndKinds(t *testing.T) {
	const from, to = `load("@rules_cuda//cuda:defs.bzl", `, `load("@rules_offload//rules:defs.bzl", `
	check(t, from+`"cuda_objects", "cuda_test")
cuda_objects(name = "a", deps = [":b"])
cuda_objects(name = "b")
cuda_objects(name = "c")
cuda_test(name = "t", deps = [":a"], host_linkopts = ["$(LIBS)"])`, to+`"cuda_library", "cuda_test")
cuda_library(name = "a", deps = [":b"], rdc = True, alwayslink = True)
cuda_library(name = "b", rdc = True, alwayslink = True)
cuda_library(name = "c", rdc = True)
cuda_test(name = "t", deps = [":a"], linkopts = ["$(LIBS)"])`)
	check(t, from+`lib = "cuda_library", objects = "cuda_objects")
lib(name = "a", ptxasopts = ["-v"])
objects(name = "b")`, to+`lib = "cuda_library", objects = "cuda_library")
lib(name = "a", ptxas_opts = ["-v"])
objects(name = "b", rdc = True)`)
	const own = `load(":own.bzl", "cuda_library")` + "\ncuda_library(name = 'a', ptxasopts = ['-v'])\n"
	check(t, from+`"cuda_objects")`+"\n"+own+`cuda_objects(name = "b")`, to+`cuda_objects = "cuda_library")`+"\n"+own+`cuda_objects(name = "b", rdc = True)`)
	check(t, from+`"cuda_library", "cuda_archs")`+"\nX = cuda_archs\nY = cuda_library", from+`"cuda_archs")`+"\n"+newLoad+"X = cuda_archs\nY = cuda_library",
		"1: cuda_archs has no counterpart", "1: cuda_library is used other than in a plain call")
}

func TestLabelsAndConditions(t *testing.T) {
	const libs = "@rules_offload//rules/libs:"
	check(t, oldLoad+`cuda_library(name = "a", deps = ["@cuda//:thrust", "@local_cuda//:cublas", "@other//:cublas"])
cc_library(name = "b", deps = ["@cuda", "@cuda//:thrust", "@rules_cuda//cuda:runtime", "@cuda//:nppc", "@cuda//:npps"])
genrule(name = "g", cmd = "$(location @cuda//:nvcc) $(locations @cuda//:cuda_headers)", tools = ["@cuda//:%s" % TOOL])`,
		newLoad+`cuda_library(name = "a", deps = ["`+libs+`thrust", "`+libs+`cublas", "@other//:cublas"])
cc_library(name = "b", deps = ["`+libs+`cuda_driver", "`+libs+`cuda_thrust", "`+libs+`cuda_runtime", "`+libs+`npp"])
genrule(name = "g", cmd = "$(location @cuda//:nvcc) $(locations `+libs+`cuda_headers)", tools = ["@cuda//:%s" % TOOL])`,
		"4: @cuda//:%s has no counterpart", "4: @cuda//:nvcc has no counterpart")
	check(t, `load("@rules_cuda//cuda:defs.bzl", "cuda_library", "if_linux", "requires_cuda")
cuda_library(name = "a", target_compatible_with = requires_cuda() + [":x"], copts = if_linux(["--restrict"]))
sh_test(name = "t", target_compatible_with = requires_cuda())
config_setting(name = "on", flag_values = {"@rules_cuda//cuda:enable": "True"})
config_setting(name = "off", flag_values = {"@rules_cuda//cuda:enable": "False"})
config_setting(name = "clang", flag_values = {"@rules_cuda//cuda:compiler": "clang"})`, newLoad+
		`cuda_library(name = "a", target_compatible_with = [":x"], nvcc_copts = select({"@platforms//os:linux": ["--restrict"], "//conditions:default": []}))
sh_test(name = "t", target_compatible_with = select({"@rules_offload//rules:has_nvidia": [], "//conditions:default": ["@platforms//:incompatible"]}))
alias(name = "on", actual = "@rules_offload//rules:has_nvidia")
config_setting(name = "off", flag_values = {"@rules_cuda//cuda:enable": "False"})
config_setting(name = "clang", flag_values = {"@rules_offload//rules:cuda_compiler": "clang"})`, "5: @rules_cuda//cuda:enable has no counterpart")
	check(t, `X = {"@rules_cuda//cuda:is_enabled": 1, "@rules_cuda//cuda:is_valid_toolchain_found": 2}`,
		`X = {"@rules_offload//rules:has_nvidia": 1, "@rules_cuda//cuda:is_valid_toolchain_found": 2}`, "already a key")
}

const commented = `# licence

# on the load
load("@rules_cuda//cuda:defs.bzl", "cuda_objects", "requires_cuda")  # after the load

# on the variable
FLAGS = [
    "-DA",  # on a macro
    # on nvcc's own
    "--restrict",
    # at the end of a list
]

# on the rule
cuda_objects(
    name = "a",
    # on copts
    copts = FLAGS + [
        "-Xptxas",  # on a name
        "-v",  # on a value
        "-dc",  # on a dropped option
    ] + select({
        # on a branch
        ":x": ["-G"],  # after a branch
        "//conditions:default": [],
    }),
    linkopts = ["-w"],  # on a dropped attribute
    host_defines = ["é"],  # keep
    target_compatible_with = requires_cuda(),  # on a constraint
)
`

func TestEachCommentSurvivesOnce(t *testing.T) {
	result, err := Rewrite("BUILD", []byte(commented), usual)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(commented, "\n") {
		if _, comment, found := strings.Cut(line, "#"); found && strings.Count(string(result.Text), "#"+comment+"\n") != 1 {
			t.Errorf("#%s is not there once:\n%s", comment, result.Text)
		}
	}
	if !strings.Contains(string(result.Text), `defines = ["é"],  # keep`) {
		t.Errorf("a comment has left its attribute:\n%s", result.Text)
	}
}

func TestSpellingMakesNoDifference(t *testing.T) {
	want, _ := Rewrite("BUILD", []byte(commented), usual)
	odd := "\uFEFF" + strings.NewReplacer("\n", "\r\n", " = ", "=", `"@rules_cuda//cuda:defs.bzl"`, `'@rules_cuda//cuda:defs.bzl'`).Replace(commented)
	if got, err := Rewrite("BUILD", []byte(odd), usual); err != nil || string(got.Text) != string(want.Text) || fmt.Sprint(got.Warnings) != fmt.Sprint(want.Warnings) {
		t.Errorf("got %v, %v\n%s", err, got.Warnings, got.Text)
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(commented)
	f.Add(oldLoad + "A = A + B\nB = [A]\ncuda_library(A, copts = A, archs = [1, ''], **B)\n'@cuda'\nselect()")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := bzl.ParseBuild("BUILD", plain([]byte(text)))
		if err != nil {
			return
		}
		if _, err := bzl.ParseBuild("BUILD", bzl.Format(file)); err != nil {
			return // buildtools cannot print all that it parses
		}
		result, _ := Rewrite("BUILD", []byte(text), usual)
		if _, err := bzl.ParseBuild("BUILD", result.Text); err != nil {
			t.Errorf("%v\n%s", err, result.Text)
		}
	})
}
