package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
)

const adaptUsage = `--library LIBRARY -o OUT

Copies a shared library, changed to load with glibc 2.34. Fails if it needs a function that has no form there.`

func runAdapt(j *job.Job, words []string) error {
	var path, output string
	set := options(j, nil)
	set.Required("--library", &path)
	set.Required("-o --output", &output)
	if err := set.Parse(words); err != nil {
		return err
	}
	library, err := j.Store.Open(path)
	if err != nil {
		return err
	}
	adapted, err := prebuilt.ForOlderGlibc(library)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return j.Output(output, func(w io.Writer) error {
		_, err := io.Copy(w, adapted)
		return err
	})
}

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

const loaderUsage = `-o OUT (--absent PATTERN=RESULT)... [--below FILE]... LIBRARY...

Writes C source that defines the functions of each shared LIBRARY, and opens it at the first call.

  --absent PATTERN=RESULT  functions to define, and what they return without the library: an integer, text or text_in_second
  --below FILE             a shared library to open first`

func runLoader(j *job.Job, words []string) error {
	var output string
	var paths, belowPaths, absent []string
	set := options(j, &paths)
	set.Required("-o --output", &output)
	set.List("--absent", &absent)
	set.List("--below", &belowPaths)
	if err := set.Parse(words); err != nil {
		return err
	}
	fallbacks := make([]prebuilt.Fallback, len(absent))
	for i, text := range absent {
		var err error
		if fallbacks[i], err = prebuilt.ParseFallback(text); err != nil {
			return args.Usagef("%s: %w", cmp.Or(j.Label, "--absent"), err)
		}
	}
	libraries, below, err := readLibraries(j, paths, belowPaths)
	if err != nil {
		return err
	}
	source, err := prebuilt.Loader(libraries, below, fallbacks)
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of([]byte(source)))
}

func readLibraries(j *job.Job, paths, otherPaths []string) (libraries, others []prebuilt.Library, err error) {
	j.Store.NoteInputs(paths...)
	j.Store.NoteInputs(otherPaths...)
	if libraries, err = prebuilt.Read(paths); err == nil {
		others, err = prebuilt.Read(otherPaths)
	}
	return libraries, others, err
}
