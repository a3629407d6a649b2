package prelude

import (
	"os"
	"path"
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// namingLibraries name the macro, wherever a machine keeps them.
var namingLibraries = []string{"thrust/", "cub/"}

// A mention says who names the macro. The greater outranks the less.
type mention int

const (
	byNobody mention = iota
	byToolkit
	byUser
)

type file struct {
	mention  mention
	includes []string // declared files
}

// An index holds the declared files, and reads each once at most.
type index struct {
	byBase  map[string][]string
	read    map[string]file
	toolkit []string // folders
}

func newIndex(paths, toolkit []string) *index {
	x := &index{byBase: map[string][]string{}, read: map[string]file{}, toolkit: toolkit}
	for _, p := range paths {
		x.byBase[path.Base(p)] = append(x.byBase[path.Base(p)], p)
	}
	return x
}

// resolve returns every declared file that an include of this name could find.
func (x *index) resolve(name string) []string {
	name = path.Clean(name)
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	var found []string
	for _, p := range x.byBase[path.Base(name)] {
		if p == name || strings.HasSuffix(p, "/"+name) {
			found = append(found, p)
		}
	}
	return found
}

func (x *index) resolveAll(names []string) []string {
	var found []string
	for _, name := range names {
		found = append(found, x.resolve(name)...)
	}
	return found
}

// reachesMacro says who names the macro in these files, or in any that they may include.
func (x *index) reachesMacro(pending []string) (mention, error) {
	seen, found := map[string]bool{}, byNobody
	for ; len(pending) > 0 && found != byUser; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		f, err := x.load(pending[0])
		if err != nil {
			return found, err
		}
		found, pending = max(found, f.mention), append(pending, f.includes...)
	}
	return found, nil
}

func (x *index) inToolkit(name string) bool {
	return slices.ContainsFunc(x.toolkit, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

func (x *index) load(name string) (file, error) {
	if f, ok := x.read[name]; ok {
		return f, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return file{}, err
	}
	f := x.scan(csource.Read(text))
	if x.inToolkit(name) {
		// Thrust has computed includes, which would otherwise lead to every file of the user's.
		f.mention, f.includes = min(f.mention, byToolkit), slices.DeleteFunc(f.includes, func(p string) bool { return !x.inToolkit(p) })
	}
	x.read[name] = f
	return f, nil
}

// scan ignores conditionals, comments and search paths. It errs only towards
// finding the macro, which costs a recompile and never a wrong value.
func (x *index) scan(text csource.Text) file {
	var f file
	if strings.Contains(text.Code, macro) {
		f.mention = byUser
	}
	computes := false
	for _, include := range text.PossibleIncludes() {
		if include.Computed {
			// After other text on its line it is only a comment's prose.
			computes = computes || include.MayStartLine
			continue
		}
		f.includes = append(f.includes, x.resolve(include.Path)...)
		if slices.ContainsFunc(namingLibraries, func(library string) bool { return strings.HasPrefix(include.Path, library) }) {
			f.mention = max(f.mention, byToolkit)
		}
	}
	if computes { // it may find any file
		for _, paths := range x.byBase {
			f.includes = append(f.includes, paths...)
		}
	}
	return f
}
