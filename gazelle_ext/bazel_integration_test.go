package offload

import (
	"debug/elf"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// googletest stands in for the real module, with its labels.
var googletest = files{
	"MODULE.bazel":  "",
	"gtest/gtest.h": "#define TEST(suite, name) void test_case()\nvoid test_case();\n",
	"main.cc":       "#include <gtest/gtest.h>\nint main() { test_case(); }\n",
	"BUILD.bazel": `load("@rules_cc//cc:defs.bzl", "cc_library")
package(default_visibility = ["//visibility:public"])
cc_library(name = "gtest", hdrs = ["gtest/gtest.h"], strip_include_prefix = "/")
cc_library(name = "gtest_main", srcs = ["main.cc"], deps = [":gtest"])
`,
}

// TestGoldenTreesBuild makes a module of each tree, so that one command builds the very files that
// TestGolden expects.
func TestGoldenTreesBuild(t *testing.T) {
	modules := map[string]files{"googletest": googletest}
	for _, g := range goldens(t, "built") {
		modules[g.name] = maps.Clone(g.inputs)
		maps.Copy(modules[g.name], g.want)
	}
	var uses string
	build := []string{"build", "--keep_going"}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		uses += fmt.Sprintf("bazel_dep(name = %q)\nlocal_path_override(module_name = %[1]q, path = \"trees/%[1]s\")\n", name)
		build = append(build, "@"+name+"//...")
	}
	w := bazeltest.Named(t, "gazelle", uses)
	for name, contents := range modules {
		for file, text := range contents {
			w.Write(filepath.Join("trees", name, file), text)
		}
		module := contents["MODULE.bazel"]
		if module == "" {
			module = defaultModule
		}
		w.Write(filepath.Join("trees", name, "MODULE.bazel"), fmt.Sprintf("module(name = %q)\n%s", name, module))
	}
	w.Must(build...)
	output := func(label string) string { return w.Bin("external/" + strings.Replace(label, "//", "+/", 1)) }

	// These need no GPU, and check their own results.
	for _, program := range []string{
		"layout//app/app", "layout//split/main", "instantiations//found/found", "instantiations//told/told", "grouping//k/k_test",
		"openmp//app/app", "openmp//threads/counted",
	} {
		bazeltest.Tool(t, output(program))
	}
	rtc := exec.Command(output("run_time//rtc/rtc"))
	rtc.Dir = rtc.Path + ".runfiles/run_time+/rtc"
	if err := rtc.Run(); err != nil {
		t.Errorf("%s does not find its sources among its runfiles: %v", rtc.Path, err)
	}
	for program, want := range map[string]bool{"includes//driver/calls": true, "includes//driver/types_only": false} {
		file, err := elf.Open(output(program))
		expect.NoError(t, err)
		defer file.Close()
		needed, err := file.ImportedLibraries()
		expect.NoError(t, err)
		if slices.Contains(needed, "libcuda.so.1") != want {
			t.Errorf("%s needs %v", program, needed)
		}
	}
	for _, backend := range []string{"cuda", "hip", "cpu"} {
		w.Must("build", "--@rules_offload//rules:backend="+backend, "@backends//multi", "@backends//...")
		expect.Contains(t, bazeltest.Tool(t, output("backends//multi/multi")), backend)
	}
}

func TestBazelRunTakesABareTreeToABuild(t *testing.T) {
	w := bazeltest.Named(t, "gazelle", "")
	w.Write("MODULE.bazel", fmt.Sprintf(`bazel_dep(name = "rules_offload", version = "0.1.0")
local_path_override(module_name = "rules_offload", path = %q)
`, bazeltest.Checkout()))
	w.Write(".bazelignore", "trees\n")
	for _, contents := range []files{callsAcross, onDevice, {"plain/plain.cc": "int main() {}"}} {
		for name, text := range contents {
			w.Write(name, text)
		}
	}
	const gazelle = "@rules_offload//gazelle_ext:gazelle"
	expect.Contains(t, w.MustFail("run", gazelle, "--", "-mode=diff"), "+offload_binary(")
	w.Must("run", gazelle)
	w.Must("build", "//app", "//plain")
	w.Must("run", gazelle, "--", "-mode=diff")

	// Each configuration of Go's standard library costs a user minutes.
	actions := w.Must("aquery", bazeltest.Flag("linkwrapper=@rules_offload//tools/linkwrapper"), `mnemonic("GoStdlib", deps(//app + `+gazelle+`))`).Stdout
	if strings.Count(actions, "Mnemonic: GoStdlib\n") != 1 {
		t.Errorf("Gazelle and the link wrapper should share one standard library:\n%s", actions)
	}
}

func TestAProjectOfRulesCUDABuildsAfterOneRun(t *testing.T) {
	tr := newTree(t, ofRulesCUDA)
	tr.update(fromRulesCUDA)
	if diff, status := tr.run("-mode=diff"); status != 0 {
		t.Errorf("a plain run is not idle:\n%s", diff)
	}
	expect.Contains(t, tr.rules("app"), `offload_binary(name = "app"`, `offload_test(name = "app_test"`, `offload_binary(name = "libapp.so"`)

	const name = "from_rules_cuda"
	w := bazeltest.Named(t, "gazelle", fmt.Sprintf("bazel_dep(name = %q)\nlocal_path_override(module_name = %[1]q, path = \"trees/%[1]s\")\n", name))
	for _, contents := range []files{ofRulesCUDA, tr.buildFiles(), {"MODULE.bazel": fmt.Sprintf("module(name = %q)\n%s", name, defaultModule)}} {
		for file, text := range contents {
			w.Write(filepath.Join("trees", name, file), text)
		}
	}
	w.Must("build", "--@rules_offload//rules:archs=sm_80", "--aspects=@rules_offload//rules:defs.bzl%offload_check",
		"@"+name+"//...", "@"+name+"//app:app", "@"+name+"//app:check")
	bazeltest.Tool(t, w.Bin("external/"+name+"+/app/app"))
}

func TestMain(m *testing.M) { bazeltest.Main(m) }
