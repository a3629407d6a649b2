// Package prebuilt reads prebuilt shared libraries. It checks that a program can load them, and writes the loader that opens them late.
package prebuilt

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// A Library is what the dynamic linker reads of a shared library.
type Library struct {
	Path string
	// Name is what a program that links it asks for.
	Name            string
	Needs, RunPaths []string
	// SharesRunPaths is set when what it needs searches them too, as with the older kind of run path.
	SharesRunPaths bool
	Functions      []string
}

// Read reads some shared libraries.
func Read(paths []string) ([]Library, error) {
	libraries := make([]Library, len(paths))
	for i, path := range paths {
		if err := libraries[i].read(path); err != nil {
			return nil, fmt.Errorf("%s cannot be read as a shared library: %w", path, err)
		}
	}
	return libraries, nil
}

func (l *Library) read(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	texts := func(tag elf.DynTag) []string {
		found, tagErr := file.DynString(tag)
		err = errors.Join(err, tagErr)
		return found
	}
	l.Path, l.Name, l.Needs = path, cmp.Or(strings.Join(texts(elf.DT_SONAME), ""), filepath.Base(path)), texts(elf.DT_NEEDED)
	l.RunPaths = strings.Split(cmp.Or(strings.Join(texts(elf.DT_RUNPATH), ":"), strings.Join(texts(elf.DT_RPATH), ":")), ":")
	l.SharesRunPaths = len(texts(elf.DT_RUNPATH)) == 0
	for _, s := range symbols {
		if kind := elf.ST_TYPE(s.Info); s.Section != elf.SHN_UNDEF && (kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC) {
			l.Functions = append(l.Functions, s.Name)
		}
	}
	return err
}
