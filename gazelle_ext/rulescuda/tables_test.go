package rulescuda

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestTheTablesNameWhatExists keeps the translation in step with the rules.
func TestTheTablesNameWhatExists(t *testing.T) {
	has := func(file, before, after string, names ...string) {
		t.Helper()
		text, err := os.ReadFile(filepath.Join("..", "..", file))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if !strings.Contains(string(text), before+name+after) {
				t.Errorf("%s lacks %s", file, name)
			}
		}
	}
	values := func(table map[string]string) []string { return slices.Collect(maps.Values(table)) }
	has("docs/reference.md", "`:", "`", values(libraries)...)
	has("docs/reference.md", "\n### ", "\n", values(kinds)...)
	has("docs/reference.md", "`", "`", pinnedVersions...)
	has("docs/options.md", "`", "`", slices.Concat(values(optionFeatures), values(renamedFeatures))...)
	has("rules/BUILD.bazel", `name = "`, `"`, slices.Concat(values(settings), values(renamedFlags))...)
	has("MODULE.bazel", `    version = "`, `"`, offloadVersion)
	has("MODULE.bazel", `"platforms", version = "`, `"`, platformsVersion)
	for _, s := range sorters {
		if s.home != "features" {
			has("docs/reference.md", "| `", "` |", s.home)
		}
	}
}
