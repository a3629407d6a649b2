// Package starlark tests the rules' pure Starlark helpers, in milliseconds and without Bazel.
package starlark

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"rules_offload/internal/bzl"
)

const helpers = `
def names(archs):
    return " ".join([arch.name for arch in archs])

def parsed(text):
    return parse_archs(text.split(" "))[0]
`

// evaluator returns a function that evaluates an expression among the helpers' globals, and prints the result.
func evaluator(t *testing.T) func(format string, args ...any) string {
	loader, globals := bzl.Loader{Root: "../.."}, starlark.StringDict{}
	for _, file := range []string{"archs.bzl", "names.bzl", "combinations.bzl", "per_file_copt.bzl", "regex.bzl", "spellings.bzl", "compilers/host_abi.bzl", "compilers/nvcc_options.bzl", "rules/device_import.bzl", "toolkits/mpi_options.bzl"} {
		loaded, err := loader.Load("rules/private/" + file)
		if err != nil {
			t.Fatal(err)
		}
		maps.Copy(globals, loaded)
	}
	own, err := starlark.ExecFileOptions(&syntax.FileOptions{}, &starlark.Thread{}, "helpers", helpers, globals)
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(globals, own)
	return func(format string, args ...any) string {
		t.Helper()
		expression := fmt.Sprintf(format, args...)
		value, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "test", expression, globals)
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		if text, ok := starlark.AsString(value); ok {
			return text
		}
		return value.String()
	}
}

func expect(t *testing.T, cases map[string]string) {
	t.Helper()
	eval := evaluator(t)
	for expression, want := range cases {
		if got := eval("%s", expression); got != want {
			t.Errorf("%s\n got %s\nwant %s", expression, got, want)
		}
	}
}

func TestArchitecturesParseAsInTheLinkWrapper(t *testing.T) {
	text, err := os.ReadFile("../../tools/linkwrapper/internal/base/gpu/testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases struct {
		Valid   []struct{ Spelling, Canonical, Kind string }
		Invalid []string
		Lists   map[string]string
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases.Valid) == 0 || len(cases.Invalid) == 0 || len(cases.Lists) == 0 {
		t.Fatal("no cases: ", err)
	}
	eval := evaluator(t)
	for _, c := range cases.Valid {
		if got := eval(`[t.name + " " + t.kind if t else why for t, why in [parse_arch(%q)]][0]`, c.Spelling); got != c.Canonical+" "+c.Kind {
			t.Errorf("%s: %s, want %s %s", c.Spelling, got, c.Canonical, c.Kind)
		}
	}
	for _, spelling := range cases.Invalid {
		if eval(`parse_arch(%q)[1]`, spelling) == "" {
			t.Errorf("%q is accepted", spelling)
		}
	}
	for list, want := range cases.Lists {
		if got := eval(`" ".join(sorted([t.name for t in parse_archs(split_archs(%q))[0] or []]))`, list); got != want {
			t.Errorf("%q gives %q, want %q", list, got, want)
		}
	}
}

func TestSetsOfArchitectures(t *testing.T) {
	expect(t, map[string]string{
		`names(parsed("sm_100 gfx90a sm_80 compute_90 sm_80:compute_80"))`:        "gfx90a sm_80 sm_100 compute_90",
		`names(parsed("gfx90a:xnack+ gfx90a:xnack- gfx1100 gfx11-generic"))`:      "gfx11-generic gfx1100 gfx90a:xnack+ gfx90a:xnack-",
		`parsed("gfx90a gfx90a:xnack+")`:                                          "None",
		`parsed("gfx90a:sramecc+ gfx90a:xnack+")`:                                 "None",
		`parsed("sm_86 sm_86:compute_80")`:                                        "None",
		`parsed("sm_103:compute_100f")[0].processor`:                              "sm_103f",
		`parsed("sm_103a:compute_100f")[0].processor`:                             "sm_103a",
		`parsed("sm_100 sm_100f")`:                                                "None",
		`cuda_arch_list(parsed("sm_100 sm_90a sm_90 sm_86:compute_80"))`:          "800,900,1000",
		`virtual_architectures(parsed("sm_90a compute_90 sm_86:compute_80"))[-1]`: "compute_90a",
	})
}

