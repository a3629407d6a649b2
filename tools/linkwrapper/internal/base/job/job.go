// Package job holds what one run of a verb owns: its open inputs, scratch files, child processes and outputs.
// However the run ends, none of them outlives it, and outputs appear only if it succeeds.
package job

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rules_offload/tools/linkwrapper/internal/base/blob"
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
	return j.StageFrom(name, func(w io.Writer) error { return blob.Copy(w, data) })
}

// StageFrom is Stage for data that a function writes.
func (j *Job) StageFrom(name string, fill func(io.Writer) error) (string, error) {
	path, err := j.Scratch(name)
	if err != nil {
		return "", err
	}
	return path, write(path, os.O_CREATE|os.O_TRUNC, fill)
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

// Close deletes the scratch folder and any output that was not committed.
func (j *Job) Close() {
	j.Store.Close()
	for _, o := range j.outputs {
		if o.draft != "" {
			os.Remove(o.draft)
		}
	}
	if j.KeepScratch && j.scratch != "" {
		fmt.Fprintf(j.Stderr, "linkwrapper: temporary files are in %s\n", j.scratch)
	} else if j.scratch != "" {
		os.RemoveAll(j.scratch)
	}
}
