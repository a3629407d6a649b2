//go:build all

package modulesetup

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

const extension = `offload = use_extension("@rules_offload//rules:extensions.bzl", "offload")` + "\n"

// useInstalledCUDA spares a test the unpacking of the pinned toolkit.
func (p project) useInstalledCUDA() {
	p.add("MODULE.bazel", "\n"+extension+"offload.cuda(path = %q)\n", testtools.CUDA(p.t))
}

func TestGitOverrideAndWrapperFromSource(t *testing.T) {
	p, source := newProject(t, "8"), clone(t)
	commit := strings.TrimSpace(bazeltest.Tool(t, "git", "-C", source, "rev-parse", "HEAD"))
	p.add("MODULE.bazel", dependency+`git_override(module_name = "rules_offload", remote = "file://%s", commit = %q)`, source, commit)
	p.useInstalledCUDA()
	p.wantCUDA("//program", "program")

	// The program, its check and other options share one build of Go's standard library.
	const query = `mnemonic("GoStdlib", deps(//program:cuda + //program:cuda_check))`
	actions := p.Must("aquery", query).Stdout
	if count := strings.Count(actions, "Mnemonic: GoStdlib\n"); count != 1 {
		t.Errorf("the build has %d standard libraries:\n%s", count, actions)
	}
	for _, spawn := range p.Spawns("//program:cuda", bazeltest.Flag("archs=sm_90"), "--compilation_mode=dbg", "--copt=-DOTHER") {
		if strings.HasPrefix(spawn.Mnemonic, "Go") && !spawn.CacheHit {
			t.Errorf("other options made %s run again, for %s", spawn.Mnemonic, spawn.ListedOutputs)
		}
	}
}

// Bazel 9 itself needs a newer rules_cc than Debian has. These options bring its changes to Bazel 8,
// all but the removal of built-in rules and providers, whose use "make lint" finds.
func TestNothingThatBazel9Removed(t *testing.T) {
	p := newProject(t, "8")
	p.add("MODULE.bazel", dependency+localOverride, checkout)
	p.useInstalledCUDA()
	for _, option := range []string{
		"--incompatible_compact_repo_mapping_manifest",
		"--incompatible_disable_target_default_provider_fields",
		"--incompatible_filegroup_runfiles_for_data",
		"--incompatible_no_implicit_watch_label",
		"--incompatible_repo_env_ignores_action_env",
	} {
		p.add(".bazelrc", "common %s\n", option)
	}
	p.installWrapper(checkout)
	p.wantCUDA("//program", "program")

	// This installation has no rocThrust, which the program does not need.
	p.add("MODULE.bazel", "offload.rocm(path = %q)\noffload.llvm(path = %q)\n", testtools.ROCm(t), testtools.LLVM(t))
	p.Must("build", "--nobuild", "//program:hip_check")
}

func TestModuleThatIsNotTheRoot(t *testing.T) {
	p := newProject(t, "8").withProgram("library")
	p.add("MODULE.bazel", `bazel_dep(name = "library")
local_path_override(module_name = "library", path = "library")
`+localOverride, checkout)
	p.add("library/MODULE.bazel", "module(name = \"library\")\n"+dependency+extension+"offload.cuda(path = \"/the/path/of/its/authors\")\noffload.mirror(conda = \"file:///their/mirror\")\n")
	p.installWrapper(checkout)

	// With no bazel_dep of its own, the root knows the rules only by their canonical name.
	p.Write(".bazelrc", strings.ReplaceAll(expect.File(t, p.Path(".bazelrc")), "@rules_offload//", "@@rules_offload+//"))
	expect.Contains(t, p.Must("build", "--nobuild", "@library//:cuda").Output, "offload.cuda(path = ...) of module library is ignored", "offload.mirror of module library is ignored")
	p.wantCUDA("@library//", "external/library+")

	p.add("MODULE.bazel", dependency+extension+`offload.cuda(path = "/the/choice/of/the/root")`)
	expect.Contains(t, p.MustFail("build", "@library//:cuda"), "/the/choice/of/the/root")
}
