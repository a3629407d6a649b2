package offload

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pmezard/go-difflib/difflib"

	"rules_offload/internal/expect"
	"rules_offload/internal/gazellebin"
	"rules_offload/internal/install/cache"
)

var programs sync.Map

// builtGazelle returns a Gazelle with some languages. Its folder lasts, so that go need not link it again.
func builtGazelle(t *testing.T, languages ...string) string {
	t.Helper()
	here, err := os.Getwd()
	expect.NoError(t, err)
	name := strings.ReplaceAll(here+strings.Join(languages, "+"), "/", "_")
	build, _ := programs.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		store, err := cache.Default()
		if err != nil {
			return "", err
		}
		return gazellebin.Build(filepath.Join(store.Dir, "tests", "gazelle", name), languages...)
	}))
	program, err := build.(func() (string, error))()
	expect.NoError(t, err)
	return program
}

// gazelle returns a Gazelle with our language alone. Under Bazel it is the one that users run.
func gazelle(t *testing.T) string {
	t.Helper()
	if fromBazel := os.Getenv("OFFLOAD_GAZELLE"); fromBazel != "" {
		return filepath.Join(os.Getenv("TEST_SRCDIR"), fromBazel)
	}
	return builtGazelle(t, gazellebin.Offload)
}

// files maps paths to contents.
type files map[string]string

const (
	loadRules = `load("@rules_offload//rules:defs.bzl", "cuda_library")` + "\n"
	public    = `visibility = ["//visibility:public"]`
)

const defaultModule = `bazel_dep(name = "rules_cc", version = "0.1.5")
bazel_dep(name = "rules_offload", version = "0.1.0")
`

// testTree is a workspace in a temporary folder.
type testTree struct {
	t            *testing.T
	dir, program string
}

func newTree(t *testing.T, contents files) *testTree {
	t.Helper()
	tr := &testTree{t, t.TempDir(), gazelle(t)}
	return tr.write(files{"MODULE.bazel": defaultModule}).write(contents)
}

func (tr *testTree) path(name string) string { return filepath.Join(tr.dir, name) }

func (tr *testTree) write(contents files) *testTree {
	tr.t.Helper()
	for name, text := range contents {
		expect.NoError(tr.t, os.MkdirAll(filepath.Dir(tr.path(name)), 0o777))
		expect.NoError(tr.t, os.WriteFile(tr.path(name), []byte(text), 0o666))
	}
	return tr
}

func (tr *testTree) remove(names ...string) *testTree {
	tr.t.Helper()
	for _, name := range names {
		expect.NoError(tr.t, os.Remove(tr.path(name)))
	}
	return tr
}

// run runs Gazelle, and returns all that it prints.
func (tr *testTree) run(args ...string) (output string, status int) {
	tr.t.Helper()
	command := exec.Command(tr.program, args...)
	command.Dir = tr.dir
	out, err := command.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		expect.NoError(tr.t, err)
	}
	return string(out), command.ProcessState.ExitCode()
}

// update runs Gazelle, which must succeed, and checks that a second run would change nothing.
func (tr *testTree) update(args ...string) (output string) {
	tr.t.Helper()
	output, status := tr.run(args...)
	if status != 0 {
		tr.t.Fatalf("exit status %d\n%s", status, output)
	}
	if diff, status := tr.run(append([]string{"-mode=diff"}, args...)...); status != 0 {
		tr.t.Errorf("a second run is not idle:\n%s", diff)
	}
	return output
}

func (tr *testTree) buildFiles() files {
	tr.t.Helper()
	found := files{}
	expect.NoError(tr.t, fs.WalkDir(os.DirFS(tr.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == "BUILD.bazel" {
			data, readErr := os.ReadFile(tr.path(name))
			found[name], err = string(data), readErr
		}
		return err
	}))
	return found
}

// rules returns a package's BUILD file on one line, which is easier to search.
func (tr *testTree) rules(pkg string) string {
	text := strings.Join(strings.Fields(tr.buildFiles()[path.Join(pkg, "BUILD.bazel")]), " ")
	return strings.NewReplacer("( ", "(", ", )", ")", "[ ", "[", ", ]", "]").Replace(text)
}

func compare(t *testing.T, want, got files) {
	t.Helper()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if want[name] != got[name] {
			diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
				A: difflib.SplitLines(want[name]), B: difflib.SplitLines(got[name]), FromFile: "want", ToFile: "got", Context: 3,
			})
			t.Errorf("%s differs:\n%s", name, diff)
		}
	}
}
