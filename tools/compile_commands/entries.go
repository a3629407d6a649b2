package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An entry is one compile, in the format of clang's JSON compilation database.
type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
}

// outsidePath finds an argument that names a file which Bazel keeps outside the workspace.
var outsidePath = regexp.MustCompile(`^(|-I|-i[a-z]+|--[a-z-]+=)((?:external|bazel-out)/.*)$`)

// anchor makes such a path absolute. The execution root's own link to a repository lasts only until the next build.
func anchor(arg, execRoot string) string {
	m := outsidePath.FindStringSubmatch(arg)
	switch {
	case m == nil:
		return arg
	case strings.HasPrefix(m[2], "external/"):
		return m[1] + filepath.Join(execRoot, "../..", m[2])
	default:
		return m[1] + filepath.Join(execRoot, m[2])
	}
}

// merge reads the aspect's files, and keeps one entry for each source.
func merge(workspace string, fragments []string) ([]entry, error) {
	// A variant's configuration has a longer name, and so the one that the flags chose comes first.
	slices.SortFunc(fragments, func(a, b string) int {
		return cmp.Or(strings.Index(a, "/bin/")-strings.Index(b, "/bin/"), strings.Compare(a, b))
	})
	byFile := map[string]entry{}
	for _, fragment := range fragments {
		text, err := os.ReadFile(fragment)
		if err != nil {
			return nil, err
		}
		var entries []entry
		if err := json.Unmarshal(text, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", fragment, err)
		}
		execRoot, _, _ := strings.Cut(fragment, "/bazel-out/")
		for _, e := range entries {
			e.Directory, e.File = workspace, anchor(e.File, execRoot)
			for i, arg := range e.Arguments {
				e.Arguments[i] = anchor(arg, execRoot)
			}
			if _, seen := byFile[e.File]; !seen {
				byFile[e.File] = e
			}
		}
	}
	entries := slices.AppendSeq([]entry{}, maps.Values(byFile))
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.File, b.File) })
	return entries, nil
}
