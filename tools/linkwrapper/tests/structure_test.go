package tests

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"rules_offload/tools/linkwrapper/internal/cli"
)

// helpVerbs returns the verbs in each half of --help, sorted.
func helpVerbs(t *testing.T) (forPeople, forRules []string) {
	t.Helper()
	var help strings.Builder
	cli.Main([]string{"linkwrapper", "--help"}, &help, io.Discard)
	first, second, found := strings.Cut(help.String(), "Verbs that only the Bazel rules call:")
	if !found {
		t.Fatalf("the help has no second half:\n%s", &help)
	}
	const row = `(?m)^    (\S+)`
	return matches(row, first), matches(row, second)
}

func TestManualListsTheVerbsForPeople(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/linkwrapper.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "\n## Verbs\n")
	section, _, _ = strings.Cut(section, "\n#")
	want, _ := helpVerbs(t)
	if got := matches("(?m)^\\| `([a-z-]+)` \\|", section); !slices.Equal(got, want) {
		t.Errorf("docs/linkwrapper.md lists the verbs %s, and --help lists %s", got, want)
	}
}

func TestEachVerbHasAFileOfItsName(t *testing.T) {
	forPeople, forRules := helpVerbs(t)
	for _, verb := range slices.Concat(forPeople, forRules) {
		if _, err := os.Stat("../internal/cli/" + strings.ReplaceAll(verb, "-", "_") + ".go"); err != nil {
			t.Error(err)
		}
	}
}

func TestGroupsDependOneWay(t *testing.T) {
	mayImport := map[string]string{
		"base":      "",
		"formats":   "base",
		"compiling": "base formats",
		"opencl":    "base formats",
		"linking":   "base formats",
		"examining": "base formats",
		"shipping":  "base formats linking",
		"cli":       "base formats compiling opencl linking examining shipping",
	}
	const prefix = "rules_offload/tools/linkwrapper/internal/"
	groupOf := func(path string) string { return strings.Split(strings.TrimPrefix(path, prefix), "/")[0] }
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, prefix+"...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list names no package: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		group := groupOf(paths[0])
		allowed, known := mayImport[group]
		if !known {
			t.Errorf("%s is in no known group", paths[0])
		}
		for _, path := range paths[1:] {
			if other := groupOf(path); strings.HasPrefix(path, prefix) && other != group && !slices.Contains(strings.Fields(allowed), other) {
				t.Errorf("%s imports %s, but %s may import only [%s]", paths[0], path, group, allowed)
			}
		}
	}
}
