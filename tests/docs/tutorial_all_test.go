//go:build all

package docs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/install/cache"
	"rules_offload/tests/bazeltest"
)

// tutorialScript joins the page's shell blocks. A Starlark block shows a file that those have written
// and go on to build, so in its place the script compares the two.
func tutorialScript(t *testing.T) string {
	script := `bazel() { ../rules_offload/bazelw "$@"; }` + "\n"
	for _, b := range readPage(t, "docs/tutorial.md").blocks {
		switch name, text := b.file(); {
		case b.language == "sh":
			script += b.text
		case b.language == "starlark" && path.Base(name) == "BUILD.bazel":
			script += fmt.Sprintf("diff -u --label docs/tutorial.md:%d - %q <<'END'\n%sEND\n", b.line, name, text)
		default:
			t.Fatalf("docs/tutorial.md:%d: no test covers this block: it must be sh, or starlark that starts with a BUILD file's path in a comment", b.line)
		}
	}
	return script
}

func TestTutorial(t *testing.T) {
	script := tutorialScript(t)
	store, err := cache.Default()
	if err != nil {
		t.Fatal(err)
	}
	parent, err := os.MkdirTemp(store.Dir, "tutorial")
	if err := errors.Join(err, os.Symlink(bazeltest.Checkout(), filepath.Join(parent, "rules_offload"))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(parent) })
	w := bazeltest.At(t, filepath.Join(parent, "tutorial"))
	command := exec.Command("bash", "-euc", script)
	command.Dir = parent
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	w.Disposable()

	if runs := regexp.MustCompile(`(?m)^(no GPU|49)$`).FindAll(out, -1); len(runs) != 2 {
		t.Errorf("the program ran %d times:\n%s", len(runs), out)
	}
	expect.Contains(t, bazeltest.Tool(t, "ldd", w.Bin("app/app")), "libamdhip64")
	w.Must("run", "@rules_offload//gazelle_ext:gazelle")
	expect.Contains(t, bazeltest.Tool(t, "cat", w.Path("app/BUILD.bazel")), "offload_binary(", `"//conditions:default": "hip"`)
}
