package cli

import (
	"fmt"
	"io"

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
