package cli

import (
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
)

const loadableUsage = `-o OUT [--generated FOLDER] [--companion FILE]... LIBRARY...

Fails if a program that links each shared LIBRARY would not find it or a companion that it needs, and otherwise leaves OUT empty.

  --generated FOLDER  files in it count as lying at the same paths outside it`

func runLoadable(j *job.Job, words []string) error {
	var output, generated string
	var paths, companionPaths []string
	set := options(j, &paths)
	set.Required("-o --output", &output)
	set.String("--generated", &generated)
	set.List("--companion", &companionPaths)
	if err := set.Parse(words); err != nil {
		return err
	}
	linked, companions, err := readLibraries(j, paths, companionPaths)
	if err != nil {
		return err
	}
	for _, libraries := range [][]prebuilt.Library{linked, companions} {
		for i := range libraries {
			libraries[i].Path = strings.TrimPrefix(libraries[i].Path, generated+"/")
		}
	}
	if err := prebuilt.CheckLoadable(linked, companions); err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(nil))
}

func readLibraries(j *job.Job, paths, otherPaths []string) (libraries, others []prebuilt.Library, err error) {
	j.Store.NoteInputs(paths...)
	j.Store.NoteInputs(otherPaths...)
	if libraries, err = prebuilt.Read(paths); err == nil {
		others, err = prebuilt.Read(otherPaths)
	}
	return libraries, others, err
}
