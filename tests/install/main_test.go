// Package install_test uses the trees of offload_install as a cluster would: moved, and with no Bazel in reach.
package install_test

import (
	"debug/elf"
	"io/fs"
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

// install has `bazel run` copy a tree to a new folder, and returns that once it has been moved.
func install(t *testing.T, w *bazeltest.Workspace, label string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	w.Must(slices.Concat([]string{"run", label}, flags, []string{"--", dir + "/first"})...)
	expect.NoError(t, os.Rename(dir+"/first", dir+"/moved"))
	wantNoBazelPath(t, dir+"/moved")
	return dir + "/moved"
}

// files lists a tree, which must hold no link.
func files(t *testing.T, tree string) (names []string) {
	t.Helper()
	expect.NoError(t, fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if !entry.Type().IsRegular() {
				t.Errorf("%s is not a plain file", name)
			}
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantFiles(t *testing.T, tree, pattern string, want ...string) {
	t.Helper()
	got, err := fs.Glob(os.DirFS(tree), pattern)
	expect.NoError(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s is %q, want %q", pattern, got, want)
	}
}

func wantNoBazelPath(t *testing.T, tree string) {
	t.Helper()
	for _, name := range files(t, tree) {
		f, err := elf.Open(filepath.Join(tree, name))
		if err != nil {
			continue
		}
		if names := f.Section(".dynstr"); names != nil {
			text, err := names.Data()
			expect.NoError(t, err)
			for _, part := range []string{"_solib_", "bazel-out", ".runfiles"} {
				if strings.Contains(string(text), part) {
					t.Errorf("the dynamic section of %s has %s", name, part)
				}
			}
		}
		f.Close()
	}
}

// A node is a machine that has a root file system and some folders, and so nothing of Bazel's or of the toolkits'.
type node struct {
	t    *testing.T
	args []string
}

// onNode puts a tree at /opt/app on a bare Debian.
func onNode(t *testing.T, tree string) node {
	return newNode(t, testtools.MinimalRoot(t)).with("--ro-bind", tree, "/opt/app")
}

func newNode(t *testing.T, root string) node {
	n := node{t, []string{"--unshare-all", "--die-with-parent", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"}}
	for _, top := range []string{"/bin", "/etc", "/lib", "/lib64", "/usr"} {
		n = n.with("--ro-bind", root+top, top)
	}
	return n
}

// with adds options of bwrap.
func (n node) with(options ...string) node { return node{n.t, slices.Concat(n.args, options)} }

func (n node) try(script string) (string, error) {
	out, err := exec.Command(testtools.Bubblewrap(n.t), append(slices.Clone(n.args), "bash", "-ec", script)...).CombinedOutput()
	return string(out), err
}

func (n node) run(script string) string {
	n.t.Helper()
	out, err := n.try(script)
	if err != nil {
		n.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// cmake configures and builds a project of testdata, and returns the folder of the build.
func cmake(t *testing.T, project, tree string, options ...string) string {
	t.Helper()
	bin, build := testtools.CMake(t), t.TempDir()
	bazeltest.Tool(t, bin+"/cmake", append([]string{"-GNinja", "-DCMAKE_MAKE_PROGRAM=" + bin + "/ninja", "-S", "testdata/" + project, "-B", build, "-DCMAKE_PREFIX_PATH=" + tree}, options...)...)
	bazeltest.Tool(t, bin+"/ninja", "-C", build)
	return build
}
