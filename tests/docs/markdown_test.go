package docs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

// A block is fenced code in a Markdown page.
type block struct {
	line     int // of the opening fence
	language string
	text     string
}

// file splits a block that starts with a comment such as "# app/BUILD.bazel" into that name and the rest.
func (b block) file() (name, text string) {
	first, rest, _ := strings.Cut(b.text, "\n")
	if name, ok := strings.CutPrefix(first, "# "); ok {
		return name, rest
	}
	return "", b.text
}

// A page is a Markdown file.
type page struct {
	prose  []string // each line of the file, or "" for one of a block
	blocks []block
}

// readPage takes a path from the top of the checkout.
func readPage(t *testing.T, name string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(bazeltest.Checkout(), name))
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(string(text))
}

func parsePage(text string) page {
	var p page
	var open *block
	for i, line := range strings.Split(text, "\n") {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{line: i + 1, language: language}
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		default:
			p.prose = append(p.prose, line)
			continue
		}
		p.prose = append(p.prose, "")
	}
	return p
}
