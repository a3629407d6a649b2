// Package bazeltest runs the real Bazel, through bazelw, in workspaces outside the checkout.
package bazeltest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/install/cache"
)

// Checkout returns the top folder of rules_offload.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// A Workspace is a user's module that depends on the checkout.
type Workspace struct {
	Dir string
	Env []string // added to Bazel's environment
	t   testing.TB
}

// open holds the lock of each workspace that this process has used.
var open = map[string]*os.File{}

// Main runs a package's tests, and then stops the servers that they started.
func Main(m *testing.M) {
	status := m.Run()
	for dir := range open {
		(&Workspace{Dir: dir}).command("shutdown").Run()
	}
	os.Exit(status)
}

// Shared returns the workspace that most tests use, since a server and its unpacked toolkits are slow to make.
func Shared(t testing.TB) *Workspace { return Named(t, "shared", "") }

// Named returns a workspace whose MODULE.bazel ends with the given lines, in which `offload` is the extension.
//
// It starts empty in each test process, but keeps its output base. Its link wrapper is
// built by go, so that no test of it waits for rules_go. It builds for sm_80 and gfx90a.
func Named(t testing.TB, name, module string) *Workspace {
	t.Helper()
	store, err := cache.Default()
	expect.NoError(t, err)
	sum := sha256.Sum256([]byte(Checkout()))
	w := &Workspace{Dir: filepath.Join(store.Dir, "tests", fmt.Sprintf("%s-%x", name, sum[:4])), t: t}
	if open[w.Dir] == nil {
		w.create()
	}
	w.Write("MODULE.bazel", fmt.Sprintf(moduleFile, Checkout(), module))
	return w
}

const moduleFile = `bazel_dep(name = "bazel_skylib", version = "1.8.1")
bazel_dep(name = "platforms", version = "1.0.0")
bazel_dep(name = "rules_cc", version = "0.1.5")
bazel_dep(name = "rules_offload", version = "0.1.0")
local_path_override(module_name = "rules_offload", path = %q)
offload = use_extension("@rules_offload//rules:extensions.bzl", "offload")
%s
`

// RC is the .bazelrc of a named workspace, less the line that suits its server to short runs.
const RC = `common --incompatible_strict_action_env --color=no --noshow_progress --show_result=0 --remote_download_outputs=all
common --@rules_offload//rules:linkwrapper=//:linkwrapper --@rules_offload//rules:targets=//:targets
test --test_output=errors
`

const rootPackage = `load("@rules_offload//rules:defs.bzl", "offload_targets")
exports_files(["linkwrapper"])
offload_targets(name = "targets", archs = ["sm_80", "gfx90a", "spirv64", "cpu"], visibility = ["//visibility:public"])
`

func (w *Workspace) create() {
	expect.NoError(w.t, os.MkdirAll(w.Dir, 0o777))
	lock, err := os.Create(w.Dir + ".lock")
	expect.NoError(w.t, err)
	expect.NoError(w.t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	entries, err := os.ReadDir(w.Dir)
	expect.NoError(w.t, err)
	for _, entry := range entries {
		expect.NoError(w.t, os.RemoveAll(w.Path(entry.Name())))
	}
	// Java's optimizing compiler takes more time from a test's builds than it gives back.
	w.Write(".bazelrc", RC+"startup --host_jvm_args=-XX:TieredStopAtLevel=1\n")
	w.Write("BUILD.bazel", rootPackage)
	Tool(w.t, "go", "build", "-C", Checkout(), "-trimpath", "-buildvcs=false", "-o", w.Path("linkwrapper"), "./tools/linkwrapper")
	open[w.Dir] = lock
}

// At returns an existing workspace as it is. Its server stops when the test ends.
func At(t testing.TB, dir string) *Workspace {
	w := &Workspace{Dir: dir, t: t}
	t.Cleanup(func() { w.command("shutdown").Run() })
	return w
}

// Disposable deletes the output base, with its unpacked toolkits, when the test ends, and returns the workspace.
// It is for a workspace that no later test is waiting to reuse.
func (w *Workspace) Disposable() *Workspace {
	w.t.Cleanup(func() { w.Must("clean", "--expunge") })
	return w
}

// Path returns the absolute path of a file in the workspace.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Bin returns the absolute path of an output of the last build.
func (w *Workspace) Bin(name string) string { return filepath.Join(w.Dir, "bazel-bin", name) }

// Write makes or replaces a file, and its folder.
func (w *Workspace) Write(name, text string) {
	w.t.Helper()
	expect.NoError(w.t, os.MkdirAll(filepath.Dir(w.Path(name)), 0o777))
	expect.NoError(w.t, os.WriteFile(w.Path(name), []byte(text), 0o666))
}

// Copy replaces a folder of the workspace with a copy of another, and returns the workspace.
func (w *Workspace) Copy(name, from string) *Workspace {
	w.t.Helper()
	expect.NoError(w.t, os.RemoveAll(w.Path(name)))
	expect.NoError(w.t, os.CopyFS(w.Path(name), os.DirFS(from)))
	return w
}

// With copies folders of the calling package's testdata to the top of the workspace, and returns the workspace.
func (w *Workspace) With(names ...string) *Workspace {
	w.t.Helper()
	for _, name := range names {
		w.Copy(name, filepath.Join("testdata", name))
	}
	return w
}

// Tool runs a program that must succeed, and returns its standard output.
func Tool(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}
