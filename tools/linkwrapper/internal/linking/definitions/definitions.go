// Package definitions lists the symbols that a library's sources define, so that an error elsewhere can name the library.
// A list holds only names, and so most edits leave it unchanged, and with it the actions that read it.
package definitions

import (
	"encoding/json"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Library is the list of one library.
type Library struct {
	Label  string     `json:"label"`
	Vendor gpu.Vendor `json:"vendor"`
	RDC    bool       `json:"rdc"`
	// Sources holds the source that defines each symbol.
	Sources map[string]string `json:"sources"`
}

// Add lists what a compiler's output for a source defines. Inline functions and templates are left out,
// since they come and go with their uses.
//
// A file that opens but cannot be understood adds nothing, so that a list never fails a build that would work.
func (l *Library) Add(store *blob.Store, source, path string) error {
	data, err := store.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	info, err := image.Read(data)
	if err != nil {
		return nil
	}
	if l.Sources == nil {
		l.Sources = map[string]string{}
	}
	for _, s := range info.Symbols {
		// Without RDC, nvcc makes every variable local.
		if s.Strong() || s.Defined && s.Local && s.Role == image.Variable && !l.RDC {
			l.Sources[s.Name] = source
		}
	}
	return nil
}

// Write writes the list as Read reads it.
func (l *Library) Write(w io.Writer) error { return json.NewEncoder(w).Encode(l) }

// Read returns those of some lists that are for a vendor.
func Read(store *blob.Store, paths []string, vendor gpu.Vendor) ([]Library, error) {
	var libraries []Library
	for _, path := range paths {
		data, err := store.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		var library Library
		if err := json.NewDecoder(blob.Tail(data, 0)).Decode(&library); err != nil || library.Vendor == "" {
			return nil, fmt.Errorf("%s is not a list of linkwrapper defined", path)
		}
		if library.Vendor == vendor {
			libraries = append(libraries, library)
		}
	}
	return libraries, nil
}

// Definition is a source that defines a symbol.
type Definition struct {
	input.Origin
	RDC bool
}

// Find returns the definitions of a symbol, in the order of the libraries.
func Find(libraries []Library, name string) []Definition {
	var found []Definition
	for _, library := range libraries {
		if source, ok := library.Sources[name]; ok {
			found = append(found, Definition{input.Origin{Label: library.Label, Source: source}, library.RDC})
		}
	}
	return found
}
