package offload

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

var exampleModules = []string{"examples", "examples/mpi", "examples/python"}

func TestExamplesAreCurrent(t *testing.T) {
	for _, module := range exampleModules {
		examples := &testTree{t, filepath.Join(bazeltest.Checkout(), module), gazelle(t)}
		if output, status := examples.run("-mode=diff"); status != 0 || output != "" {
			t.Errorf("In %s, run \"bazelw run @rules_offload//gazelle_ext:gazelle\".\n%s", module, output)
		}
	}
}

// TestExamplesAreGenerated shows that they are not current only because Gazelle leaves them alone.
func TestExamplesAreGenerated(t *testing.T) {
	for _, module := range exampleModules {
		t.Run(module, func(t *testing.T) { regenerate(t, module) })
	}
}

func regenerate(t *testing.T, module string) {
	examples, tr := os.DirFS(filepath.Join(bazeltest.Checkout(), module)), newTree(t, nil)
	expect.NoError(t, fs.WalkDir(examples, ".", func(name string, entry fs.DirEntry, err error) error {
		if slices.Contains(exampleModules, module+"/"+name) {
			return fs.SkipDir
		}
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
		expect.NoError(t, err)
		for _, r := range f.Rules {
			if _, ours := existing.Kinds[r.Kind()]; ours {
				// No code calls for a library of operators, so only a new rule is given one.
				operators := slices.DeleteFunc(r.AttrStrings("deps"), func(dep string) bool {
					return !slices.ContainsFunc(f.Rules, func(to *rule.Rule) bool { return dep == ":"+to.Name() && to.Attr("alwayslink") != nil })
				})
				if r.DelAttr("deps"); len(operators) > 0 {
					r.SetAttr("deps", operators)
				}
				r.DelAttr("rdc")
				if r.Attr("srcs") != nil {
					r.DelAttr("hdrs")
				}
			}
		}
		expect.NoError(t, f.Save(f.Path))
	}
	tr.update()
	compare(t, want, tr.buildFiles())
}
