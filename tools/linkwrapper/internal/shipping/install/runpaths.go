package install

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/elfdynamic"
)

var (
	ofBazel    = regexp.MustCompile(`(^|/)(_solib_[^/]*|bazel-out|execroot|[^/]*\.runfiles)(/|$)`)
	fromOrigin = regexp.MustCompile(`^\$(ORIGIN|\{ORIGIN\})`)
)

// hasLibraries reports whether a folder of the tree holds a shared library.
func (t *tree) hasLibraries(folder string) bool {
	for _, f := range t.files {
		if f.dynamic != nil && path.Dir(f.To) == folder {
			return true
		}
	}
	return false
}

// setRunPaths leads each file to the libraries that it needs. A file that already finds them keeps its bytes.
func (t *tree) setRunPaths() error {
	hasLib := t.hasLibraries(libFolder)
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		f := t.files[name]
		if f.dynamic == nil {
			continue
		}
		// A process has one C++ library, the first that is asked for, so the tree's newer one must be that.
		for _, needed := range f.dynamic.Needs {
			if t.files[path.Join(cxxFolder, needed)] != nil {
				f.searches = append(f.searches, cxxFolder)
			}
		}
		// What it opened through Bazel's folders is in lib.
		if hasLib && slices.ContainsFunc(f.dynamic.RunPath, ofBazel.MatchString) {
			f.searches = append(f.searches, libFolder)
		}
		runPath := f.runPath()
		if slices.Equal(runPath, f.dynamic.RunPath) && (f.name == "" || f.name == f.dynamic.Name) {
			continue
		}
		if f.name == f.dynamic.Name {
			f.name = ""
		}
		var err error
		if f.data, err = elfdynamic.Set(f.data, runPath, f.name); err != nil {
			return fmt.Errorf("setting the run path of %s: %w", f.From, err)
		}
	}
	return nil
}

// runPath returns the tree's folders that the file must search, and then those that its author asked for.
func (f *file) runPath() []string {
	here := path.Dir(f.To)
	var added, kept, reached []string
	for _, folder := range f.dynamic.RunPath {
		switch {
		case ofBazel.MatchString(folder):
		case fromOrigin.MatchString(folder):
			kept, reached = append(kept, folder), append(reached, path.Clean(fromOrigin.ReplaceAllLiteralString(folder, here)))
		case path.IsAbs(folder):
			kept = append(kept, folder)
		}
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(f.searches))) {
		if !slices.Contains(reached, folder) {
			relative, _ := filepath.Rel(here, folder) // both are below the tree's top
			added = append(added, strings.TrimSuffix("$ORIGIN/"+relative, "/."))
		}
	}
	return append(added, kept...)
}
