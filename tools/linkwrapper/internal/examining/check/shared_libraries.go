package check

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
)

var ofTheSystem = regexp.MustCompile(`^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind)\.so)`)

// loadable is a file that may be loaded.
type loadable struct {
	path    string
	library *library // if it is prebuilt
}

// readFiles reads the file, and those of the build's shared libraries that the loader would load with it.
func (c *checker) readFiles() error {
	byName := map[string]loadable{}
	for _, path := range c.Shared {
		c.offer(byName, loadable{path, nil})
	}
	for _, l := range c.Libraries {
		for _, path := range l.Shared {
			c.offer(byName, loadable{path, l})
		}
	}
	met := map[string]bool{}
	for queue := []loadable{{c.File, nil}}; len(queue) > 0; queue = queue[1:] {
		f, err := readShipped(c.job.Store, queue[0].path)
		var needed []string
		if err == nil {
			needed, err = f.File.ImportedLibraries()
		}
		if err != nil && len(c.files) > 0 {
			return fmt.Errorf("%s, which it loads: %v", queue[0].path, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		f.library, c.files = queue[0].library, append(c.files, f)
		for _, name := range needed {
			switch next, known := byName[filepath.Base(name)]; {
			case ofTheSystem.MatchString(name), met[next.path]:
			case known && (next.library == nil || !next.library.Excused):
				queue, met[next.path] = append(queue, next), true
			default:
				c.unread = with(c.unread, name)
			}
		}
	}
	return nil
}

// offer enters a library under each name by which a file may ask for it. The runfiles may hold anything with such a name.
func (c *checker) offer(byName map[string]loadable, l loadable) {
	data, err := c.job.Store.Open(l.path)
	if err != nil {
		return
	}
	if f, err := elf.NewFile(data); err == nil {
		names, _ := f.DynString(elf.DT_SONAME)
		for _, name := range append(names, filepath.Base(l.path)) {
			byName[name] = l
		}
	}
}
