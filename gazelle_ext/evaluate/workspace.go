package evaluate

import (
	"io/fs"
	"path"
	"strings"
	"sync"
)

// Workspace evaluates the BUILD files of one tree. It is safe for concurrent use.
type Workspace struct {
	tree           fs.FS
	repoNames      []string
	buildFileNames []string
	// ignored holds the folders that .bazelignore lists.
	ignored map[string]bool

	// loading guards modules. A BUILD file's load holds it until all that it leads to is loaded.
	loading sync.Mutex
	// modules holds the .bzl files by path. The entry of one that is being loaded is nil.
	modules map[string]*module
	// packageOf holds the package of each loaded file, by path.
	packageOf sync.Map
}

// New returns the workspace whose root is the root of tree. Labels may name it by one of repoNames,
// as well as by "@//" and "@@//". A folder that holds a file with one of buildFileNames is a package.
func New(tree fs.FS, repoNames, buildFileNames []string) *Workspace {
	w := &Workspace{
		tree:           tree,
		repoNames:      repoNames,
		buildFileNames: buildFileNames,
		ignored:        map[string]bool{},
		modules:        map[string]*module{},
	}
	text, _ := fs.ReadFile(tree, ".bazelignore") // Most workspaces have none.
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			w.ignored[path.Clean(line)] = true
		}
	}
	return w
}

// Package evaluates text as the BUILD file called fileName in the folder dir, which is "" for the root.
func (w *Workspace) Package(dir, fileName string, text []byte) Package {
	e := &evaluation{workspace: w, dir: dir, file: path.Join(dir, fileName), recorder: &recorder{dir: dir}}
	e.run(text)
	result := e.recorder.finish()
	result.Err = e.err
	return result
}
