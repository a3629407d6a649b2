package cli

import (
	"encoding/json"
	"fmt"

	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/install"
)

const treeUsage = `-o FOLDER --manifest FILE

Lays out the programs and libraries that FILE lists, with the shared libraries that they need, and with relative run paths.
It runs none of them.`

func runTree(j *job.Job, words []string) error {
	var output, path string
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--manifest", &path)
	if err := set.Parse(words); err != nil {
		return err
	}
	var manifest install.Manifest
	data, err := j.Store.Open(path)
	if err == nil {
		err = json.NewDecoder(data).Decode(&manifest)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return install.Make(j, manifest, output)
}
