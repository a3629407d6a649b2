package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/definitions"
	"rules_offload/tools/linkwrapper/internal/linking/link"
)

const undefinedUsage = `--arch ARCH -o OUT [--definitions FILE]... NOTE...

Fails if a source without RDC needs a symbol from elsewhere, and says which library defines it. Otherwise leaves OUT empty.
Each NOTE is the --undefined-out of ptxas or link.

  --arch ARCH         any architecture of the library
  --definitions FILE  the output of defined`

func runUndefined(j *job.Job, words []string) error {
	var archName, output string
	var notes, lists []string
	set := options(j, &notes)
	set.Required("--arch", &archName)
	set.Required("-o --output", &output)
	set.List("--definitions", &lists)
	if err := set.Parse(words); err != nil {
		return err
	}
	arch, err := parseGPU(archName)
	if err != nil {
		return err
	}
	sources, err := readNotes(j, notes)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return j.OutputData(output, blob.Of(nil))
	}
	libraries, err := definitions.Read(j.Store, lists, arch.Vendor())
	if err != nil {
		j.Warnf("while looking for the missing symbols: %v", err)
	}
	return errors.New(link.ExplainUnfinished(sources, libraries))
}

// noteUndefined takes the result of making the image of a source without RDC. If there is a path for a note, undefined
// symbols go there and are no error, and the image is left empty. Any other result leaves the note empty.
func noteUndefined(j *job.Job, result error, note, image string) error {
	var unfinished *link.Unfinished
	switch {
	case note == "":
		return result
	case result == nil:
		return j.OutputData(note, blob.Of(nil))
	case !errors.As(result, &unfinished):
		return result
	}
	if err := j.OutputData(image, blob.Of(nil)); err != nil {
		return err
	}
	return j.Output(note, func(w io.Writer) error { return json.NewEncoder(w).Encode(unfinished) })
}

func readNotes(j *job.Job, paths []string) ([]link.Unfinished, error) {
	var sources []link.Unfinished
	for _, path := range paths {
		data, err := j.Store.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if data.Size() == 0 {
			continue
		}
		var source link.Unfinished
		if err := json.NewDecoder(blob.Tail(data, 0)).Decode(&source); err != nil || len(source.Symbols) == 0 {
			return nil, fmt.Errorf("%s is not a note of --undefined-out", path)
		}
		sources = append(sources, source)
	}
	return sources, nil
}
