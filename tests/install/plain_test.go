package install_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// The programs add the numbers of a vendor's table, of its plug-in and of the maths library.
const plainOutput = "app 37\nfrom the runfiles\nvalue 174\nvalue 174\n"

func wantPlainOutput(t *testing.T, tree string) {
	t.Helper()
	if got := onNode(t, tree).run("/opt/app/bin/app; /opt/app/bin/helper_variant"); got != plainOutput {
		t.Errorf("the programs printed %q, want %q", got, plainOutput)
	}
}

func TestPlainTree(t *testing.T) {
	w := bazeltest.Shared(t).With("plain")
	tree := install(t, w, "//plain:tree")
	wantPlainOutput(t, tree)
	wantFiles(t, tree, "include/*/*.h", "include/numbers/factor.h")
	wantFiles(t, tree, "*/*/*/*.txt", "share/plain/docs/guide.txt")
	wantFiles(t, tree, "*.txt", "guide.txt")
	wantFiles(t, tree, "bin/*/_main/*/*", "bin/app.runfiles/_main/plain/helper", "bin/app.runfiles/_main/plain/input.txt", "bin/app.runfiles/_main/plain/vendor",
		"bin/helper_variant.runfiles/_main/plain/vendor")
	expect.Contains(t, bazeltest.Tool(t, "readelf", "-d", tree+"/bin/app"), "runpath: [$ORIGIN/../lib:/opt/site/lib]")
	expect.Contains(t, bazeltest.Tool(t, "cat", tree+"/share/tree/machine_libraries.txt"), "libc.so.6\n")
	w.Must("test", "//plain:check")

	t.Run("linked by hand", func(t *testing.T) {
		expect.Contains(t, onNode(t, tree).run(`cd /tmp; echo 'int twice(int); int main() { return twice(2) != 4; }' >main.c
			gcc main.c -L/opt/app/lib -lversioned -Wl,-rpath,/opt/app/lib; ./a.out; readelf -d a.out`), "[libversioned.so.3]")
	})

	t.Run("linked by CMake", func(t *testing.T) {
		spaced := filepath.Join(t.TempDir(), "with space")
		expect.NoError(t, os.CopyFS(spaced, os.DirFS(tree)))
		program := cmake(t, "plain_consumer", spaced) + "/main"
		expect.Contains(t, bazeltest.Tool(t, program), "248\n")
		expect.Contains(t, bazeltest.Tool(t, "nm", program), "defined_by_linkopts")
	})

	t.Run("archives", func(t *testing.T) {
		w.Must("build", "//plain:tree.tar", "//plain:tree.tar.gz")
		for _, archive := range []string{"tree.tar", "tree.tar.gz"} {
			dir := t.TempDir()
			bazeltest.Tool(t, "tar", "-C", dir, "-xf", w.Bin("plain/"+archive))
			bazeltest.Tool(t, "diff", "-r", tree, dir+"/tree")
			wantPlainOutput(t, dir+"/tree")
		}
		expect.Contains(t, strings.Join(strings.Fields(bazeltest.Tool(t, "tar", "--utc", "-tvf", w.Bin("plain/tree.tar"))), " "), "-rw-r--r-- 0/0 9 2000-01-01 00:00 tree/guide.txt")
	})

	t.Run("into a folder that is in use", func(t *testing.T) {
		w.Write("prefix/other.txt", "kept")
		w.Write("prefix/guide.txt", "old")
		defer os.RemoveAll(w.Path("prefix"))
		w.Must("run", "//plain:tree", "--", "prefix")
		expect.Contains(t, bazeltest.Tool(t, "cat", w.Path("prefix/other.txt"), w.Path("prefix/guide.txt")), "keptA guide.")
		expect.Contains(t, w.MustFail("run", "//plain:tree"), "bazel run //plain:tree -- /opt/app")
	})

	t.Run("exclude", func(t *testing.T) {
		lean := install(t, w, "//plain:excluding")
		if slices.ContainsFunc(files(t, lean), func(name string) bool { return strings.HasPrefix(name, "lib/") }) {
			t.Errorf("the tree has %q", files(t, lean))
		}
		expect.Contains(t, onNode(t, lean).with("--ro-bind", tree+"/lib", "/module").run("LD_LIBRARY_PATH=/module /opt/app/bin/helper"), "value 174")
	})
}

func TestMistakes(t *testing.T) {
	w := bazeltest.Shared(t).With("plain")
	mistakes := map[string]string{
		"bad_pattern": `exclude: "lib[z" is not a pattern`,
		"clash":       "differ, and both would be installed as bin/helper",
	}
	command := []string{"build", "--keep_going"}
	for name := range mistakes {
		command = append(command, "//plain:"+name)
	}
	output := w.MustFail(command...)
	for _, message := range mistakes {
		expect.Contains(t, output, message)
	}
}
