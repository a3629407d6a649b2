package existing

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/evaluate"
	"rules_offload/gazelle_ext/plan/tree"
)

// Package is what one BUILD file declares.
type Package struct {
	Path  string
	Rules []*Rule
	// Doubt says why its rules may own files that they are not known to. Then none is given a new rule.
	Doubt string
	// Incomplete is set when Rules may lack some.
	Incomplete bool
	// HasCode is set when it has a rule that compiles C, C++ or GPU code, or exports headers.
	HasCode bool
	// DefaultVisibility is nil when package() sets none.
	DefaultVisibility []label.Label
	DefaultTestOnly   bool
	// Shadowed lists the kinds whose names the file binds to something else.
	Shadowed []string

	byName   map[string]*Rule
	listings map[string][]Listing
	groups   map[string]packageGroup
	// outputs maps each generated file to its rule. claimed holds the files that are put to another use than being
	// compiled, and pinned the subfolders that hold any of those or a listed file. All are relative to the root.
	outputs         map[string]string
	claimed, pinned map[string]bool
	// spared holds the files that a glob() excludes, or whose entry has been made a comment.
	spared map[string]bool
	// macroWords holds the names and the strings that are passed to macros of other repositories.
	macroWords map[string]bool
}

// Claims reports whether the BUILD file has another use for a file than to compile it in a new rule.
func (p *Package) Claims(f *tree.File) bool {
	return p.spared[f.Path] || p.macroWords[f.Stem] && f.Folder.Path == p.Path || p.claimed[f.Path] && f.Kind != tree.Header
}

// Mentions reports whether a file is the data of a rule, or the input of one that compiles nothing.
func (p *Package) Mentions(file string) bool { return p.claimed[file] }

// Pins reports whether a BUILD file in a subfolder would take files from the package's rules.
func (p *Package) Pins(dir string) bool { return p.pinned[dir] }

// Uses reports whether a rule or a generated file has a name.
func (p *Package) Uses(name string) bool {
	return p.byName[name] != nil || p.Generates(path.Join(p.Path, name))
}

// Generates reports whether a rule is known to make a file.
func (p *Package) Generates(file string) bool { return p.outputs[file] != "" }

func (p *Package) isMissing(name string) bool {
	stem, _, _ := strings.Cut(name, ".") // the rules name their helpers NAME.something
	return !p.Incomplete && len(p.macroWords) == 0 && !p.Uses(name) && (p.byName[stem] == nil || tree.KindOf(name) != tree.Other)
}

func (p *Package) pin(file string) {
	for dir := tree.Parent(file); len(dir) > len(p.Path); dir = tree.Parent(dir) {
		p.pinned[dir] = true
	}
}

func (p *Package) doubt(format string, args ...any) {
	if p.Doubt == "" {
		p.Doubt = fmt.Sprintf(format, args...)
	}
}

// describer turns one evaluated BUILD file into a Package.
type describer struct {
	*Workspace
	pkg       *Package
	evaluated evaluate.Package
	// folder and file are unset for an excluded package.
	folder *tree.Folder
	file   BuildFile
	// written holds the calls at the top of the file, by their literal names.
	written map[string]*rule.Rule
}

func (w *Workspace) describe(dir string, evaluated evaluate.Package, d *tree.Folder, file BuildFile) *Package {
	p := &Package{
		Path: dir, DefaultTestOnly: evaluated.DefaultTestOnly, Incomplete: evaluated.Err != nil,
		byName: map[string]*Rule{}, listings: map[string][]Listing{}, groups: map[string]packageGroup{},
		outputs: map[string]string{}, claimed: map[string]bool{}, pinned: map[string]bool{}, spared: map[string]bool{}, macroWords: map[string]bool{},
	}
	b := &describer{w, p, evaluated, d, file, map[string]*rule.Rule{}}
	if p.Incomplete {
		p.doubt("%v", evaluated.Err)
	}
	p.DefaultVisibility = b.labels(evaluated.DefaultVisibility)
	if evaluated.DefaultVisibility.Unknown {
		p.DefaultVisibility = append(p.DefaultVisibility, label.New("", dir, "__pkg__"))
	}
	if file.File != nil {
		b.readSyntax()
	}
	b.noteFiles()
	for i, call := range evaluated.Calls {
		if r := b.describeCall(i, call); r != nil {
			p.Rules, p.byName[r.Label.Name] = append(p.Rules, r), r
		}
	}
	for _, r := range p.Rules {
		b.indexEntries(r)
	}
	return p
}

