// Package hermetic tests that builds read only what they declare, and give the same bytes wherever they run.
package hermetic

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

const (
	pinnedToolchain = "--extra_toolchains=@rules_offload//rules:cc_toolchain"
	noCache         = "--disk_cache="
)

var bothVendors = []string{"//tiny:cuda", "//tiny:hip"}

// documented returns the options that docs/ci.md gives to a --config.
func documented(t *testing.T, config string) []string {
	var options []string
	line := regexp.MustCompile(`(?m)^common:` + config + ` (.*)`)
	for _, match := range line.FindAllStringSubmatch(expect.File(t, bazeltest.Checkout()+"/docs/ci.md"), -1) {
		options = append(options, strings.Fields(match[1])...)
	}
	if options == nil {
		t.Fatalf("docs/ci.md has no configuration %s", config)
	}
	return options
}

// An action is an entry of Bazel's execution log.
type action struct {
	Mnemonic      string
	Runner        string
	ActualOutputs []struct {
		Path   string
		Digest struct{ Hash string }
	}
}

// build runs a build that must succeed, and returns the actions that were out of date: at least one.
func build(t *testing.T, w *bazeltest.Workspace, args []string, more ...string) []action {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log.json")
	w.Must(slices.Concat([]string{"build", "--execution_log_json_file=" + log}, args, more)...)
	var actions []action
	for decoder := json.NewDecoder(strings.NewReader(expect.File(t, log))); decoder.More(); {
		actions = append(actions, action{})
		expect.NoError(t, decoder.Decode(&actions[len(actions)-1]))
	}
	if actions == nil {
		t.Fatalf("building %s %s ran nothing", args, more)
	}
	return actions
}

// rebuild is build from no outputs.
func rebuild(t *testing.T, w *bazeltest.Workspace, args []string, more ...string) []action {
	t.Helper()
	w.Must("clean")
	return build(t, w, args, more...)
}

// wantRunner checks how every action was carried out.
func wantRunner(t *testing.T, actions []action, runner string) {
	t.Helper()
	for _, a := range actions {
		if a.Runner != runner {
			t.Errorf("%s for %v: the runner is %q, not %q", a.Mnemonic, a.ActualOutputs, a.Runner, runner)
		}
	}
}
