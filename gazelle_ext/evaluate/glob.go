package evaluate

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// folder is a listing, with symbolic links followed.
type folder struct {
	entries   []entry
	isPackage bool
}

type entry struct {
	name     string
	isFolder bool
}

// entryKind is what a search finds.
type entryKind uint8

const (
	aFile entryKind = iota
	aFolder
	aPackage
)

// The steps that the search counts for reading a folder, and for each entry that it tries.
const folderCost, entryCost = 100, 2

func glob(e *evaluation, a arguments) (starlark.Value, error) {
	withFolders := false
	if flag := a.at(2, "exclude_directories"); flag != nil {
		withFolders = !bool(flag.Truth())
	}
	kept, spared, err := e.search(a, func(kind entryKind) bool { return kind == aFile || kind == aFolder && withFolders })
	if err != nil {
		return nil, err
	}
	r := e.recorder
	if r.patterns == nil {
		r.patterns = map[stringIdentity]string{}
	}
	r.result.Spared = append(r.result.Spared, spared...)
	var results []starlark.Value
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		r.result.Globbed = append(r.result.Globbed, name)
		// The copy has an address of its own, which a clone of a single byte may lack.
		text := (":" + name)[1:]
		if name[0] == '@' {
			text = ":" + name // Or it would name a repository.
		}
		r.patterns[identify(text)] = kept[name]
		results = append(results, starlark.String(text))
	}
	return starlark.NewList(results), nil
}

func subpackages(e *evaluation, a arguments) (starlark.Value, error) {
	kept, _, err := e.search(a, func(kind entryKind) bool { return kind == aPackage })
	var results []starlark.Value
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		results = append(results, starlark.String(name))
	}
	return starlark.NewList(results), err
}

// search returns the wanted paths that the arguments include, each with the first pattern that does,
// and apart from them those that they also exclude.
func (e *evaluation) search(a arguments, wanted func(entryKind) bool) (kept map[string]string, spared []string, err error) {
	include, err := e.globPatterns(a.at(0, "include"))
	if err != nil {
		return nil, nil, err
	}
	exclude, err := e.globPatterns(a.at(1, "exclude"))
	if err != nil {
		return nil, nil, err
	}
	kept = map[string]string{}
	for _, pattern := range include {
		err := e.walk("", strings.Split(pattern, "/"), func(name string, kind entryKind) {
			if kept[name] == "" && wanted(kind) {
				kept[name] = pattern
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	for _, pattern := range exclude {
		if err := e.spend(len(kept)); err != nil {
			return nil, nil, err
		}
		segments := strings.Split(pattern, "/")
		for name := range kept {
			if matchPath(segments, name) {
				spared = append(spared, name)
				delete(kept, name)
			}
		}
	}
	return kept, spared, nil
}

func (e *evaluation) globPatterns(argument starlark.Value) ([]string, error) {
	if argument == nil {
		return nil, nil
	}
	if u := unknownWithin(argument); u != nil {
		e.doubt("a pattern of a glob depends on %s", u.describe())
	}
	var patterns []string
	for _, item := range e.recorder.flatten(argument).Items {
		if item.Conditional {
			continue
		}
		for segment := range strings.SplitSeq(item.Text, "/") {
			if segment == "" || segment == "." || segment == ".." || segment != "**" && strings.Contains(segment, "**") {
				return nil, fmt.Errorf("%q is not a pattern that glob takes", item.Text)
			}
		}
		patterns = append(patterns, item.Text)
	}
	return patterns, nil
}

// walk reports what the segments of a pattern match in dir, which is relative to the package.
func (e *evaluation) walk(dir string, segments []string, found func(string, entryKind)) error {
	listing := e.list(dir)
	if err := e.spend(1 + entryCost*len(listing.entries)); err != nil {
		return err
	}
	if dir != "" && listing.isPackage {
		if matchPath(segments, "") {
			found(dir, aPackage)
		}
		return nil
	}
	if len(segments) == 0 {
		if dir != "" {
			found(dir, aFolder)
		}
		return nil
	}
	rest := segments[1:]
	if segments[0] == "**" {
		if err := e.walk(dir, rest, found); err != nil {
			return err
		}
		rest = segments
	}
	for _, entry := range listing.entries {
		if !matchSegment(segments[0], entry.name) {
			continue
		}
		if entry.isFolder {
			if err := e.walk(path.Join(dir, entry.name), rest, found); err != nil {
				return err
			}
		} else if len(segments) == 1 {
			found(path.Join(dir, entry.name), aFile)
		}
	}
	return nil
}

// list reads a folder, which is relative to the package, once for each BUILD file.
func (e *evaluation) list(dir string) *folder {
	w, dir := e.workspace, path.Join(".", e.dir, dir)
	if listing := e.folders[dir]; listing != nil {
		return listing
	}
	e.thread.Steps += folderCost
	entries, err := fs.ReadDir(w.tree, dir)
	if err != nil {
		e.doubt("glob: %v", err)
	}
	listing := &folder{}
	for _, found := range entries {
		name, isFolder := found.Name(), found.IsDir()
		if found.Type()&fs.ModeSymlink != 0 {
			info, err := fs.Stat(w.tree, path.Join(dir, name))
			if err != nil || dir == "." && info.IsDir() && strings.HasPrefix(name, "bazel-") {
				continue // It dangles, or leads to Bazel's outputs.
			}
			isFolder = info.IsDir()
		}
		if isFolder && w.ignored[path.Join(dir, name)] {
			continue
		}
		listing.entries = append(listing.entries, entry{name, isFolder})
		listing.isPackage = listing.isPackage || !isFolder && slices.Contains(w.buildFileNames, name)
	}
	if e.folders == nil {
		e.folders = map[string]*folder{}
	}
	e.folders[dir] = listing
	return listing
}
