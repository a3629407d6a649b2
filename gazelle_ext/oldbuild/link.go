package oldbuild

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// artifacts holds the targets of a build by the files that they make.
type artifacts map[string]*Target

// version matches the end of a shared library's file, which its target's own name for it may lack.
var version = regexp.MustCompile(`\.so(\.\w+)+$`)

func (a artifacts) add(file string, t *Target) { a[version.ReplaceAllString(file, ".so")] = t }

// readLinkLine adds what a program or a shared library links. A relative path starts from one of some folders.
func (b *Build) readLinkLine(t *Target, words []string, made artifacts, folders ...string) {
	var linked []*Target
	whole := false
	for _, word := range words {
		word = strings.TrimPrefix(word, "-Xlinker=")
		var own *Target
		for _, dir := range folders {
			own = cmp.Or(own, made[b.moved.abs(dir, version.ReplaceAllString(word, ".so"))])
		}
		switch name, isName := strings.CutPrefix(word, "-l"); {
		case strings.HasSuffix(word, "whole-archive"):
			whole = !strings.HasSuffix(word, "no-whole-archive")
		case own != nil:
			// CMake repeats the archives of a cycle.
			if own.Kind == Archive && (whole || slices.Contains(linked, own)) {
				own.Kind = Whole
			}
			linked = append(linked, own)
		case isName && word != "-lineinfo" && word != "-lto":
			t.Libraries = append(t.Libraries, name)
		case !strings.HasPrefix(word, "-") && libraryFile.MatchString(filepath.Base(word)):
			t.Libraries = append(t.Libraries, b.moved.abs(folders[0], word))
		}
	}
	for _, to := range linked {
		if !slices.Contains(t.Deps, to) && to != t && to.Kind != Program {
			t.Deps = append(t.Deps, to)
		}
	}
}
