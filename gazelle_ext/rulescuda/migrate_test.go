package rulescuda

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func migrate(t *testing.T, files map[string]string) *Migration {
	t.Helper()
	disk := fstest.MapFS{}
	for name, text := range files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	m, err := Migrate(Workspace{disk, []string{"BUILD.bazel", "BUILD"}, func(name string) bool { return !strings.HasPrefix(name, "excluded/") }})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// checkEdits makes the edits that the user is told to make to a file.
func checkEdits(t *testing.T, name string, files map[string]string, want string, warnings ...string) {
	t.Helper()
	m, lines := migrate(t, files), strings.Split(files[name], "\n")
	for _, e := range slices.Backward(m.Edits[name]) {
		lines = slices.Replace(lines, e.First-1, e.Last, e.New...)
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if !slices.EqualFunc(m.Warnings[name], warnings, func(got Note, want string) bool { return strings.Contains(fmt.Sprint(got.Line, ": ", got.Text), want) }) {
		t.Errorf("got the warnings %v, want %q", m.Warnings[name], warnings)
	}
}

func TestBazelrc(t *testing.T) {
	spell := strings.NewReplacer("OLD:", "@rules_cuda//cuda:", "NEW:", "@rules_offload//rules:", "LIBS:", "@rules_offload//rules/libs:").Replace
	for _, c := range [][]string{
		{`build --OLD:archs="compute_80:sm_80,sm_86;compute_90:compute_90" -c opt # why`, `build --NEW:archs=sm_80,sm_86:compute_80,compute_90 -c opt  # why`},
		{"build \\\n  --OLD:archs=sm_90,sm_80;sm_90", `build --NEW:archs=sm_90:compute_80,sm_80`},
		{`build --OLD:archs=compute_80:lto_80,sm_80`, `build --NEW:archs=sm_80 --NEW:device_lto`},
		{`build --OLD:archs=ampere`, ``, `1: archs is not translated: "ampere"`},
		{"build --OLD:enable\ntest -k", "test -k"},
		{"build --noOLD:enable\nbuild --OLD:archs=sm_80\nbuild:gpu --OLD:enable=True", "build --NEW:archs=none\nbuild --NEW:archs=none\nbuild:gpu --NEW:archs=sm_80"},
		{"build --OLD:enable=0\nbuild:gpu --OLD:enable --OLD:archs=sm_75", "build --NEW:archs=none\nbuild:gpu --NEW:archs=sm_75"},
		{"build --flag_alias gpus=OLD:archs\nbuild --flag_alias=on=OLD:enable\nbuild --gpus=sm_80 --on", "build --flag_alias=gpus=NEW:archs\nbuild --NEW:archs=sm_80"},
		{"build --OLD:copts=-G\nbuild:c --OLD:compiler=clang --OLD:copts='-DA=b c'", "build --NEW:nvcc_copts=-G\nbuild:c --NEW:cuda_compiler=clang --NEW:clang_copts='-DA=b c'"},
		{`build --OLD:runtime=@cuda//:cuda_runtime_static --OLD:host_copts=-Wall`, `build --LIBS:cuda_runtime=LIBS:cuda_runtime_static --NEW:host_copts=-Wall`},
		{`build --features nvcc_extended_lambda --features=nvcc_allow_unsupported_compiler`, `build --features=cuda_extended_lambda --NEW:nvcc_copts=-allow-unsupported-compiler`},
		{`build:arm --OLD:aarch64=sbsa`, ``, "aarch64=sbsa has no counterpart", "no option of --config=arm is left"},
		{`build --cxxopt=-O2 --repo_env=CUDA_PATH=/opt/c`, `build --cxxopt=-O2 --repo_env=CUDA_PATH=/opt/c`, "now reach CUDA", `offload.cuda(path = "/opt/c")`},
		{`# build --OLD:enable`, `# build --OLD:enable`},
	} {
		checkEdits(t, ".bazelrc", map[string]string{".bazelrc": spell(c[0])}, spell(c[1]), c[2:]...)
	}
}

func TestModule(t *testing.T) {
	const (
		ours  = `bazel_dep(name = "rules_offload", version = "0.1.0")` + "\n"
		start = ours + `bazel_dep(name = "rules_cuda", version = "0.2.3", repo_name = "rc")
git_override(
    module_name = "rules_cuda",
)
gpu = use_extension("@rc//cuda:extensions.bzl", "toolchain")
use_repo(gpu, sdk = "cuda")
`
		extension = `offload = use_extension("@rules_offload//rules:extensions.bzl", "offload")` + "\n"
	)
	for _, c := range [][]string{
		{`gpu.toolkit(name = "cuda", toolkit_path = "/opt/cuda")`, extension + `offload.cuda(path = "/opt/cuda")`},
		{`gpu.redist_json(name = "j", version = "13.0.2")`, extension + `offload.cuda(version = "13.0")`},
		{`gpu.redist_json(name = "j", version = "12.6.3")`, extension + `offload.cuda(version = "12.6")`},
		{`gpu.redist_json(name = "j", version = "12.5.1")`, "# One pinned version takes the place of CUDA 12.5. For another, give manifest, path or archives.\n" + extension + `offload.cuda(version = "12.9")`},
		{`gpu.component(name = "c", urls = ["https://a.example/c.tar.xz"], integrity = "sha256-q80=")`, extension + "offload.cuda(archives = {\n    \"https://a.example/c.tar.xz\": \"abcd\",\n})"},
	} {
		checkEdits(t, "MODULE.bazel", map[string]string{"MODULE.bazel": start + c[0]}, ours+c[1])
	}
	files := map[string]string{
		"MODULE.bazel": start + "gpu.toolkit(toolkit_path = P)\n" + `register_toolchains("@sdk//toolchain:all")`,
		"BUILD": `load("@rc//cuda:defs.bzl", "requires_cuda")
cc_library(name = "a", deps = ["@sdk//:nvjpeg", "@cuda//:mine"], target_compatible_with = requires_cuda())`,
	}
	checkEdits(t, "MODULE.bazel", files, ours+`bazel_dep(name = "platforms", version = "1.0.0")`+"\n"+extension+`offload.cuda(path = P)
register_toolchains("@sdk//toolchain:all")`, "9: @sdk//toolchain:all goes with rules_cuda")
}

func TestWorkspace(t *testing.T) {
	checkEdits(t, "WORKSPACE", map[string]string{"WORKSPACE": `http_archive(name = "rules_cuda")
load("@rules_cuda//cuda:repositories.bzl", "cuda_redist_json")
cuda_redist_json(name = "redist", version = "12.9.1")
load("@redist//:redist.bzl", "toolchains")
toolchains()
http_archive(name = "other")`}, `local_repository(name = "rules_offload", path = "../rules_offload")  # or http_archive
load("@rules_offload//rules:repositories.bzl", "offload_dependencies", "offload_toolkits")
offload_dependencies()
offload_toolkits(cuda = {"version": "12.9"})
load("@rules_offload//rules:go_repositories.bzl", "offload_go_dependencies")
offload_go_dependencies()
http_archive(name = "other")`)
}

func TestARepositoryThatIsOnlyNamedCUDAStays(t *testing.T) {
	m := migrate(t, map[string]string{"MODULE.bazel": `new_local_repository(name = "cuda")`, "BUILD": `cc_library(name = "a", deps = ["@cuda//:cublas"])`})
	if got := m.Advice(); len(m.Texts) > 0 || !slices.Equal(got, []string{"Nothing is left to translate from rules_cuda."}) {
		t.Errorf("got %q", got)
	}
}

func TestAdviceNamesAllThatIsLeft(t *testing.T) {
	const tool = `genrule(name = "g", tools = ["@cuda//:nvcc"])` + "\n"
	m := migrate(t, map[string]string{
		".bazelrc":          "build --@rules_cuda//cuda:archs=sm_80",
		".bazelignore":      "ignored\r\n",
		"ignored/BUILD":     oldLoad,
		"excluded/BUILD":    oldLoad,
		"a/BUILD":           tool + tool,
		"b/BUILD":           tool,
		"broken.bzl":        "\n" + oldLoad + "def (",
		"unrelated.bzl":     "def (",
		"third_party.BUILD": `cc_library(name = "a", deps = ["@cuda//:cub"])`,
		"macros.bzl":        oldLoad + "def kernel(name, **more):\n    cuda_library(name = name, ptxasopts = ['-v'], **more)\n    native.cc_test(name = 't')\n",
	})
	want := `a/BUILD:1,2, b/BUILD:1: @cuda//:nvcc has no counterpart, and stays.
broken.bzl:2: this is not translated, since the file cannot be parsed: broken.bzl:3:6: syntax error near (.
excluded/BUILD:1: rules_cuda is still used here, since this run does not update that file.
macros.bzl:3: the attributes in **more are not translated.
Translate macros.bzl by hand, since it holds macros or is for another repository:
      1: load the rules from "@rules_offload//rules:defs.bzl"
      3: ptxasopts becomes ptxas_opts = ["-v"]
      4: cc_test becomes offload_test if it reaches code with rdc
Translate third_party.BUILD by hand, since it holds macros or is for another repository:
      1: "@cuda//:cub" becomes "@rules_offload//rules/libs:cub"
Change .bazelrc:
      1 - build --@rules_cuda//cuda:archs=sm_80
        + build --@rules_offload//rules:archs=sm_80
The files above that still use rules_cuda need it until they are translated. Then run Gazelle again, for the device links of the programs that use them.`
	if got := strings.Join(m.Advice(), "\n"); got != want || len(m.Texts) > 0 {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
