package cli

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rules_offload/tools/linkwrapper/internal/base/args"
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

const installUsage = `--tree FOLDER PREFIX

Copies FOLDER into PREFIX, whose other files stay. Under "bazel run", a relative PREFIX starts where Bazel was called.`

func runInstall(j *job.Job, words []string) error {
	var tree string
	var prefixes []string
	set := options(j, &prefixes)
	set.Required("--tree", &tree)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(prefixes) != 1 || prefixes[0] == "" {
		return args.Usagef("give one folder to install into, as in: bazel run %s -- /opt/app", j.Label)
	}
	prefix := prefixes[0]
	if !filepath.IsAbs(prefix) {
		prefix = filepath.Join(os.Getenv("BUILD_WORKING_DIRECTORY"), prefix)
	}
	count, err := install.CopyTo(j, tree, prefix)
	if err == nil {
		fmt.Fprintf(j.Stdout, "Installed %d files in %s\n", count, prefix)
	}
	return err
}
