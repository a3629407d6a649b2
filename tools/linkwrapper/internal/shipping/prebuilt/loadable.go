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
	loaded, inherited := slices.Clone(linked), map[string][]string{}
	for next := 0; next < len(loaded); next++ {
		library := loaded[next]
		searched, passedOn := library.searched(), inherited[library.Name]
		if library.SharesRunPaths {
			searched = append(searched, passedOn...)
			passedOn = searched
		}
		for _, name := range library.Needs {
			isNamed := func(l Library) bool { return l.Name == name }
			i := slices.IndexFunc(companions, isNamed)
			if i < 0 || slices.ContainsFunc(loaded, isNamed) {
				continue
			}
			if !slices.ContainsFunc(searched, func(folder string) bool { return has(folder, name) }) {
				return fmt.Errorf("%s needs %s, and its run path leads to no file of that name, so a program would not find %s. Name the file %[2]s in shared_libraries",
					library.Path, name, companions[i].Path)
			}
			loaded, inherited[name] = append(loaded, companions[i]), passedOn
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
