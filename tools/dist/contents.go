package main

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"rules_offload/internal/install/command"
)

// releaseBuild stands beside the BUILD file of a Go package whose labels work without Go too.
const releaseBuild = "BUILD.release.bazel"

// goPart starts the lines of MODULE.bazel that only a build from source needs.
const goPart = "\n# The rest builds the Go programs from source."

// common returns what both archives hold.
func common(sources, programs tree) tree {
	files := maps.Clone(programs)
	for name, f := range sources {
		top, _, _ := strings.Cut(name, "/")
		kept := slices.Contains([]string{"BUILD.bazel", "CONTRIBUTING.md", "LICENSE", "MODULE.bazel", "README.md", "WORKSPACE", "docs", "e2e", "rules"}, top)
		if kept && path.Ext(name) != ".go" && path.Base(name) != releaseBuild || path.Dir(name) == "gazelle_ext" && path.Ext(name) == ".bzl" {
			files[name] = f
		}
	}
	files[".bazelignore"] = file{data: []byte("e2e\n")}
	return files
}

// withoutGo returns the release archive's files. Its module must not depend on rules_go at all,
// since that asks for Go's list of releases whenever Bazel resolves any toolchain.
func withoutGo(sources, programs tree) (tree, error) {
	files := common(sources, programs)
	module, _, found := bytes.Cut(sources["MODULE.bazel"].data, []byte(goPart))
	if !found {
		return nil, fmt.Errorf("MODULE.bazel lacks the line %q", goPart[1:])
	}
	files["MODULE.bazel"] = file{data: module}
	for name, f := range sources {
		if path.Base(name) == releaseBuild {
			files[path.Dir(name)+"/BUILD.bazel"] = f
		}
	}
	return files, nil
}

// withGo returns the files of the archive that also holds the programs' sources, for a gazelle_binary of the user's own.
func withGo(sources, programs tree) (tree, error) {
	const format = `{{if and .Module .Module.Main}}{{$p := .ImportPath}}{{$p}}/BUILD.bazel {{range .GoFiles}}{{$p}}/{{.}} {{end}}{{range .EmbedFiles}}{{$p}}/{{.}} {{end}}{{end}}`
	listed, err := command.Output(exec.Command("go", "list", "-deps", "-f", format, "./gazelle_ext", "./tools/linkwrapper", "./tools/compile_commands"))
	if err != nil {
		return nil, err
	}
	files := common(sources, programs)
	for _, name := range append(strings.Fields(string(listed)), "go.mod", "go.sum") {
		name = strings.TrimPrefix(name, "rules_offload/")
		f, found := sources[name]
		if !found {
			return nil, fmt.Errorf(`the commit has no %s: run "make gazelle"`, name)
		}
		if path.Base(name) == "BUILD.bazel" {
			if f.data, err = withoutTests(name, f.data); err != nil {
				return nil, err
			}
		}
		files[name] = f
	}
	return files, nil
}

// withoutTests takes the Go tests out of a BUILD file, since the archive lacks their sources and data.
func withoutTests(name string, text []byte) ([]byte, error) {
	parsed, err := build.ParseBuild(name, text)
	if err != nil {
		return nil, err
	}
	parsed.DelRules("go_test", "")
	return build.Format(parsed), nil
}