// commentedOut matches an element of a list that has been made a comment.
var commentedOut = regexp.MustCompile(`#[ \t]*"([^"\n]+)",`)

func (b *describer) readSyntax() {
	for _, r := range b.file.Rules {
		b.written[r.AttrString("name")] = r
	}
	delete(b.written, "")
	for _, match := range commentedOut.FindAllSubmatch(b.file.Content, -1) {
		b.pkg.spared[path.Join(b.pkg.Path, string(match[1]))] = true
	}
	for _, load := range b.file.Loads {
		for _, name := range load.Symbols() {
			genuine := b.isGenuine(evaluate.Call{Origin: evaluate.External, Module: load.Name()})
			if _, ours := Kinds[name]; ours && !genuine && !b.isMapped(name) {
				b.pkg.Shadowed = append(b.pkg.Shadowed, name)
			}
		}
	}
}

// noteFiles notes the files that the package needs in any way, whichever rule has them.
func (b *describer) noteFiles() {
	p := b.pkg
	for _, name := range b.evaluated.Globbed {
		p.pin(path.Join(p.Path, name))
	}
	for _, name := range b.evaluated.Spared {
		p.spared[path.Join(p.Path, name)] = true
	}
	for _, name := range b.evaluated.Exported {
		p.claimed[b.pathOf(name)] = true
		p.pin(b.pathOf(name))
	}
	for _, call := range b.evaluated.Calls {
		p.pin(path.Join(p.Path, call.Name))
		for _, name := range call.Outputs {
			p.outputs[path.Join(p.Path, name)] = path.Join(p.Path, cmp.Or(call.Name, name))
			p.pin(path.Join(p.Path, name))
		}
		for _, value := range call.Attrs {
			for _, item := range value.Items {
				if l := b.Parse(item.Text, p.Path); strings.Contains(l.Name, "/") && l.Repo == "" && l.Pkg == p.Path && b.exists(path.Join(l.Pkg, l.Name)) {
					p.pin(path.Join(l.Pkg, l.Name))
				}
			}
		}
	}
}

// pathOf returns the path from the root that a label names, or "" if it is in another repository.
func (b *describer) pathOf(text string) string {
	if l := b.Parse(text, b.pkg.Path); l.Repo == "" {
		return path.Join(l.Pkg, l.Name)
	}
	return ""
}

func (b *describer) labels(value evaluate.Value) (all []label.Label) {
	for _, item := range value.Items {
		all = append(all, b.Parse(item.Text, b.pkg.Path))
	}
	return all
}

// indexEntries runs when every name of the package is known.
func (b *describer) indexEntries(r *Rule) {
	p := b.pkg
	for i := range r.Entries {
		e := &r.Entries[i]
		f, l := b.Tree.File(e.Path), b.Parse(e.Text, p.Path)
		local := l.Repo == "" && l.Pkg == p.Path
		e.Gone = f == nil && local && tree.KindOf(e.Path) != tree.Other && p.isMissing(l.Name) && !b.exists(e.Path) && !b.servesAnotherRepository(p.Path)
		if e.Attr == "data" || r.Form == Files && (f == nil || f.Kind != tree.Source && f.Treatment != "data") {
			p.claimed[e.Path] = true
			continue
		}
		r.Opaque = r.Opaque || !local || f == nil && (!e.Gone || e.Fixed) || f != nil && f.Generated && f.Kind != tree.Header
		if local {
			p.listings[e.Path] = append(p.listings[e.Path], Listing{r, e})
		}
		p.HasCode = p.HasCode || r.Form != Files && !e.Gone && tree.KindOf(e.Path) != tree.Other
	}
	if !slices.ContainsFunc(r.Entries, func(e Entry) bool { return e.Attr != "data" || r.Form == Files }) {
		r.Editable, r.OnlyLinks = false, r.Editable && r.Form.IsProgram()
	}
}
