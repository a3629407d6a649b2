//go:build all

package examples

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"rules_offload/internal/install/cache"
	"rules_offload/tests/bazeltest"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(bazeltest.Checkout(), "docs/tutorial.md"))
	store, cacheErr := cache.Default()
	if err := errors.Join(err, cacheErr); err != nil {
		t.Fatal(err)
	}
	script := `bazel() { ../rules_offload/bazelw "$@"; }` + "\n"
	for _, block := range shellBlock.FindAllSubmatch(page, -1) {
		script += string(block[1])
	}

	parent, err := os.MkdirTemp(store.Dir, "tutorial")
	if err := errors.Join(err, os.Symlink(bazeltest.Checkout(), filepath.Join(parent, "rules_offload"))); err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(parent)
	w := bazeltest.At(t, filepath.Join(parent, "tutorial"))
	command := exec.Command("bash", "-euc", script)
	command.Dir = parent
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	defer w.Must("clean", "--expunge")

	if runs := regexp.MustCompile(`(?m)^(no GPU|49)$`).FindAll(out, -1); len(runs) != 2 {
		t.Errorf("the program ran %d times:\n%s", len(runs), out)
	}
	contains(t, tool(t, "ldd", w.Bin("app/app")), "libamdhip64")
	w.Must("run", "@rules_offload//gazelle_ext:gazelle")
	contains(t, tool(t, "cat", w.Path("app/BUILD.bazel")), "offload_binary(", `"//conditions:default": "hip"`)
}
