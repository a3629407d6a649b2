package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rules_offload/internal/install/cache"
)

// stubFiles holds the few files that are loaded from modules with no local copy.
var stubFiles = map[string]map[string]string{
	"package_metadata": {
		"rules/BUILD.bazel": "",
		"rules/package_metadata.bzl": `
def package_metadata(name, visibility = None, **_):
    # By default the target would be its own metadata.
    native.filegroup(name = name, applicable_licenses = [], visibility = visibility)
`,
	},
	"rules_java": {
		"java/BUILD.bazel":    "",
		"java/extensions.bzl": "toolchains = module_extension(lambda _: None)\n",

		// This and the rest serve the lines that Bazel 8 appends to a WORKSPACE file.
		"java/repositories.bzl":    idleMacro("rules_java_toolchains"),
		"java/rules_java_deps.bzl": idleMacro("rules_java_dependencies"),
	},
	"protobuf": {
		"BUILD.bazel":       "",
		"protobuf_deps.bzl": idleMacro("protobuf_deps"),
	},
	"rules_python": {
		"python/BUILD.bazel": `
package(default_visibility = ["//visibility:public"])

toolchain_type(name = "unused")

toolchain(name = "autodetecting_toolchain", toolchain = ":unused", toolchain_type = ":unused")
`,
		"python/repositories.bzl": idleMacro("py_repositories"),
	},
}

func idleMacro(name string) string { return "def " + name + "():\n    pass\n" }

// anchor is a stub that Bazel itself depends on. Bazel refuses to override a
// module that is not in the graph, so the anchor depends on them all, and the
// same overrides then suit every workspace.
const anchor = "buildozer"

// installStubs returns an empty module for each dependency, of the real modules
// and of Bazel's built-in one, that has no local copy.
func installStubs(store cache.Cache, real folders, bazelTools string) (folders, error) {
	missing, err := missingDeps(real, bazelTools)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, name := range missing {
		files[name+"/MODULE.bazel"] = fmt.Sprintf("module(name = %q)\n", name)
		for path, text := range stubFiles[name] {
			files[name+"/"+path] = text
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(real)), missing) {
		if name != anchor {
			files[anchor+"/MODULE.bazel"] += fmt.Sprintf("bazel_dep(name = %q)\n", name)
		}
	}

	dir, err := store.Ensure("stub-modules", files, func(dir string) error {
		for path, text := range files {
			if err := writeFile(filepath.Join(dir, path), text); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	stubs := folders{}
	for _, name := range missing {
		stubs[name] = filepath.Join(dir, name)
	}
	return stubs, nil
}

func missingDeps(real folders, bazelTools string) ([]string, error) {
	missing := map[string]bool{}
	for _, dir := range append(slices.Collect(maps.Values(real)), bazelTools) {
		text, err := os.ReadFile(filepath.Join(dir, "MODULE.bazel"))
		if err != nil {
			return nil, err
		}
		for _, name := range moduleDeps(string(text)) {
			if real[name] == "" {
				missing[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(missing)), nil
}
