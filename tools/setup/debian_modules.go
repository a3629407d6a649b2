package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/cache"
)

// moduleSuite is the first Debian release to package Bazel's modules. It is still
// in testing, so nothing here depends on a package's version or on its layout.
const moduleSuite = "forky"

var debianModules = []string{
	"bazel_features", "bazel_skylib", "platforms", "rules_cc", "rules_license", "rules_proto", "rules_shell", "stardoc",
}

// debianPackage names a module's package: bazel-skylib, bazel-rules-cc.
func debianPackage(module string) string {
	return "bazel-" + strings.ReplaceAll(strings.TrimPrefix(module, "bazel_"), "_", "-")
}

// nativeProtoRule is a line of older rules_cc that names a rule gone from Bazel 8.
var nativeProtoRule = regexp.MustCompile(`(?m)^cc_proto_library = native\.cc_proto_library.*\n`)

func installDebianModules(store cache.Cache, names []string, jdk string) (folders, error) {
	recipe := []any{moduleSuite, names, nativeProtoRule.String(), stardocBuild, stardocScript, jdk}
	dir, err := store.Ensure("debian-modules", recipe, func(dir string) error {
		suite, err := apt.Open(moduleSuite)
		if err != nil {
			return err
		}
		defer suite.Close()
		for _, name := range names {
			if err := unpackModule(suite, name, dir); err != nil {
				return err
			}
		}
		if err := adaptStardoc(filepath.Join(dir, "stardoc"), jdk); err != nil {
			return err
		}
		defs := filepath.Join(dir, "rules_cc", "cc", "defs.bzl")
		text, err := os.ReadFile(defs)
		if err != nil {
			return err
		}
		return writeFile(defs, nativeProtoRule.ReplaceAllString(string(text), ""))
	})
	if err != nil {
		return nil, err
	}
	modules := folders{}
	for _, name := range names {
		modules[name] = filepath.Join(dir, name)
	}
	return modules, nil
}

// unpackModule puts a module in the folder of its name under dir.
func unpackModule(suite *apt.Suite, name, dir string) error {
	unpacked := filepath.Join(dir, "unpacked")
	if err := suite.Unpack(unpacked, debianPackage(name)); err != nil {
		return err
	}
	root, err := findModule(os.DirFS(unpacked), name)
	if err != nil {
		return fmt.Errorf("%s of Debian %s: %w", debianPackage(name), moduleSuite, err)
	}
	if err := os.Rename(filepath.Join(unpacked, root), filepath.Join(dir, name)); err != nil {
		return err
	}
	return os.RemoveAll(unpacked)
}

// findModule returns the folder whose MODULE.bazel declares the named module.
func findModule(tree fs.FS, name string) (string, error) {
	var root string
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "MODULE.bazel" {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		if err == nil && moduleName(string(text)) == name {
			root = filepath.Dir(path)
			return fs.SkipAll
		}
		return err
	})
	if err == nil && root == "" {
		err = fmt.Errorf("no MODULE.bazel declares %s", name)
	}
	return root, err
}
