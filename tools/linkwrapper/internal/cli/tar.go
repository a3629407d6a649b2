package cli

import (
	"compress/gzip"
	"io"
	"path/filepath"

	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/install"
)

const tarUsage = `-o OUT --tree FOLDER [--gzip]

Writes FOLDER as an archive whose one top folder has the same name.`

func runTar(j *job.Job, words []string) error {
	var output, tree string
	var compress bool
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--tree", &tree)
	set.Switch("--gzip", &compress, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	return j.Output(output, func(w io.Writer) error {
		if !compress {
			return install.Tar(j, tree, filepath.Base(tree), w)
		}
		packed := gzip.NewWriter(w)
		if err := install.Tar(j, tree, filepath.Base(tree), packed); err != nil {
			return err
		}
		return packed.Close()
	})
}
