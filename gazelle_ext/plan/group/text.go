package group

import (
	"slices"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// placeIncludedFiles moves to a target the text that it alone includes, and a program's own header.
func (p *grouper) placeIncludedFiles() {
	for moved := true; moved; {
		moved = false
		for _, f := range p.files {
			from, t := p.owner(f), p.soleIncluder(f)
			if from == nil || t == nil || t == from || !from.IsNew() || len(from.Members) > 1 || p.reader.Existing.Listings(f.Path) != nil {
				continue
			}
			class := p.classes.Of(f)
			ownHeader := f.Kind == tree.Header && t.Form.IsProgram() && slices.ContainsFunc(class.Includers, func(by *tree.File) bool { return by.Stem == f.Stem })
			fits := !t.Form.IsProgram() || !t.IsPlain() || f.Plain && f.Kind != tree.Source
			if (ownHeader || class.Role == classify.Text && t.Form <= existing.Test) && fits && t.canTake(from) {
				from.Languages = t.Languages // it compiles nothing, and so has no say
				p.absorb(t, from)
				moved = true
			}
		}
	}
}

// soleIncluder returns the target of the package that holds all that include f, or nil.
func (p *grouper) soleIncluder(f *tree.File) (t *Target) {
	for _, by := range p.classes.Of(f).Includers {
		if len(p.owners[by.ID]) != 1 || p.owner(by) == nil || t != nil && p.owner(by) != t {
			return nil
		}
		t = p.owner(by)
	}
	return t
}

// borrowPrograms lists the source of a program, as text, in each target that includes it.
func (p *grouper) borrowPrograms() {
	for _, f := range p.files {
		inPrograms := p.owner(f) != nil && !slices.ContainsFunc(p.owners[f.ID], func(t *Target) bool { return !t.Form.IsProgram() })
		if !inPrograms || f.Kind != tree.Source || !p.classes.Usage.Included(f) {
			continue
		}
		for _, by := range p.classes.Of(f).Includers {
			if t := p.owner(by); t != nil && t.Form <= existing.Test && t.CanEdit("textual_hdrs") {
				p.add(t, Member{File: f})
			}
		}
	}
}

// chooseHeaderLanguages decides the language of each new library that compiles nothing. A .cuh file
// makes it a GPU library, unless code in several languages includes its headers.
func (p *grouper) chooseHeaderLanguages() {
	for _, t := range p.targets {
		if !t.IsNew() || t.Form != existing.Library || t.Compiles() {
			continue
		}
		var users []scan.Language
		hint := scan.CC
		for _, m := range t.Members {
			if m.Hint != scan.CC {
				s, _ := classify.Language(p.reader, m.File)
				hint = s.Language
			}
			users = append(users, p.classes.Usage.Languages(m.File)...)
		}
		slices.Sort(users)
		if users = slices.Compact(users); hint != scan.CC && len(users) == 1 {
			t.Languages = users
		} else if len(users) == 0 {
			t.Languages = []scan.Language{hint}
		}
	}
}

// exportData makes a filegroup of each run-time input that another package names.
func (p *grouper) exportData() {
	for _, f := range p.files {
		class := p.classes.Of(f)
		exported := slices.ContainsFunc(p.owners[f.ID], func(t *Target) bool { return t.Form == existing.Files })
		if (class.Role == classify.Data || f.Hint == scan.OpenCL && f.Kind == tree.Source) && !exported && class.Role != classify.Ignored &&
			slices.ContainsFunc(class.NamedBy, func(by *tree.File) bool { return p.PackageOf(by.Folder) != p.folder }) {
			t := p.newTarget(existing.Files, scan.CC, f.Stem)
			for _, needed := range p.WithIncludes(f) {
				t.Members = append(t.Members, Member{File: needed})
			}
			p.owners[f.ID] = append(p.owners[f.ID], t)
		}
	}
}

// WithIncludes returns f and the files of its package that a run-time compiler will open for it.
func (g *Groups) WithIncludes(f *tree.File) []*tree.File {
	all := []*tree.File{f}
	for i := 0; i < len(all); i++ {
		var includes []*sources.Include
		if all[i].Kind != tree.Other || i > 0 {
			includes = g.reader.Includes(all[i])
		}
		for _, inc := range includes {
			if inc.File != nil && g.PackageOf(inc.File.Folder) == g.PackageOf(f.Folder) && !slices.Contains(all, inc.File) {
				all = append(all, inc.File)
			}
		}
	}
	return all
}
