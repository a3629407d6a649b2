// Package job holds what one run of a verb owns: its open inputs, scratch files, child processes and outputs.
// However the run ends, none of them outlives it, and outputs appear only if it succeeds.
package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"rules_offload/tools/linkwrapper/internal/blob"
)

// Job is one run.
type Job struct {
	Stdout, Stderr io.Writer
	Store          *blob.Store
	// Label is the Bazel target that the run is for, or empty.
	Label string
	// KeepScratch leaves the scratch folder in place.
	KeepScratch bool

	ctx     context.Context
	scratch string
	outputs []output
}

type output struct{ path, draft string }

// New returns a Job that stops reading, and kills its children, once ctx is done.
func New(ctx context.Context, stdout, stderr io.Writer) *Job {
	return &Job{Stdout: stdout, Stderr: stderr, Store: blob.NewStore(ctx), ctx: ctx}
}

// Warnf reports something that does not stop the run.
func (j *Job) Warnf(format string, values ...any) {
	fmt.Fprintf(j.Stderr, "linkwrapper: warning: "+format+"\n", values...)
}

// Scratch returns the path for a file in the scratch folder. The name must be the caller's own, never an input's.
func (j *Job) Scratch(name string) (string, error) {
	if j.scratch == "" {
		dir, err := os.MkdirTemp("", "linkwrapper-")
		if err != nil {
			return "", fmt.Errorf("making a temporary folder: %w; set TMPDIR to a folder that can be written", err)
		}
		j.scratch = dir
	}
	return filepath.Join(j.scratch, name), nil
}

// Stage writes data to a scratch file, and returns its path.
func (j *Job) Stage(name string, data *io.SectionReader) (string, error) {
	path, err := j.Scratch(name)
	if err != nil {
		return "", err
	}
	return path, write(path, os.O_CREATE|os.O_TRUNC, func(w io.Writer) error { return blob.Copy(w, data) })
}

// Output writes a draft beside path, which Commit puts in its place.
func (j *Job) Output(path string, fill func(io.Writer) error) error {
	var err error
	if info, statErr := os.Stat(path); statErr == nil && !info.Mode().IsRegular() {
		err = write(path, 0, fill) // renaming would replace the device or pipe itself
	} else {
		draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".linkwrapper-%x", rand.Uint64()))
		j.outputs = append(j.outputs, output{path, draft})
		err = write(draft, os.O_CREATE|os.O_EXCL, fill)
	}
	if pathError, ok := err.(*fs.PathError); ok {
		err = pathError.Err // the draft's name means nothing to the user
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// OutputData is Output for data that is ready.
func (j *Job) OutputData(path string, data *io.SectionReader) error {
	return j.Output(path, func(w io.Writer) error { return blob.Copy(w, data) })
}

func write(path string, flags int, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	if err := fill(file); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// Commit puts all the outputs in place, or none.
func (j *Job) Commit() error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	for _, o := range j.outputs {
		if j.Store.Opened(o.path) {
			return fmt.Errorf("the output %s is also an input", o.path)
		}
	}
	for i, o := range j.outputs {
		if err := os.Rename(o.draft, o.path); err != nil {
			for _, done := range j.outputs[:i] {
				os.Remove(done.path)
			}
			return fmt.Errorf("writing %s: %w", o.path, errors.Unwrap(err))
		}
	}
	j.outputs = nil
	return nil
}

// Close deletes the scratch folder and any output that was not committed.
func (j *Job) Close() {
	j.Store.Close()
	for _, o := range j.outputs {
		os.Remove(o.draft)
	}
	if j.KeepScratch && j.scratch != "" {
		fmt.Fprintf(j.Stderr, "linkwrapper: temporary files are in %s\n", j.scratch)
	} else if j.scratch != "" {
		os.RemoveAll(j.scratch)
	}
}
