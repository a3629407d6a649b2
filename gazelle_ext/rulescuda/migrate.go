package rulescuda

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Workspace is what [Migrate] reads.
type Workspace struct {
	Files          fs.FS
	BuildFileNames []string
	// Updated reports whether this run may write the BUILD file that has a path.
	Updated func(name string) bool
}

// Migration is the move of one workspace. Its paths are relative to the root.
type Migration struct {
	// Texts holds the new BUILD files.
	Texts map[string][]byte
	// Edits holds what the user must change in MODULE.bazel, WORKSPACE and .bazelrc files.
	Edits map[string][]Edit
	// ByHand holds the translation of the macros, and of the BUILD files of other repositories.
	ByHand map[string][]Note
	// Warnings holds what was not translated, or now has another effect.
	Warnings map[string][]Note

	repos Repos
	// needs holds what any new text needs of the module.
	needs Result
	// unfinished is set when some file still needs rules_cuda, and archsUnset when no line chooses GPUs.
	unfinished, archsUnset bool
}

// Migrate translates a workspace. It writes nothing.
func Migrate(w Workspace) (*Migration, error) {
	m := &Migration{Texts: map[string][]byte{}, Edits: map[string][]Edit{}, ByHand: map[string][]Note{}, Warnings: map[string][]Note{}}
	texts, err := w.read()
	if err != nil {
		return nil, err
	}
	setups, rcFiles := map[string]*setup{}, map[string][]rcLine{}
	var atRoot []*setup
	var rcLines []rcLine
	names := slices.Sorted(maps.Keys(texts))
	for _, name := range names {
		switch w.typeOf(name) {
		case setupFile:
			if setups[name], err = readSetup(name, texts[name]); err != nil {
				delete(setups, name)
				m.unreadable(name, texts[name], err)
			} else if path.Dir(name) == "." || strings.HasSuffix(name, ".MODULE.bazel") {
				atRoot = append(atRoot, setups[name])
			}
		case rcFile:
			rcFiles[name] = readRC(texts[name])
			rcLines = append(rcLines, rcFiles[name]...)
		}
	}
	m.repos = reposOf(atRoot)
	for _, name := range names {
		if kind := w.typeOf(name); kind == buildFile || kind == macroFile {
			m.rewrite(name, texts[name], kind, kind == buildFile && w.Updated(name))
		}
	}
	for name, s := range setups {
		m.Edits[name], m.Warnings[name] = s.edits(m.repos, m.needs)
	}
	flags := readFlags(m.repos, rcLines)
	for name, lines := range rcFiles {
		m.Edits[name], m.Warnings[name] = flags.edits(lines)
	}
	m.archsUnset = !flags.setsArchs()
	maps.DeleteFunc(m.Edits, func(_ string, edits []Edit) bool { return edits == nil })
	return m, nil
}

func (m *Migration) rewrite(name string, text []byte, kind fileType, updated bool) {
	result, err := Rewrite(name, text, m.repos)
	switch {
	case err != nil:
		m.unreadable(name, text, err)
		return
	case result.Text != nil && kind == macroFile:
		m.ByHand[name], m.unfinished = inOrder(append(result.Changes, result.Links...)), true
	case result.Text != nil && !updated:
		m.Warnings[name], m.unfinished = []Note{{result.Changes[0].Line, "rules_cuda is still used here, since this run does not update that file."}}, true
		return
	case result.Text != nil:
		m.Texts[name] = result.Text
	}
	m.Warnings[name] = result.Warnings
	m.needs.NeedsPlatforms = m.needs.NeedsPlatforms || result.NeedsPlatforms
}

// unreadable warns of a file that cannot be parsed, if it may have to do with rules_cuda.
func (m *Migration) unreadable(name string, text []byte, err error) {
	if before, _, found := bytes.Cut(text, []byte("cuda//")); found {
		m.Warnings[name] = []Note{{1 + bytes.Count(before, []byte("\n")), fmt.Sprintf("this is not translated, since the file cannot be parsed: %v.", err)}}
	}
}

type fileType uint8

const (
	otherFile fileType = iota
	buildFile
	// macroFile is a .bzl file, or the BUILD file of another repository.
	macroFile
	setupFile
	rcFile
)

func (w Workspace) typeOf(name string) fileType {
	switch base := path.Base(name); {
	case slices.Contains(w.BuildFileNames, base):
		return buildFile
	case strings.HasSuffix(base, ".bzl") || slices.Contains(strings.Split(base, "."), "BUILD") && !strings.HasSuffix(base, ".md"):
		return macroFile
	case strings.HasSuffix(base, "MODULE.bazel") || slices.Contains([]string{"WORKSPACE", "WORKSPACE.bazel", "WORKSPACE.bzlmod"}, base):
		return setupFile
	case strings.HasSuffix(base, "bazelrc") || strings.HasSuffix(base, ".rc"):
		return rcFile
	}
	return otherFile
}

// read returns the files that Bazel may read, those that Gazelle is told to exclude among them.
func (w Workspace) read() (map[string][]byte, error) {
	list, _ := fs.ReadFile(w.Files, ".bazelignore") // most have none
	ignored := strings.Split(string(plain(list)), "\n")
	for i, line := range ignored {
		ignored[i] = path.Clean(strings.TrimSpace(line))
	}
	texts := map[string][]byte{}
	err := fs.WalkDir(w.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return nil // Gazelle has reported the folders that it needs and cannot read
		case entry.IsDir() && (entry.Name() == ".git" || slices.Contains(ignored, name)):
			return fs.SkipDir
		case w.typeOf(name) == otherFile:
			return nil
		}
		if info, err := fs.Stat(w.Files, name); err != nil || !info.Mode().IsRegular() {
			return nil // a folder, or a link to nothing
		}
		texts[name], err = fs.ReadFile(w.Files, name)
		return err
	})
	return texts, err
}
