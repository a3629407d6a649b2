// Package sourcefolder deals the sources of a generated folder out to files that were declared before the folder was made.
package sourcefolder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Suffixes says what a folder's files are. Each is given without its dot.
type Suffixes struct{ Sources, Headers []string }

// Deal returns the texts of as many files as there are places. Each includes one source of the folder, or is empty.
func Deal(dir string, suffixes Suffixes, places int) ([]string, error) {
	var texts []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, suffix := path.Join(dir, name), strings.TrimPrefix(path.Ext(name), ".")
		switch {
		case slices.Contains(suffixes.Headers, suffix):
		case !slices.Contains(suffixes.Sources, suffix):
			return fmt.Errorf("%s is neither a header nor a source (.%s). Keep other files out of a folder in srcs", file, strings.Join(suffixes.Sources, ", ."))
		case strings.ContainsAny(file, "\"\\\r\n"):
			return fmt.Errorf("%q cannot be included. Keep quotes, backslashes and line ends out of its name", file)
		default:
			texts = append(texts, `#include "`+file+"\"\n")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(texts) > places {
		return nil, fmt.Errorf("%s holds %d sources, and actions were planned for %d. Set srcs_per_folder = %[2]d", dir, len(texts), places)
	}
	return append(texts, make([]string, places-len(texts))...), nil
}
