package install

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/elfdynamic"
)

// A file is one of the tree's, or one that may become so.
type file struct {
	Copy
	data *io.SectionReader
	// dynamic is nil unless the loader reads the file.
	dynamic *elfdynamic.Info
	// name, if set, is the SONAME that it is to get.
	name string
	// searches holds the folders of the tree in which it must find libraries.
	searches []string
}

// A tree is the plan of the folder.
type tree struct {
	Manifest
	job   *job.Job
	files map[string]*file
	// support holds the newest copy of each general library that came with a prebuilt one.
	support map[string]*candidate
	// ofTheMachine holds the names of the libraries that are needed, and left out.
	ofTheMachine map[string]bool
}

// Make writes the tree into a folder.
func Make(j *job.Job, m Manifest, folder string) error {
	for _, pattern := range m.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("exclude: %q is not a pattern of file names", pattern)
		}
	}
	t := &tree{Manifest: m, job: j, files: map[string]*file{}, support: map[string]*candidate{}, ofTheMachine: map[string]bool{}}
	pools := make([]*pool, len(m.Targets))
	for i, target := range m.Targets {
		var err error
		if pools[i], err = t.newPool(target); err != nil {
			return fmt.Errorf("%s: %w", target.Label, err)
		}
	}
	var libraries []imported
	for i, target := range m.Targets {
		err := pools[i].addFiles(target)
		if err == nil && target.Library != nil {
			var library imported
			library, err = pools[i].addLibrary(*target.Library)
			libraries = append(libraries, library)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target.Label, err)
		}
	}
	if err := t.addCMakePackage(libraries); err != nil {
		return err
	}
	maps.DeleteFunc(t.ofTheMachine, func(name string, _ bool) bool { return t.files[path.Join(cxxFolder, name)] != nil })
	if len(t.ofTheMachine) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(t.ofTheMachine)), "\n") + "\n"
		if err := t.addText(path.Join("share", m.Name, "machine_libraries.txt"), names); err != nil {
			return err
		}
	}
	if err := t.setRunPaths(); err != nil {
		return err
	}
	contents := map[string]*io.SectionReader{}
	for name, f := range t.files {
		contents[name] = f.data
	}
	return writeFolder(folder, contents)
}

func (t *tree) open(c Copy) (*file, error) {
	data, err := t.job.Store.Open(c.From)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.From, err)
	}
	f := &file{Copy: c, data: data}
	// Users' data may start like an ELF file and be none. A library that cannot be read is refused where it is needed.
	if info, err := elfdynamic.Read(data); err == nil {
		f.dynamic = info
	}
	return f, nil
}

// add puts a file in the tree, and returns the one that is there: an equal file may have come first.
func (t *tree) add(f *file) (*file, error) {
	if !filepath.IsLocal(f.To) || path.Clean(f.To) == "." {
		return nil, fmt.Errorf("%s would be installed as %s, which is outside the tree", f.From, f.To)
	}
	f.To = path.Clean(f.To)
	first, taken := t.files[f.To]
	if !taken {
		t.files[f.To] = f
		return f, nil
	}
	if same, err := sameBytes(first, f); err != nil || same {
		return first, err
	}
	return nil, fmt.Errorf("%s and %s differ, and both would be installed as %s. Rename one, or give each an offload_install of its own", first.From, f.From, f.To)
}

func (t *tree) addText(to, text string) error {
	_, err := t.add(&file{Copy: Copy{From: "a file that the rule writes", To: to}, data: blob.Of([]byte(text))})
	return err
}

// addCopies adds files, and the files of folders.
func (t *tree) addCopies(copies []Copy) (added []*file, err error) {
	for _, c := range copies {
		names, err := filesBelow(c.From)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			f, err := t.open(Copy{path.Join(c.From, name), path.Join(c.To, name)})
			if err == nil {
				f, err = t.add(f)
			}
			if err != nil {
				return nil, err
			}
			added = append(added, f)
		}
	}
	return added, nil
}

func sameBytes(a, b *file) (bool, error) {
	if a.data.Size() != b.data.Size() {
		return false, nil
	}
	first, firstErr := os.Stat(a.From)
	second, secondErr := os.Stat(b.From)
	if firstErr == nil && secondErr == nil && os.SameFile(first, second) {
		return true, nil
	}
	sumA, sumB := sha256.New(), sha256.New()
	if err := blob.Copy(sumA, a.data); err != nil {
		return false, err
	}
	err := blob.Copy(sumB, b.data)
	return bytes.Equal(sumA.Sum(nil), sumB.Sum(nil)), err
}
