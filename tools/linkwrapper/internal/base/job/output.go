package job

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

type output struct {
	path  string // as the user gave it
	file  string // where that leads: an absolute path with no symbolic link
	draft string // empty for a device or a pipe, which is written at once
}

// Output writes a draft beside the file that path leads to. Commit puts the draft in that file's place.
func (j *Job) Output(path string, fill func(io.Writer) error) error {
	err := j.output(path, fill)
	if pathError, ok := err.(*fs.PathError); ok {
		err = pathError.Err // the draft's name means nothing to the user
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func (j *Job) output(path string, fill func(io.Writer) error) error {
	file, err := follow(path)
	if err != nil {
		return err
	}
	for _, other := range j.outputs {
		if other.file == file && file != os.DevNull {
			return fmt.Errorf("the output %s is the same file; give each output a path of its own", other.path)
		}
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		j.outputs = append(j.outputs, output{path: path, file: file})
		return write(path, 0, fill) // renaming would replace the device or pipe itself
	}
	draft := filepath.Join(filepath.Dir(file), fmt.Sprintf(".linkwrapper-%x", rand.Uint64()))
	j.outputs = append(j.outputs, output{path, file, draft})
	return write(draft, os.O_CREATE|os.O_EXCL, fill)
}

// follow is filepath.EvalSymlinks for a file that need not exist yet, and gives an absolute path.
// It cleans no path before its links are followed, since that would change the meaning of "..".
func follow(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + "/" + path
	}
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil {
			return "", err
		}
		file := filepath.Join(folder, name)
		if path, err = os.Readlink(file); err != nil {
			return file, nil
		}
		if !filepath.IsAbs(path) {
			path = folder + "/" + path
		}
	}
	return "", syscall.ELOOP
}

// OutputData is Output for data that is ready.
func (j *Job) OutputData(path string, data *io.SectionReader) error {
	return j.Output(path, func(w io.Writer) error { return blob.Copy(w, data) })
}

// Commit puts all the outputs in place, or none.
func (j *Job) Commit() error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	for _, o := range j.outputs {
		if o.draft != "" && j.Store.Opened(o.file) {
			return fmt.Errorf("the output %s is also an input; give it a path of its own", o.path)
		}
	}
	var done []string
	for _, o := range j.outputs {
		if o.draft == "" {
			continue
		}
		if err := os.Rename(o.draft, o.file); err != nil {
			for _, file := range done {
				os.Remove(file)
			}
			return fmt.Errorf("writing %s: %w", o.path, errors.Unwrap(err))
		}
		done = append(done, o.file)
	}
	j.outputs = nil
	return nil
}
