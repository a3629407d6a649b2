package docs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

var (
	tableHead = regexp.MustCompile("^\\| (?:Folder|In `(.*/)`) \\|")
	quoted    = regexp.MustCompile("`([^`]*)`")
)

// documentedFolders returns the names in the first column of the layout's tables, by the folder that each table is about.
func documentedFolders(t *testing.T) map[string][]string {
	_, layout, _ := strings.Cut(expect.File(t, bazeltest.Checkout(), "docs/architecture.md"), "\n## Layout\n")
	layout, _, _ = strings.Cut(layout, "\n## ")
	tables, parent := map[string][]string{}, ""
	for line := range strings.Lines(layout) {
		if head := tableHead.FindStringSubmatch(line); head != nil {
			parent = head[1]
		} else if strings.HasPrefix(line, "| `") {
			for _, name := range quoted.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
				tables[parent] = append(tables[parent], name[1])
			}
		}
	}
	return tables
}

func TestLayoutMatchesTheFolders(t *testing.T) {
	files := strings.Split(bazeltest.Tool(t, "git", "-C", bazeltest.Checkout(), "ls-files", "--cached", "--others", "--exclude-standard"), "\n")
	tables := documentedFolders(t)
	if tables[""] == nil {
		t.Fatalf("the layout has no table for the top folder, only for %q", slices.Sorted(maps.Keys(tables)))
	}
	for parent, documented := range tables {
		found := map[string]bool{}
		for _, file := range files {
			rest, below := strings.CutPrefix(file, parent)
			if folder, _, deeper := strings.Cut(rest, "/"); below && deeper && folder != "testdata" {
				found[folder] = true
			}
		}
		if slices.Sort(documented); !slices.Equal(documented, slices.Sorted(maps.Keys(found))) {
			t.Errorf("docs/architecture.md lists %q in ./%s, which holds %q", documented, parent, slices.Sorted(maps.Keys(found)))
		}
	}
}