func TestPatterns(t *testing.T) {
	eval := evaluator(t)
	const all = "sm_75 sm_86:compute_80 sm_90 sm_90a sm_100 compute_90 gfx90a:xnack+ gfx90a:xnack- gfx1100 cpu"
	for pattern, want := range map[string]string{
		"sm_90":         "sm_90 sm_90a",
		"sm_90a":        "sm_90a",
		"sm_86":         "sm_86:compute_80",
		">=sm_90":       "sm_90 sm_90a sm_100 compute_90",
		"<sm_86":        "sm_75",
		"gfx9*":         "gfx90a:xnack+ gfx90a:xnack-",
		"gfx90a":        "gfx90a:xnack+ gfx90a:xnack-",
		"gfx90a:xnack-": "gfx90a:xnack-",
		"gfx942":        "",
		"cpu":           "",
	} {
		if got := eval(`names(narrow(parsed(%q), ["amdgpu", "cubin", "ptx"], [%q])[0])`, all, pattern); got != want {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
	for _, pattern := range []string{"", "sm90", "=sm_80", ">=gfx90a", ">=sm_90a", "g*x*", "amd*"} {
		if eval(`pattern_error(%q)`, pattern) == "" {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func TestDifferentTextsGiveDifferentIdentifiers(t *testing.T) {
	eval, random := evaluator(t), rand.New(rand.NewPCG(1, 2))
	alphabet, shape := strings.Split("a_u/s.:-+ x5$", ""), regexp.MustCompile(`^\w*$`)
	seen := map[string]string{}
	for range 5000 {
		var text string
		for range random.IntN(5) {
			text += alphabet[random.IntN(len(alphabet))]
		}
		id := eval(`identifier(%q)`, text)
		if other, taken := seen[id]; taken && other != text || !shape.MatchString(id) {
			t.Fatalf("%q and %q give %q", text, other, id)
		}
		seen[id] = text
	}
}

func TestNvccOptions(t *testing.T) {
	expect(t, map[string]string{
		`read_nvcc_options(["-maxrregcount", "32", "--fmad=false", "-Xptxas", "-v,-O2", "-w"]).ptxas`: `["--maxrregcount=32", "--fmad=false", "-v", "-O2", "--disable-warnings"]`,
		`read_nvcc_options(["-Werror=all-warnings", "--use_fast_math"]).ptxas`:                        `["--warning-as-error"]`,
		`read_nvcc_options(["-Xcompiler", "-w"]).ptxas`:                                               `[]`,
		`read_nvcc_options(["-G"]).debug`:                                                             "True",
		`[(o.debug, o.line_info) for o in [read_nvcc_options(["-G", "-dopt", "on"])]]`:                "[(False, True)]",
		`read_nvcc_options(["-rdc=true"]).error`:                                                      "-rdc is not allowed: set rdc = True",
	})
}

func TestGCCFlags(t *testing.T) {
	const flags = `translate_flags(["-U_X", "-D", "A=1", "-D_X=2", "-DB=1,2", "-include", "f.h", "-pedantic", "-std=c++17", "-std=gnu++2a"])`
	expect(t, map[string]string{
		flags + ".direct":                          `["-DA=1", "-include", "f.h"]`,
		flags + ".host":                            `["-U_X", "-D_X=2", "-DB=1,2", "-std=c++17", "-std=gnu++2a"]`,
		flags + ".standard":                        "c++20",
		`translate_flags(["-std=c++23"]).standard`: "None",
		`quote_for_gcc("a \"b\" \\")`:              `a\ \"b\"\ \\`,
	})
}
