package evaluate

import (
	"fmt"
	"io"
	"path"

	"go.starlark.net/starlark"
)

// module is an evaluated .bzl file of the workspace. Its values are frozen.
type module struct {
	globals starlark.StringDict
	// err says why the globals may be incomplete or wrong.
	err error
}

// load gives a value to each of the names that a load statement asks for. Those that the workspace
// does not define are unknown, so a broken .bzl file does not hide the rest of the file that loads it.
func (e *evaluation) load(spelling string, names []string) starlark.StringDict {
	var globals starlark.StringDict
	file, err := e.workspace.parseLabel(spelling, label{pkg: e.dir})
	own := err == nil && file.repo == ""
	if own {
		loaded := e.module(file)
		globals, err = loaded.globals, loaded.err
	}
	if err != nil {
		e.keepFirst(fmt.Errorf("%s:%d: %w", e.file, e.line(), err))
	}
	values := make(starlark.StringDict, len(names))
	for _, name := range names {
		if values[name] = globals[name]; values[name] == nil {
			values[name] = &unknown{name: name, module: spelling}
			if own {
				e.doubt("%s does not define %s", spelling, name)
			}
		}
	}
	return values
}

func (e *evaluation) module(file label) *module {
	w := e.workspace
	if e.loadDepth == 0 {
		w.loading.Lock()
		defer w.loading.Unlock()
	}
	name := path.Join(file.pkg, file.name)
	switch cached, seen := w.modules[name]; {
	case cached != nil:
		return cached
	case seen:
		return &module{err: fmt.Errorf("%s is in a cycle of loads", file.text())}
	case e.loadDepth >= maxDepth:
		return &module{err: errTooDeep}
	}
	w.modules[name] = nil
	w.packageOf.Store(name, file.pkg)
	loaded := &module{}
	if text, err := w.read(name); err != nil {
		loaded.err = fmt.Errorf("cannot load %s: %w", file.text(), err)
	} else {
		inner := &evaluation{workspace: w, file: name, dir: file.pkg, loadDepth: e.loadDepth + 1}
		loaded.globals = inner.run(text)
		loaded.err = inner.err
	}
	w.modules[name] = loaded
	return loaded
}

// read returns a file's text, or enough of it to tell that it is too long.
func (w *Workspace) read(name string) ([]byte, error) {
	file, err := w.tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}
