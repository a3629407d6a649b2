package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/job"
)

// The tree's folders of shared libraries. Only the files that need one in cxxFolder or supportFolder search it.
const (
	libFolder     = "lib"
	cxxFolder     = "lib/cxx"
	supportFolder = "lib/support"
)

// general lists the libraries of general use that vendors' packages bring along, each as the NAME of libNAME.so.
var general = map[string]struct {
	folder string
	// common is set when every distribution has it under one SONAME.
	common bool
}{
	"gcc_s":      {cxxFolder, false},
	"stdc++":     {cxxFolder, false},
	"drm":        {supportFolder, true},
	"drm_amdgpu": {supportFolder, true},
	"elf":        {supportFolder, true},
	"numa":       {supportFolder, true},
	"z":          {supportFolder, true},
	"zstd":       {supportFolder, true},
	"LLVM":       {supportFolder, false},
	"bsd":        {supportFolder, false},
	"edit":       {supportFolder, false},
	"ffi":        {supportFolder, false},
	"iconv":      {supportFolder, false},
	"icudata":    {supportFolder, false},
	"icuuc":      {supportFolder, false},
	"md":         {supportFolder, false},
	"tinfo":      {supportFolder, false},
	"xml2":       {supportFolder, false},
	"z3":         {supportFolder, false},
}

func stem(name string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "lib"), ".so")
	return stem
}

// A candidate is a shared library that is installed if something needs it.
type candidate struct {
	*file
	prebuilt *Prebuilt // or nil
	// installed is its file in the tree, once it is there.
	installed *file
}

// A pool holds the shared libraries of one target, by the names under which a file may ask for them.
type pool struct {
	*tree
	byName     map[string][]*candidate
	companions map[*Prebuilt][]*candidate
	opened     []*candidate
	// linked holds the names of the libraries of general use that a toolkit has the program link.
	linked map[string]bool
	// complete holds the prebuilt libraries whose companions and data have been added.
	complete map[*Prebuilt]bool
}

// loadedAs returns the name by which a file that was linked against a library asks for it.
func loadedAs(f *file) string {
	if f.dynamic == nil || f.dynamic.Name == "" {
		return path.Base(f.From)
	}
	return path.Base(f.dynamic.Name)
}

// InstalledCopy returns the path that a program or a shared library has in a folder of a tree.
func InstalledCopy(j *job.Job, original, folder string) (string, error) {
	f, err := (&tree{job: j}).open(Copy{From: original})
	if err != nil {
		return "", err
	}
	return path.Join(folder, loadedAs(f)), nil
}

// openLinked opens a library that belongs in lib, under the name that the loader will ask for.
func (t *tree) openLinked(from string) (*file, error) {
	f, err := t.open(Copy{From: from})
	if err == nil {
		f.To = path.Join(libFolder, loadedAs(f))
	}
	return f, err
}

