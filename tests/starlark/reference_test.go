package starlark

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/bzl"
)

// tools/reference lists the names of defs.bzl by topic, and Stardoc passes over a missing doc string.
func TestReferenceIsComplete(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	public, err := (&bzl.Loader{Root: "../.."}).Load("rules/defs.bzl")
	if err != nil || len(public) == 0 {
		t.Fatal("no public names: ", err)
	}
	for name := range public {
		if !regexp.MustCompile(`\n### ` + name + `\n\n[^#|\n]`).Match(page) {
			t.Errorf(`%s is not described: give it a doc string and a place in tools/reference/BUILD.bazel, and run "make docs"`, name)
		}
	}
	undocumented := regexp.MustCompile(`\|  (\|$|One of|By default)`)
	for _, line := range strings.Split(string(page), "\n") {
		if undocumented.MatchString(line) {
			t.Errorf("this has no doc string: %s", line)
		}
	}
}
