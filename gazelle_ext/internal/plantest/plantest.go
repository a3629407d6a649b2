// Package plantest runs the stages of the plan on a workspace that is held in memory.
package plantest

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/rules/private/toolkits/catalogue"
)

// Files holds texts by their paths from the root. One named BUILD is a BUILD file; its directives are not read.
type Files = map[string]string

// Input is a workspace. Its methods return changed copies.
type Input struct {
	files             Files
	changes           []func(*tree.Folder)
	excluded, updated []string
}

// Of returns the workspace that has some files.
func Of(files Files) Input { return Input{files: files} }

// With adds or replaces files.
func (in Input) With(files Files) Input {
	in.files = maps.Clone(in.files)
	maps.Copy(in.files, files)
	return in
}

// Build replaces the BUILD file at the root with some [Rules].
func (in Input) Build(rules ...string) Input { return in.With(Files{"BUILD": Rules(rules...)}) }

// Set changes a folder as a directive would. Those below it inherit its Settings.
func (in Input) Set(dir string, change func(*tree.Folder)) Input {
	in.changes = append(slices.Clip(in.changes), func(d *tree.Folder) {
		if d.Path == dir {
			change(d)
		}
	})
	return in
}

// Treat gives the root an offload_language directive.
func (in Input) Treat(glob, as string) Input {
	return in.Set("", func(d *tree.Folder) {
		d.Settings.Treatments = append(d.Settings.Treatments, tree.Treatment{Glob: glob, As: as})
	})
}

// Exclude keeps files and folders on the disk but out of the tree.
func (in Input) Exclude(paths ...string) Input {
	in.excluded = paths
	return in
}

// Only limits the scope, and the update, to some folders.
func (in Input) Only(dirs ...string) Input {
	in.updated = dirs
	return in
}

// Updated reports whether a folder is updated.
func (in Input) Updated(dir string) bool {
	return in.updated == nil || slices.Contains(in.updated, dir)
}

// Stage is a stage of the plan.
type Stage int

// The stages, in order. Sources also reads what exists.
const (
	Sources Stage = iota
	Classify
	Group
	Need
	// Connect stops at the first result, and Edit groups the files again for as long as a result asks.
	Connect
	Edit
)

// Run holds the values of the stages that have run.
type Run struct {
	connect.Input
	connect.Result
	Packages map[string]*edit.Package
}

// Run runs the stages up to and including one.
func (in Input) Run(t *testing.T, last Stage) *Run {
	t.Helper()
	libraries, err := libs.Load(catalogue.Source)
	if err != nil {
		t.Fatal(err)
	}
	r := &Run{Input: connect.Input{Reader: sources.NewReader(in.read(t), libraries), Updated: in.Updated}}
	r.Scope.Folders = slices.DeleteFunc(slices.Clone(r.Reader.Tree.Folders), func(d *tree.Folder) bool { return !in.Updated(d.Path) })
	stages := []func(){
		Classify: func() { r.Classes = classify.Classify(r.Reader, r.Scope) },
		Group:    func() { r.Groups = group.Group(r.Reader, r.Scope, r.Classes, r.Hints) },
		Need:     func() { r.Needs = need.Find(r.Reader, r.Scope, r.Classes, r.Groups) },
		Connect:  func() { r.Result = connect.Connect(r.Input) },
		Edit: func() {
			packages, warnings := edit.Edit(edit.Input{Reader: r.Reader, Classes: r.Classes, Groups: r.Groups, Links: r.Links})
			r.Packages, r.Warnings = packages, append(r.Warnings, warnings...)
		},
	}
	for stage := Classify; stage <= last; stage++ {
		if stage == Edit && r.Regroup != nil {
			stage, r.Hints = Group, *r.Regroup
		}
		stages[stage]()
	}
	return r
}

func (in Input) read(t *testing.T) *existing.Workspace {
	disk, builds := fstest.MapFS{}, map[*tree.Folder]*rule.File{}
	for name, text := range in.files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var visit func(dir string, parent *tree.Folder, settings tree.Settings) *tree.Folder
	visit = func(dir string, parent *tree.Folder, settings tree.Settings) *tree.Folder {
		d := &tree.Folder{Path: dir, Parent: parent, Settings: &settings}
		if name := path.Join(dir, "BUILD"); disk[name] != nil {
			file, err := rule.LoadData(name, dir, disk[name].Data)
			if err != nil {
				t.Fatal(err)
			}
			builds[d], d.HasBuildFile = file, true
			for _, r := range file.Rules {
				d.Outputs = append(d.Outputs, r.AttrStrings("outs")...)
			}
		}
		for _, change := range in.changes {
			change(d)
		}
		entries, _ := disk.ReadDir(path.Clean(dir)) // the folder exists
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name()); {
			case slices.Contains(in.excluded, name):
			case entry.IsDir():
				d.Children = append(d.Children, visit(name, d, settings))
			default:
				d.FileNames = append(d.FileNames, entry.Name())
			}
		}
		return d
	}
	return existing.Read(existing.Input{
		Tree: tree.New("ws", visit("", nil, tree.Settings{})), Files: disk, RepoNames: []string{"ws"},
		RulesRepo: "rules_offload", RulesCCRepo: "rules_cc", BuildFileNames: []string{"BUILD"},
		BuildFile: func(d *tree.Folder) existing.BuildFile {
			return existing.BuildFile{File: builds[d], Unwrap: func(kind string) (string, bool) { return kind, false }}
		},
	})
}

// Case is a row of a table. It is an alias so that go vet lets rows leave out the names of the fields.
type Case = struct {
	Name  string
	Input Input
	Want  string
}

// Check runs each case up to a stage, and compares the parts that spell returns, joined by "; ".
func Check(t *testing.T, last Stage, spell func(*Run) []string, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if got := strings.Join(spell(c.Input.Run(t, last)), "; "); got != c.Want {
				t.Errorf("\n got %s\nwant %s", got, c.Want)
			}
		})
	}
}
