package install

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// imported is a library as the tree offers it to another build.
type imported struct {
	Library
	// File is the path of a shared library.
	File  string
	parts []part
}

// A part is one input of a static library's link. It has an Archive, a File in the tree, a name that is found Elsewhere, or Flags.
type part struct {
	Archive         *Archive
	File, Elsewhere string
	Flags           []string
}

func (p part) key() string {
	if p.Archive != nil {
		return p.Archive.To
	}
	return fmt.Sprintf("%q %q %q", p.File, p.Elsewhere, p.Flags)
}

func (p *pool) addLibrary(library Library) (imported, error) {
	result := imported{Library: library}
	if err := p.addHeaders(library.Headers); err != nil {
		return result, err
	}
	if library.Shared != "" {
		var err error
		result.File, err = p.addShared(library.Shared)
		return result, err
	}
	for _, input := range library.Link {
		next := part{Archive: input.Archive, Elsewhere: input.Elsewhere, Flags: input.Flags}
		var err error
		if input.Archive != nil {
			err = p.addArchive(*input.Archive)
		} else if input.Shared != "" {
			next, err = p.addLinked(input.Shared)
		}
		if err != nil {
			return result, err
		}
		// Of an input that comes twice, the linker needs the later.
		result.parts = append(slices.DeleteFunc(result.parts, func(other part) bool { return other.key() == next.key() }), next)
	}
	return result, nil
}

// addHeaders leaves out the original of a header that strip_include_prefix or include_prefix gave another path.
func (t *tree) addHeaders(headers []Copy) error {
	const virtual = "/_virtual_includes/"
	renamed := map[string][]*file{}
	var others []Copy
	for _, header := range headers {
		if !strings.Contains(header.From, virtual) {
			others = append(others, header)
			continue
		}
		added, err := t.addCopies([]Copy{header})
		if err != nil {
			return err
		}
		renamed[path.Base(header.To)] = append(renamed[path.Base(header.To)], added...)
	}
	_, err := t.addCopies(slices.DeleteFunc(others, func(header Copy) bool {
		original, err := t.open(header) // the copy reports a file that cannot be read
		return err == nil && slices.ContainsFunc(renamed[path.Base(header.To)], func(f *file) bool { same, _ := sameBytes(f, original); return same })
	}))
	return err
}

func (p *pool) addShared(from string) (string, error) {
	f, err := p.openLinked(from)
	if err != nil {
		return "", err
	}
	if f.dynamic == nil {
		return "", fmt.Errorf("%s cannot be read as a shared library", from)
	}
	f.name = loadedAs(f)
	if f, err = p.add(f); err != nil {
		return "", err
	}
	// -lNAME looks for libNAME.so. A linker script does a link's work there, and survives any kind of copy.
	if unversioned, _, found := strings.Cut(f.To, ".so."); found {
		if err := p.addText(unversioned+".so", fmt.Sprintf("INPUT(\"%s\")\n", path.Base(f.To))); err != nil {
			return "", err
		}
	}
	return f.To, p.follow(f, false)
}

func (p *pool) addLinked(from string) (part, error) {
	library, err := p.openLinked(from)
	if err != nil {
		return part{}, err
	}
	found, err := p.need(loadedAs(library), false)
	if found == nil {
		return part{Elsewhere: loadedAs(library)}, err
	}
	return part{File: found.To}, err
}

func (t *tree) addArchive(a Archive) error {
	if first := t.files[a.To]; first != nil && first.From == a.From {
		return nil
	}
	if len(a.Objects) == 0 {
		_, err := t.addCopies([]Copy{a.Copy})
		return err
	}
	data, err := t.stockArchive(a)
	if err == nil {
		_, err = t.add(&file{Copy: a.Copy, data: data})
	}
	return err
}
