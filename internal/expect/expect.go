// Package expect holds the assertions that the project's tests share.
package expect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// NoError ends the test at an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// File returns the text of a file that must exist. The parts of its path are joined.
func File(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	NoError(t, err)
	return string(text)
}

// Contains reports each part that the text lacks.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	if missing := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.Contains(text, part) }); len(missing) > 0 {
		t.Errorf("%q is missing from:\n%.5000s", missing, text)
	}
}

// Lacks reports each part that the text has.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.5000s", part, text)
		}
	}
}
