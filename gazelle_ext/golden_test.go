package offload

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"rules_offload/gazelle_ext/plan/focus"
	"rules_offload/internal/expect"
)

var update = flag.Bool("update", false, "rewrite the expected parts of the golden trees")

// golden is an archive in testdata. BUILD.in is a BUILD file before Gazelle runs, and BUILD.out one
// after. "warnings" is what Gazelle prints. Every other file is an input.
type golden struct {
	name, file   string
	archive      *txtar.Archive
	inputs, want files
	warnings     string
}

func goldens(t *testing.T, folder string) (all []*golden) {
	names, err := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
	expect.NoError(t, err)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		expect.NoError(t, err)
		g := &golden{name: strings.TrimSuffix(filepath.Base(name), ".txtar"), file: name, archive: archive, inputs: files{}, want: files{}}
		for _, f := range archive.Files {
			switch dir, base := path.Split(f.Name); base {
			case "warnings":
				g.warnings = string(f.Data)
			case "BUILD.out":
				g.want[dir+"BUILD.bazel"] = string(f.Data)
			case "BUILD.in":
				g.inputs[dir+"BUILD.bazel"] = string(f.Data)
			default:
				g.inputs[f.Name] = string(f.Data)
			}
		}
		all = append(all, g)
	}
	if len(all) == 0 {
		t.Fatal("no golden trees in testdata/" + folder)
	}
	return all
}

func (g *golden) rewrite(t *testing.T, got files, warnings string) {
	g.archive.Files = slices.DeleteFunc(g.archive.Files, func(f txtar.File) bool { return f.Name == "warnings" || path.Base(f.Name) == "BUILD.out" })
	for _, name := range slices.Sorted(maps.Keys(got)) {
		g.archive.Files = append(g.archive.Files, txtar.File{Name: strings.TrimSuffix(name, "bazel") + "out", Data: []byte(got[name])})
	}
	if warnings != "" {
		g.archive.Files = append(g.archive.Files, txtar.File{Name: "warnings", Data: []byte(warnings)})
	}
	expect.NoError(t, os.WriteFile(g.file, txtar.Format(g.archive), 0o666))
	g.want, g.warnings = got, warnings
}

func eachGolden(t *testing.T, check func(*testing.T, *golden)) {
	for _, g := range goldens(t, "*") {
		t.Run(g.name, func(t *testing.T) { check(t, g) })
	}
}

func TestGolden(t *testing.T) {
	eachGolden(t, func(t *testing.T, g *golden) {
		tr := newTree(t, g.inputs)
		warnings := tr.update()
		if *update {
			g.rewrite(t, tr.buildFiles(), warnings)
		}
		compare(t, g.want, tr.buildFiles())
		compare(t, files{"warnings": g.warnings}, files{"warnings": warnings})
	})
}

func TestOneFolderGetsWhatAFullRunGives(t *testing.T) {
	eachGolden(t, func(t *testing.T, g *golden) {
		tr := newTree(t, g.inputs)
		before := tr.buildFiles()
		for name, want := range g.want {
			if output, status := tr.run("-r=false", path.Dir(name)); status != 0 {
				t.Fatal(output)
			}
			only := maps.Clone(before)
			only[name] = want
			compare(t, only, tr.buildFiles())
			tr.remove(name).write(before)
		}
	})
}

// padding makes a tree large enough for a run on one folder to look at only a part of it.
func padding() files {
	pad := files{"padding/BUILD.bazel": "# gazelle:ignore"}
	for i := range focus.MinFiles {
		pad[fmt.Sprintf("padding/%d.txt", i)] = ""
	}
	return pad
}

func TestOneFolderOfALargeTreeGetsWhatAFullRunGives(t *testing.T) {
	tr := newTree(t, padding())
	eachGolden(t, func(t *testing.T, g *golden) {
		tr.t = t
		tr.write(files{"MODULE.bazel": defaultModule}).write(g.inputs).write(g.want)
		want := tr.buildFiles()
		for name := range g.want {
			// Each folder is updated once as it is, and once from what it had before the first run.
			tr.update("-r=false", path.Dir(name))
			compare(t, want, tr.buildFiles())
			tr.write(files{name: g.inputs[name]}).run("-r=false", path.Dir(name))
			alone := tr.buildFiles()[name]
			tr.write(want).write(files{name: g.inputs[name]}).run()
			compare(t, files{name: tr.buildFiles()[name]}, files{name: alone})
			tr.write(want)
		}
		entries, err := os.ReadDir(tr.dir)
		expect.NoError(t, err)
		for _, entry := range entries {
			if entry.Name() != "padding" {
				expect.NoError(t, os.RemoveAll(tr.path(entry.Name())))
			}
		}
	})
}

func TestEncodingsChangeNothing(t *testing.T) {
	eachGolden(t, func(t *testing.T, g *golden) {
		for name, text := range g.inputs {
			if !slices.Contains([]string{".bazel", ".bzl", ".json"}, path.Ext(name)) {
				g.inputs[name] = "\ufeff" + strings.ReplaceAll(text+"// d\xe9j\xe0 vu \xff\n/* \xa9 */", "\n", "\r\n")
			}
		}
		tr := newTree(t, g.inputs)
		compare(t, files{"warnings": g.warnings}, files{"warnings": tr.update()})
		compare(t, g.want, tr.buildFiles())
	})
}

// TestReleasedBuildFilesStayAsTheyAre reads trees whose BUILD files commit 508ff44 wrote. -update leaves them alone.
func TestReleasedBuildFilesStayAsTheyAre(t *testing.T) {
	for _, g := range goldens(t, "released/v1") {
		tr := newTree(t, g.inputs).write(g.want)
		tr.update()
		compare(t, g.want, tr.buildFiles())
	}
}
