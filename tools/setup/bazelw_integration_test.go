package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

// A workspace is a user's folder, in which bazelw runs with settings of the test's own.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

// newWorkspace writes the files, and a .bazelrc that keeps Bazel off the network.
func newWorkspace(t *testing.T, files map[string]string) workspace {
	registry := tree(t, map[string]string{"downloader": "block *\n"})
	files[".bazelrc"] += fmt.Sprintf("common --registry=file://%s --downloader_config=%[1]s/downloader\n", registry)
	return workspace{t, tree(t, files), []string{versionVar + "=", modulesVar + "=" + fromDebian}}
}

func (w workspace) with(env ...string) workspace {
	return workspace{w.t, w.dir, slices.Concat(w.env, env)}
}

func (w workspace) command(args ...string) *exec.Cmd {
	script, err := filepath.Abs(checkout + "/bazelw")
	if err != nil {
		w.t.Fatal(err)
	}
	cmd := exec.Command(script, args...)
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), w.env...)
	return cmd
}

// run checks that bazelw ends with the status, and that it prints the text.
func (w workspace) run(status int, text string, args ...string) {
	w.t.Helper()
	cmd := w.command(args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), text) {
		w.t.Errorf("bazelw %q: %v; want status %d and %q in:\n%s", args, err, status, text, out)
	}
}

// expunge stops the workspace's server and deletes its output base.
func (w workspace) expunge() { w.run(0, "", "clean", "--expunge") }

func TestBadSettings(t *testing.T) {
	w := newWorkspace(t, map[string]string{"MODULE.bazel": ""})
	w.with("RULES_OFFLOAD_CACHE=here").run(exitLocalEnvironment, "give an absolute path", "version")
	w.with("RULES_OFFLOAD_CACHE=/dev/null/cache").run(exitLocalEnvironment, "a folder that you can write", "version")
	w.with(versionVar+"=6").run(exitLocalEnvironment, `cannot install Bazel "6"`, "version")
	if entries, _ := os.ReadDir(w.dir); len(entries) != 2 {
		t.Errorf("the workspace now holds %v", entries)
	}
}

func TestInAUsersWorkspace(t *testing.T) {
	diskCache := t.TempDir()
	w := newWorkspace(t, map[string]string{
		"MODULE.bazel": `bazel_dep(name = "bazel_skylib", version = "1.8.1")`,
		"BUILD.bazel":  `genrule(name = "word", outs = ["word.txt"], cmd = "echo '$(WORD)' >$@")`,
		".bazelrc":     "build --disk_cache=" + diskCache + "\n",
	})
	defer w.expunge()

	w.run(0, "bazel "+strings.TrimSpace(expect.File(t, checkout, ".bazelversion")), "--version")
	w.run(0, "", "build", "//:word", "--define", "WORD=two  words")
	if got := expect.File(t, w.dir, "bazel-bin/word.txt"); got != "two  words\n" {
		t.Errorf("the argument arrived as %q", got)
	}
	if _, err := os.Stat(diskCache + "/ac"); err != nil {
		t.Errorf("the workspace's own option lost to bazelw's: %v", err)
	}
	w.run(1, "no such target", "build", "//:missing")

	// A command that lacks one of bazelw's options would refuse to run.
	for _, args := range [][]string{{"version"}, {"help"}, {"info", "release"}, {"query", "//:word"}, {"mod", "dump_repo_mapping", ""}, {"fetch", "--repo=@bazel_skylib"}} {
		w.run(0, "", args...)
	}
	w.with(modulesVar+"="+fromRegistry).run(48, "not found in registries", "query", "//:word")
}

// goProxy returns the setting for a Go proxy that serves only a stand-in for one SDK.
func goProxy(t *testing.T, version string) string {
	release := fmt.Sprintf("v0.0.1-go%s.%s-%s", version, runtime.GOOS, runtime.GOARCH)
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, text := range map[string]string{
		"go.mod":                "module golang.org/toolchain\n",
		"VERSION":               "go" + version + "\n",
		"bin/go":                "#!/bin/sh\necho \"${0%/bin/go}\"\n",
		"bin/gofmt":             "",
		"lib/time/zoneinfo.zip": "",
		"lib/wasm/README":       "",
		"pkg/include/go.h":      "",
		"pkg/tool/compile":      "",
		"src/README":            "",
	} {
		file, err := files.Create("golang.org/toolchain@" + release + "/" + name)
		if err == nil {
			_, err = file.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := files.Close(); err != nil {
		t.Fatal(err)
	}
	return "GOPROXY=file://" + tree(t, map[string]string{"golang.org/toolchain/@v/" + release + ".zip": archive.String()})
}

func TestGoSDKOtherThanTheMachines(t *testing.T) {
	w := newWorkspace(t, map[string]string{"MODULE.bazel": `
bazel_dep(name = "rules_go", version = "0.59.0")
go_sdk = use_extension("@rules_go//go:extensions.bzl", "go_sdk")
go_sdk.download(name = "served", version = "1.99.1")
go_sdk.download(name = "unserved", version = "1.99.2")
use_repo(go_sdk, "served", "unserved")
`})
	defer w.expunge()
	w.run(0, "", "version") // installs the modules, through the machine's proxy
	w = w.with(goProxy(t, "1.99.1"), "GOSUMDB=off", "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw")

	machine, err := exec.Command("go", "env", "GOVERSION").Output()
	if err != nil {
		t.Fatal(err)
	}
	w.run(0, `version = "1.99.1"`, "query", "--output=build", "@served//:go_sdk")
	w.run(0, "using this machine's own Go, as the go command could not get Go 1.99.2", "fetch", "--repo=@unserved")
	w.run(0, fmt.Sprintf("version = %q", strings.TrimSpace(string(machine))[len("go"):]), "query", "--output=build", "@unserved//:go_sdk")
}

func TestGoModuleWithAnotherSumIsRefused(t *testing.T) {
	m := goModules[0]
	m.sum = "h1:other"
	_, err := m.download(t.TempDir())
	wantError(t, err, "has the sum "+goModules[0].sum)
}
