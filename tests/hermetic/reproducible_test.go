//go:build all

package hermetic

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"rules_offload/tests/bazeltest"
)

// sums maps the path of each output to its SHA-256.
func sums(actions []action) map[string]string {
	found := map[string]string{}
	for _, a := range actions {
		for _, output := range a.ActualOutputs {
			found[output.Path] = output.Digest.Hash
		}
	}
	return found
}

// differences lists the outputs that two builds do not share, byte for byte.
func differences(one, other []action) []string {
	first, second := sums(one), sums(other)
	all := maps.Clone(first)
	maps.Copy(all, second)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return first[path] != "" && first[path] == second[path] })
}

var copyRules sync.Once

// twoCheckouts returns workspaces that share no path: each has its own sources, rules, link wrapper, output base and toolkits.
func twoCheckouts(t *testing.T) (first, second *bazeltest.Workspace) {
	second = bazeltest.Named(t, "second-checkout", "").With("tiny")
	copyRules.Do(func() {
		rules := second.Dir + ".rules"
		check(t, os.RemoveAll(rules))
		check(t, os.Mkdir(rules, 0o777))
		bazeltest.Tool(t, "env", "-C", bazeltest.Checkout(), "cp", "-r", "BUILD.bazel", "MODULE.bazel", "go.mod", "go.sum", "internal", "rules", "tools", rules)
		bazeltest.Tool(t, "go", "build", "-C", rules, "-trimpath", "-buildvcs=false", "-o", second.Path("linkwrapper"), "./tools/linkwrapper")
		second.Write(".bazelrc", read(t, second.Path(".bazelrc"))+"common --override_module=rules_offload="+rules+"\n")
	})
	return bazeltest.Shared(t).With("tiny"), second
}

func TestTwoCheckoutsGiveTheSameBytes(t *testing.T) {
	for mode, options := range map[string][]string{
		"opt":        {"--compilation_mode=opt"},
		"dbg":        {"--compilation_mode=dbg", "--features=offload_line_info"},
		"pinned_dbg": {"--compilation_mode=dbg", "--features=offload_device_debug", pinnedToolchain},
	} {
		t.Run(mode, func(t *testing.T) {
			first, second := twoCheckouts(t)
			for name, compilers := range everyCompiler {
				args, filled := slices.Concat(compilers, options), "--disk_cache="+t.TempDir()
				built := rebuild(t, first, args, filled)
				wantRunner(t, built, "linux-sandbox")
				if paths := differences(built, rebuild(t, second, args, noCache)); len(paths) > 0 {
					t.Errorf("%s: these differ:\n%s", name, strings.Join(paths, "\n"))
				}
				wantRunner(t, rebuild(t, second, args, filled), "disk cache hit")
				t.Logf("%s: %d outputs of %d actions", name, len(sums(built)), len(built))
			}
		})
	}
}

// With -canonical-prefixes, clang puts the real path of its own headers in debug information.
func TestLeakedPathChangesTheBytes(t *testing.T) {
	first, second := twoCheckouts(t)
	args := []string{"//tiny:relocatable_hip", "--compilation_mode=dbg", bazeltest.Flag("clang_copts=-canonical-prefixes"), noCache}
	paths := differences(rebuild(t, first, args), rebuild(t, second, args))
	bazeltest.Contains(t, strings.Join(paths, "\n"), "relocatable.cu.o")
}

func TestLeakedEnvironmentMissesTheCache(t *testing.T) {
	first, second := twoCheckouts(t)
	args := []string{"//tiny:relocatable_cuda", "--disk_cache=" + t.TempDir()}
	rebuild(t, first, args, "--action_env=WHERE="+first.Dir)
	actions := rebuild(t, second, args, "--action_env=WHERE="+second.Dir)
	if !slices.ContainsFunc(actions, func(a action) bool { return a.Mnemonic == "OffloadDevice" && a.Runner == "linux-sandbox" }) {
		t.Errorf("the device compile did not run again: %v", actions)
	}
}
