// Package python_test has real Python import the extension modules of examples/python, and others, away from Bazel's tree.
package python_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

var (
	example = filepath.Join(bazeltest.Checkout(), "examples/python")
)

// workspace returns a copy of the example that builds against the Python in a prefix, with more lines in its MODULE.bazel.
func workspace(t *testing.T, name, prefix, more string) *bazeltest.Workspace {
	module := expect.File(t, example+"/MODULE.bazel")
	w := bazeltest.Named(t, name, module[strings.Index(module, "python_headers ="):]+more)
	for _, folder := range []string{"environment", "squash", "squash_torch"} {
		w.Copy(folder, filepath.Join(example, folder))
	}
	w.Env = []string{"PYTHON=" + prefix + "/bin/python"}
	return w
}

func shared(t *testing.T) *bazeltest.Workspace {
	return workspace(t, "python", testtools.Python(t), "")
}

// A site is a folder of installed packages, as site-packages is.
type site struct {
	t           *testing.T
	dir, python string
	env         []string
}

func newSite(t *testing.T, prefix string) *site {
	return &site{t: t, dir: t.TempDir(), python: prefix + "/bin/python"}
}

// add copies files into a folder of the site, and the contents of those that end in "/.".
func (s *site) add(folder string, files ...string) {
	s.t.Helper()
	expect.NoError(s.t, os.MkdirAll(filepath.Join(s.dir, folder), 0o777))
	bazeltest.Tool(s.t, "cp", slices.Concat([]string{"-RL", "--no-preserve=mode"}, files, []string{filepath.Join(s.dir, folder)})...)
}

// link puts large files, or a folder, in a folder of the site without copying them.
func (s *site) link(folder string, files ...string) {
	s.t.Helper()
	expect.NoError(s.t, os.MkdirAll(filepath.Join(s.dir, folder), 0o777))
	for _, file := range files {
		expect.NoError(s.t, os.Symlink(file, filepath.Join(s.dir, folder, filepath.Base(file))))
	}
}

// try runs Python code with none of this process's environment, and no GPU.
func (s *site) try(code string) (output string, err error) {
	command := exec.Command(s.python, "-c", code)
	command.Dir = s.t.TempDir()
	command.Env = append([]string{"PYTHONPATH=" + s.dir, "CUDA_VISIBLE_DEVICES=-1", "HIP_VISIBLE_DEVICES=-1"}, s.env...)
	out, err := command.CombinedOutput()
	return string(out), err
}

func (s *site) run(code string) string {
	s.t.Helper()
	output, err := s.try(code)
	if err != nil {
		s.t.Fatalf("%v:\n%s\n%.5000s", err, code, output)
	}
	return output
}

// fails runs code that must fail with some words.
func (s *site) fails(code string, words ...string) {
	s.t.Helper()
	output, err := s.try(code)
	if err == nil {
		s.t.Errorf("this should fail: %s", code)
	}
	expect.Contains(s.t, output, words...)
}

// exportsOnly fails unless a module defines one symbol for others.
func exportsOnly(t *testing.T, file, want string) {
	t.Helper()
	if got := exports(t, file); !slices.Equal(got, []string{want}) {
		t.Errorf("%s exports %d symbols, and not just %s: %q", file, len(got), want, got[:min(len(got), 10)])
	}
}

func exports(t *testing.T, file string) []string {
	return strings.Fields(bazeltest.Tool(t, "nm", "--dynamic", "--defined-only", "--extern-only", "--format=just-symbols", file))
}

func runPath(t *testing.T, file string) []string {
	t.Helper()
	f, err := elf.Open(file)
	expect.NoError(t, err)
	defer f.Close()
	var folders []string
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, err := f.DynString(tag)
		expect.NoError(t, err)
		for _, list := range lists {
			folders = append(folders, strings.Split(list, ":")...)
		}
	}
	return folders
}

// isFreeOfBazel fails if a file names any folder of Bazel's, in its run path or elsewhere.
func isFreeOfBazel(t *testing.T, file string) {
	t.Helper()
	for _, folder := range runPath(t, file) {
		if folder != "$ORIGIN" && !(strings.HasPrefix(folder, "$ORIGIN/") && strings.HasSuffix(folder, "/lib")) {
			t.Errorf("%s searches %q", file, folder)
		}
	}
	for line := range strings.Lines(bazeltest.Tool(t, "strings", "--all", file)) {
		expect.Lacks(t, line, "_solib", ".runfiles", "bazel-out", "execroot")
	}
}
