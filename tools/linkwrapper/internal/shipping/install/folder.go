package install

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

// filesBelow lists the files of a folder by their paths in it, in order, or gives "." for a file. It follows links, of which a sandbox is made.
func filesBelow(top string) ([]string, error) {
	if info, err := os.Stat(top); err != nil || !info.IsDir() {
		return []string{"."}, err
	}
	entries, err := os.ReadDir(top)
	var names []string
	for _, entry := range entries {
		below, err := filesBelow(filepath.Join(top, entry.Name()))
		if err != nil {
			return nil, err
		}
		for _, name := range below {
			names = append(names, path.Join(entry.Name(), name))
		}
	}
	return names, err
}

func readFolder(j *job.Job, folder string) (map[string]*io.SectionReader, error) {
	names, err := filesBelow(folder)
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, ".") {
		return nil, fmt.Errorf("%s is not a folder", folder)
	}
	contents := map[string]*io.SectionReader{}
	for _, name := range names {
		if contents[name], err = j.Store.Open(filepath.Join(folder, name)); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(folder, name), err)
		}
	}
	return contents, nil
}

// mode judges a file by its first bytes, since Bazel marks every output as a program.
func mode(data *io.SectionReader) fs.FileMode {
	head, _ := blob.Head(data, len(elf.ELFMAG)) // the copy reports a file that cannot be read
	if string(head) == elf.ELFMAG || bytes.HasPrefix(head, []byte("#!")) {
		return 0o755
	}
	return 0o644
}

// writeFolder writes every file under another name, and only then renames them. So a full disk
// replaces nothing, and a job that is running keeps the files that it has mapped.
func writeFolder(folder string, contents map[string]*io.SectionReader) error {
	names := slices.Sorted(maps.Keys(contents))
	for _, name := range names {
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			if contents[parent] != nil {
				return fmt.Errorf("%s would be both a file and the folder of %s. Rename one", parent, name)
			}
		}
		if info, err := os.Lstat(filepath.Join(folder, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, and a file of that name is to be installed. Move it away", filepath.Join(folder, name))
		}
	}
	var drafts []string
	defer func() {
		for _, draft := range drafts {
			os.Remove(draft)
		}
	}()
	for _, name := range names {
		parent := filepath.Join(folder, path.Dir(name))
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return err
		}
		draft, err := os.CreateTemp(parent, ".linkwrapper-")
		if err != nil {
			return err
		}
		drafts = append(drafts, draft.Name())
		if err := errors.Join(blob.Copy(draft, contents[name]), draft.Chmod(mode(contents[name])), draft.Close()); err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(folder, name), err)
		}
	}
	for i, name := range names {
		if err := os.Rename(drafts[i], filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	drafts = nil
	return nil
}

// CopyTo copies a tree into a folder, whose other files stay. It returns the number of files.
func CopyTo(j *job.Job, tree, prefix string) (int, error) {
	contents, err := readFolder(j, tree)
	if err != nil {
		return 0, err
	}
	return len(contents), writeFolder(prefix, contents)
}

// Tar writes a tree as an archive with one top folder, and with no owners or real dates.
func Tar(j *job.Job, tree, top string, w io.Writer) error {
	contents, err := readFolder(j, tree)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	// Some tools take the time 0 for a file that does not exist.
	date := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		data := contents[name]
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(top, name), Size: data.Size(), Mode: int64(mode(data)), ModTime: date}); err != nil {
			return err
		}
		if err := blob.Copy(archive, data); err != nil {
			return err
		}
	}
	return archive.Close()
}