func (t *tree) newPool(target Target) (*pool, error) {
	p := &pool{tree: t, byName: map[string][]*candidate{}, companions: map[*Prebuilt][]*candidate{}, linked: map[string]bool{}, complete: map[*Prebuilt]bool{}}
	for i := range target.Prebuilt {
		if err := p.offerPrebuilt(&target.Prebuilt[i]); err != nil {
			return nil, err
		}
	}
	for _, from := range target.Loadable {
		f, err := t.openLinked(from)
		if err != nil {
			return nil, err
		}
		f.name = loadedAs(f)
		if err := p.offer(&candidate{file: f}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *pool) offerPrebuilt(library *Prebuilt) error {
	for _, from := range library.Shared {
		f, err := p.openLinked(from)
		if err != nil {
			return err
		}
		c := &candidate{file: f, prebuilt: library}
		if library.Vendor && p.setApart(c) {
			p.linked[path.Base(c.To)] = true
		}
		if library.Opened {
			p.opened = append(p.opened, c)
		}
		if err := p.offer(c); err != nil {
			return err
		}
	}
	for _, companion := range library.Companions {
		f, err := p.open(companion)
		if err != nil {
			return err
		}
		c := &candidate{file: f, prebuilt: library}
		if !p.setApart(c) {
			p.companions[library] = append(p.companions[library], c)
		}
		if err := p.offer(c); err != nil {
			return err
		}
	}
	return nil
}

// setApart moves a library of general use out of lib, and reports whether it is one.
func (t *tree) setApart(c *candidate) bool {
	name := path.Base(c.To)
	kind, isGeneral := general[stem(name)]
	if !isGeneral || c.dynamic == nil {
		return false
	}
	c.To = path.Join(kind.folder, name)
	if other := t.support[name]; t.wants(c) && (other == nil || other.dynamic.Versions < c.dynamic.Versions) {
		t.support[name] = c
	}
	return true
}

// offer enters a library, unless it has come before. Bazel's link to a prebuilt one is met after the library itself.
func (p *pool) offer(c *candidate) error {
	name := path.Base(c.To)
	for _, other := range p.byName[name] {
		if same, err := sameBytes(other.file, c.file); err != nil || same {
			return err
		}
	}
	p.byName[name] = append(p.byName[name], c)
	return nil
}

func (c *candidate) isSupport() bool {
	return path.Dir(c.To) == cxxFolder || path.Dir(c.To) == supportFolder
}

// wants reports whether the user's choices let a library into the tree.
func (t *tree) wants(c *candidate) bool {
	name := path.Base(c.To)
	if c.prebuilt != nil && c.prebuilt.Vendor && !t.VendorLibraries {
		return false
	}
	if c.isSupport() && general[stem(name)].common && !t.SystemLibraries {
		return false
	}
	return !slices.ContainsFunc(t.Exclude, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches })
}

// need installs the library of some name, and returns it, or nil if it is left to the machine.
// Only a prebuilt library gets one of the general ones: the user's files were linked against the machine's.
func (p *pool) need(name string, byPrebuilt bool) (found *file, err error) {
	if strings.Contains(name, "/") && !path.IsAbs(name) {
		return nil, fmt.Errorf("a library is asked for by the path %s, which the tree will not have. Link that library with -Wl,-soname", name)
	}
	candidates := slices.DeleteFunc(slices.Clone(p.byName[name]), (*candidate).isSupport)
	if len(candidates) == 0 && (byPrebuilt || p.linked[name]) && p.support[name] != nil {
		candidates = append(candidates, p.support[name])
	}
	for _, c := range candidates {
		if found, err = p.install(c); err != nil {
			return nil, err
		}
	}
	if found == nil {
		p.ofTheMachine[name] = true
	}
	return found, nil
}

func (p *pool) install(c *candidate) (*file, error) {
	if c.installed != nil || !p.wants(c) {
		return c.installed, nil
	}
	if c.dynamic == nil {
		return nil, fmt.Errorf("%s cannot be read as a shared library", c.From)
	}
	var err error
	if c.installed, err = p.add(c.file); err != nil {
		return nil, err
	}
	if err := p.follow(c.installed, c.prebuilt != nil); err != nil {
		return nil, err
	}
	if c.prebuilt == nil || c.isSupport() || p.complete[c.prebuilt] {
		return c.installed, nil
	}
	// No table says which of these the library opens.
	p.complete[c.prebuilt] = true
	for _, companion := range p.companions[c.prebuilt] {
		if _, err := p.install(companion); err != nil {
			return nil, err
		}
	}
	_, err = p.addCopies(c.prebuilt.Data)
	return c.installed, err
}

// follow installs what a file of the tree needs.
func (p *pool) follow(f *file, isPrebuilt bool) error {
	if f.dynamic == nil {
		return nil
	}
	for _, name := range f.dynamic.Needs {
		found, err := p.need(name, isPrebuilt)
		if err != nil {
			return err
		}
		if found != nil {
			f.searches = append(f.searches, path.Dir(found.To))
		}
	}
	return nil
}

// addFiles adds a target's own files, and all that they load.
func (p *pool) addFiles(target Target) error {
	files, err := p.addCopies(target.Files)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := p.follow(f, false); err != nil {
			return err
		}
	}
	for _, c := range p.opened {
		if _, err := p.need(path.Base(c.To), false); err != nil {
			return err
		}
	}
	return nil
}
