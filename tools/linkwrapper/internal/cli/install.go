package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/install"
)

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
