package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/install/cache"
	"rules_offload/internal/install/conda"
)

// A release is a version of Bazel, with what it needs to run on local modules.
type release struct {
	version       string
	debianModules []string // beyond those that every release takes
	options       []string
}

var releases = []release{
	{
		version: "8.7.0",
		// Autoloading would read protobuf, rules_java and rules_python, which are stubs.
		options: []string{"--incompatible_autoload_externally="},
	},
	{
		version:       "7.7.1",
		debianModules: []string{"rules_java", "rules_python"},
	},
}

// findRelease takes a whole version or its leading parts: 7.7.1, 7.7 or 7.
func findRelease(version string) (release, error) {
	var known []string
	for _, r := range releases {
		if strings.HasPrefix(r.version+".", version+".") {
			return r, nil
		}
		known = append(known, r.version)
	}
	return release{}, fmt.Errorf("cannot install Bazel %q: choose %s", version, strings.Join(known, " or "))
}

// A bazelInstall is a conda environment that holds Bazel and its JDK.
type bazelInstall struct {
	prefix string
	// installBase is Bazel unpacked. Its sandbox finds the environment's
	// libraries by a relative path, so Bazel must not unpack itself elsewhere.
	installBase string
}

// program is Bazel's client; conda's bin/bazel splits arguments at spaces.
func (b bazelInstall) program() string { return filepath.Join(b.prefix, "bin", "bazel-real") }

func (b bazelInstall) jdk() string { return filepath.Join(b.prefix, "lib", "jvm") }

// jdkSpec holds the JDK at the version that Bazel's own releases embed.
const jdkSpec = "openjdk=21"

func installBazel(store cache.Cache, r release) (bazelInstall, error) {
	prefix, err := store.Ensure("bazel-"+r.version, jdkSpec, func(dir string) error {
		client, err := conda.Find()
		if err != nil {
			return err
		}
		bazel, err := client.Newest("bazel==" + r.version)
		if err != nil {
			return err
		}
		if err := client.Create(dir, append(runtimeNeeds(bazel), jdkSpec)...); err != nil {
			return err
		}
		return client.Add(dir, bazel)
	})
	if err != nil {
		return bazelInstall{}, err
	}
	bases := filepath.Join(prefix, "share", "bazel", "install")
	entries, _ := os.ReadDir(bases) // reported below, with the cure
	for _, entry := range entries {
		if entry.IsDir() {
			return bazelInstall{prefix, filepath.Join(bases, entry.Name())}, nil
		}
	}
	return bazelInstall{}, fmt.Errorf("%s holds no unpacked Bazel: delete %s to have it installed again", bases, prefix)
}

// runtimeNeeds returns Bazel's dependencies, less the tools of its Java rules,
// which not every mirror serves, and less what the machine or jdkSpec provides.
func runtimeNeeds(bazel conda.Package) []string {
	return slices.DeleteFunc(slices.Clone(bazel.Depends), func(spec string) bool {
		name, _, _ := strings.Cut(spec, " ")
		return slices.Contains([]string{"ijar", "singlejar", "openjdk", "__glibc"}, name)
	})
}
