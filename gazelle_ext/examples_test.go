package offload

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/internal/gazellebin"
	"rules_offload/tests/bazeltest"
)

func TestExamplesAreCurrent(t *testing.T) {
	examples := &testTree{t, filepath.Join(bazeltest.Checkout(), "examples"), gazelle(t, gazellebin.Offload)}
	if output, status := examples.run("-mode=diff"); status != 0 || output != "" {
		t.Errorf("In examples, run \"../bazelw run @rules_offload//gazelle_ext:gazelle\".\n%s", output)
	}
}

// TestExamplesAreGenerated shows that they are not current only because Gazelle leaves them alone.
func TestExamplesAreGenerated(t *testing.T) {
	examples, tr := os.DirFS(filepath.Join(bazeltest.Checkout(), "examples")), newTree(t, nil)
	must(t, fs.WalkDir(examples, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = fs.ReadFile(examples, name)
			tr.write(files{name: string(data)})
		}
		return err
	}))
	want := tr.buildFiles()
	for name := range want {
		f, err := rule.LoadFile(tr.path(name), "")
		must(t, err)
		for _, r := range f.Rules {
			if _, ours := existing.Kinds[r.Kind()]; ours {
				r.DelAttr("deps")
				r.DelAttr("rdc")
				if r.Attr("srcs") != nil {
					r.DelAttr("hdrs")
				}
			}
		}
		must(t, f.Save(f.Path))
	}
	tr.update()
	compare(t, want, tr.buildFiles())
}
