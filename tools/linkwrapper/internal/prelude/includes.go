package prelude

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"strings"
)

// The scan ignores conditionals, comments and search paths. It errs only towards
// finding the macro, which costs a recompile and never a wrong value.
var (
	directive    = regexp.MustCompile(`^(?:_next)?(?:\s|/\*.*?\*/)*(?:"([^"]+)"|<([^>]+)>|([A-Za-z_]\w*))`)
	hashBefore   = regexp.MustCompile(`#(?:\s|/\*.*?\*/)*$`)
	continuation = regexp.MustCompile(`\\[ \t]*\r?\n`)
)

// namingLibraries name the macro, wherever a machine keeps them.
var namingLibraries = []string{"thrust/", "cub/"}

type file struct {
	namesMacro bool
	includes   []string // declared files
}

// An index holds the declared files, and reads each once at most.
type index struct {
	byBase map[string][]string
	read   map[string]file
}

func newIndex(paths []string) *index {
	x := &index{byBase: map[string][]string{}, read: map[string]file{}}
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

// reachesMacro reports whether these files, or any that they may include, name the macro.
func (x *index) reachesMacro(pending []string) (bool, error) {
	seen := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		f, err := x.load(pending[0])
		if err != nil || f.namesMacro {
			return f.namesMacro, err
		}
		pending = append(pending, f.includes...)
	}
	return false, nil
}

func (x *index) load(name string) (file, error) {
	if f, ok := x.read[name]; ok {
		return f, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return file{}, err
	}
	f := x.scan(continuation.ReplaceAll(text, nil))
	x.read[name] = f
	return f, nil
}

func (x *index) scan(text []byte) file {
	f := file{namesMacro: bytes.Contains(text, []byte(macro))}
	for line := range bytes.Lines(text) {
		before, after, found := bytes.Cut(line, []byte("include"))
		if !found || !hashBefore.Match(before) {
			continue
		}
		switch m := directive.FindSubmatch(after); {
		case m == nil:
		case m[3] != nil:
			// A computed include may find any file. After other text on its line it is only a comment's prose.
			if len(bytes.Trim(before, "\ufeff \t#")) == 0 {
				for _, paths := range x.byBase {
					f.includes = append(f.includes, paths...)
				}
			}
		default:
			name := string(m[1]) + string(m[2])
			f.includes = append(f.includes, x.resolve(name)...)
			for _, library := range namingLibraries {
				f.namesMacro = f.namesMacro || strings.HasPrefix(name, library)
			}
		}
	}
	return f
}
