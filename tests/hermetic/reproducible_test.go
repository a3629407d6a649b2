package hermetic

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"rules_offload/internal/expect"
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
		expect.NoError(t, os.RemoveAll(rules))
		expect.NoError(t, os.Mkdir(rules, 0o777))
		bazeltest.Tool(t, "env", "-C", bazeltest.Checkout(), "cp", "-r", "BUILD.bazel", "MODULE.bazel", "go.mod", "go.sum", "internal", "rules", "tools", rules)
		bazeltest.Tool(t, "go", "build", "-C", rules, "-trimpath", "-buildvcs=false", "-o", second.Path("linkwrapper"), "./tools/linkwrapper")
		second.Write(".bazelrc", expect.File(t, second.Path(".bazelrc"))+"common --override_module=rules_offload="+rules+"\n")
	})
	return bazeltest.Shared(t).With("tiny"), second
}

// Debug information is where a folder's name is likeliest to leak.
func TestTwoCheckoutsGiveTheSameBytes(t *testing.T) {
	wantSameBytes(t, append([]string{"--compilation_mode=dbg", "--features=offload_line_info"}, bothVendors...))
}

func wantSameBytes(t *testing.T, args []string) {
	first, second := twoCheckouts(t)
	filled := "--disk_cache=" + t.TempDir()
	built := rebuild(t, first, args, filled)
	wantRunner(t, built, "linux-sandbox")
	if paths := differences(built, rebuild(t, second, args, noCache)); len(paths) > 0 {
		t.Errorf("these differ:\n%s", strings.Join(paths, "\n"))
	}
	wantRunner(t, rebuild(t, second, args, filled), "disk cache hit")
}
