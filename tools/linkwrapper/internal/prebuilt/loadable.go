package prebuilt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// CheckLoadable fails if a program that links some libraries would not find them, or a companion that they need.
// A program searches the folders of those that it links, but only for those: each library has a run path of its own.
func CheckLoadable(linked, companions []Library) error {
	all := slices.Concat(linked, companions)
	has := func(folder, name string) bool {
		return slices.ContainsFunc(all, func(l Library) bool { return filepath.Clean(l.Path) == filepath.Join(folder, name) })
	}
	for _, library := range linked {
		if !has(filepath.Dir(library.Path), library.Name) {
			return fmt.Errorf("a program that links %s asks for it as %s, its SONAME. Name the file %[2]s in shared_libraries", library.Path, library.Name)
		}
	}
	for _, library := range linked {
		for _, name := range library.Needs {
			isLinked := slices.ContainsFunc(linked, func(l Library) bool { return l.Name == name })
			i := slices.IndexFunc(companions, func(l Library) bool { return l.Name == name })
			if isLinked || i < 0 || slices.ContainsFunc(library.searched(), func(folder string) bool { return has(folder, name) }) {
				continue
			}
			return fmt.Errorf("%s needs %s, and its run path leads to no file of that name, so a program would not find %s. Name the file %[2]s in shared_libraries",
				library.Path, name, companions[i].Path)
		}
	}
	return nil
}

// searched lists the folders of the run path that move with the library.
func (l Library) searched() (folders []string) {
	for _, path := range l.RunPaths {
		if rest, found := strings.CutPrefix(strings.Replace(path, "${ORIGIN}", "$ORIGIN", 1), "$ORIGIN"); found {
			folders = append(folders, filepath.Dir(l.Path)+rest)
		}
	}
	return folders
}
