package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/install/cache"
)

// folders maps the name of each Bazel module to the folder that holds it.
type folders map[string]string

// installModules returns a local copy of, or a stub for, every module that
// Bazel and rules_offload depend on.
func installModules(store cache.Cache, r release, bazel bazelInstall) (folders, error) {
	modules, err := installDebianModules(store, slices.Concat(debianModules, r.debianModules), bazel.jdk())
	if err != nil {
		return nil, err
	}
	for _, m := range goModules {
		if modules[m.name], err = m.install(store); err != nil {
			return nil, err
		}
	}
	stubs, err := installStubs(store, modules, filepath.Join(bazel.installBase, "embedded_tools"))
	if err != nil {
		return nil, err
	}
	maps.Copy(modules, stubs)
	return modules, nil
}

// A patch changes one file of a module.
type patch struct {
	file     string
	old, new string // with no old text, new is the whole file
}

func (p patch) apply(module string) error {
	path := filepath.Join(module, p.file)
	if p.old == "" {
		return writeFile(path, p.new)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if count := strings.Count(string(text), p.old); count != 1 {
		return fmt.Errorf("cannot patch %s: it holds %q %d times", path, p.old, count)
	}
	return writeFile(path, strings.Replace(string(text), p.old, p.new, 1))
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
