// Package docs holds the Markdown files to the product: their links, their snippets and the layout of the folders.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"rules_offload/tests/bazeltest"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	scheme      = regexp.MustCompile(`^[a-z]+:`)
	heading     = regexp.MustCompile(`^#+ +(.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinks(t *testing.T) {
	files := os.DirFS(bazeltest.Checkout())
	var pages []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil || !slices.Contains(pages, "docs/tutorial.md") {
		t.Fatalf("found the pages %q: %v", pages, err)
	}
	for _, name := range pages {
		for _, fault := range brokenLinks(files, name) {
			t.Error(fault)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# Top\n" +
			"[a](docs) [b](#top) [c](docs/a.md#a-gpus-__form__) [d](docs/a.md#twice-1) [e](https://example.com/#x) `[f](code)`\n" +
			"[g](docs/gone.md) [`h`](#gone)\n" +
			"![i](docs/a.md#comment)\n")},
		"docs/a.md": {Data: []byte("## A GPU's `__form__`\n## Twice\n## Twice\n```\n# comment\n```\n")},
	}
	want := []string{
		"README.md:3: docs/gone.md: no such file",
		"README.md:3: #gone: no such heading",
		"README.md:4: docs/a.md#comment: no such heading",
	}
	if got := brokenLinks(files, "README.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks describes each relative link of a page that leads nowhere.
func brokenLinks(files fs.FS, name string) (faults []string) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return []string{err.Error()}
	}
	for i, line := range parsePage(string(text)).prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			if scheme.MatchString(match[1]) {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			if file == "" {
				file = path.Base(name)
			}
			file = path.Join(path.Dir(name), file)
			if _, err := fs.Stat(files, file); err != nil {
				faults = append(faults, fmt.Sprintf("%s:%d: %s: no such file", name, i+1, match[1]))
			} else if anchor != "" && !anchors(files, file)[anchor] {
				faults = append(faults, fmt.Sprintf("%s:%d: %s: no such heading", name, i+1, match[1]))
			}
		}
	}
	return faults
}

// anchors names a page's headings as GitHub does. What cannot be read, such as a folder, has none.
func anchors(files fs.FS, name string) map[string]bool {
	text, _ := fs.ReadFile(files, name)
	found := map[string]bool{}
	for _, line := range parsePage(string(text)).prose {
		match := heading.FindStringSubmatch(link.ReplaceAllString(line, ""))
		if match == nil {
			continue
		}
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := base
		for n := 1; found[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", base, n)
		}
		found[anchor] = true
	}
	return found
}
