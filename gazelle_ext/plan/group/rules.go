package group

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// continueRules makes a target of each rule of the package, bar those that have lost all their files.
func (p *grouper) continueRules() {
	pkg := p.reader.Existing.Package(p.folder.Path)
	if pkg == nil {
		return
	}
	for _, r := range pkg.Rules {
		t := p.continueRule(r, p.folder)
		emptied := t.Members == nil && !r.Opaque && !r.Computed
		if r.Form == existing.Files {
			emptied = emptied && !slices.ContainsFunc(r.Entries, func(e existing.Entry) bool { return !e.Gone || e.Fixed })
		}
		if t.Editable() && emptied {
			p.Removed = append(p.Removed, r)
		} else {
			p.targets = append(p.targets, t)
		}
	}
	if pkg.Doubt != "" && !p.folder.Untouched && slices.ContainsFunc(p.files, func(f *tree.File) bool { return f.Kind != tree.Other }) {
		p.warn(report.Unreadable, "//%s gets no new rule, because what its rules hold is not known: %s", pkg.Path, pkg.Doubt)
	}
}

// followRenames gives a rule that has lost files the one new target that can have taken their place: when
// it is a program that has lost its main, or when it has lost all and has options that a new rule would lack.
func (p *grouper) followRenames() {
	bereft := slices.DeleteFunc(slices.Clone(p.targets), func(t *Target) bool {
		return t.IsNew() || t.absorbed || !t.Editable() || t.Form != existing.Binary || t.Rule.Opaque || slices.ContainsFunc(t.Members, p.hasMain) ||
			!slices.ContainsFunc(t.Rule.Entries, func(e existing.Entry) bool { return e.Gone && tree.KindOf(e.Path) == tree.Source })
	})
	for _, r := range p.Removed {
		if r.Label.Pkg == p.folder.Path && r.Customized {
			bereft = append(bereft, p.continueRule(r, p.folder))
		}
	}
	for _, t := range bereft {
		isAlike := func(other *Target) bool {
			return other.Form == t.Form && other.PythonModule == t.PythonModule && other.Language() == t.Language()
		}
		heirs := slices.DeleteFunc(slices.Clone(p.targets), func(other *Target) bool { return !other.IsNew() || other.absorbed || !isAlike(other) })
		if len(heirs) != 1 || slices.ContainsFunc(bereft, func(other *Target) bool { return other != t && isAlike(other) }) || !t.canTake(heirs[0]) {
			continue
		}
		if i := slices.Index(p.Removed, t.Rule); i >= 0 {
			p.Removed, p.targets = slices.Delete(p.Removed, i, i+1), append(p.targets, t)
		}
		p.absorb(t, heirs[0])
	}
}

// continueRule makes the target of a rule. folder is nil outside the scope.
func (g *Groups) continueRule(r *existing.Rule, folder *tree.Folder) *Target {
	t := &Target{Package: r.Label.Pkg, Name: r.Label.Name, Form: r.Form, Languages: r.Languages, Rule: r, Folder: folder, stem: r.Label.Name}
	t.PythonModule = r.Kind == existing.PythonKind
	if lang, ok := g.directedLanguage(r); ok && t.Editable() && !r.Generic {
		t.Languages = []scan.Language{lang}
	}
	for _, e := range r.Entries {
		f := g.reader.Tree.File(e.Path)
		if f == nil || !slices.ContainsFunc(g.reader.Existing.Listings(e.Path), func(l existing.Listing) bool { return l.Rule == r }) {
			continue
		}
		changeable := t.Editable() && !e.Fixed && r.Form != existing.Files
		if changeable && g.mustLeave(f, t) {
			continue
		}
		compiled := e.Attr == "srcs" && r.Form != existing.Files && (f.Kind == tree.Source || f.Kind == tree.Assembly)
		g.add(t, Member{f, compiled && !(changeable && g.classes.Of(f).Role == classify.Text && r.Form == existing.Library)})
	}
	if t.Languages == nil {
		t.Languages = []scan.Language{scan.CC}
		g.takeLanguageOfSources(t)
	}
	return t
}

// takeLanguageOfSources gives a rule that names no language that of its GPU sources.
func (g *Groups) takeLanguageOfSources(t *Target) {
	for _, m := range t.Members {
		lang := m.Hint
		if s := g.classes.Of(m.File).Scan; s != nil {
			lang = s.Language
		}
		switch {
		case !m.Compiled || lang == scan.CC || t.Language() != scan.CC:
		// A host compiler builds target regions too, so a C++ rule that has some may be working.
		case !t.Editable() && !t.Rule.Plain, t.Rule.Generic && lang != scan.OpenCL, t.Editable() && lang != scan.OpenMP && t.accepts(lang, g.classes):
			t.Languages = []scan.Language{lang}
		case t.Editable() && !t.Rule.UnknownOptions:
			w := report.New(report.Language, t.Package, "%s is %s code, but %s compiles it as C++. Take it out of that rule, or change the rule's kind.",
				m.Path, strings.ToUpper(lang.String()), t.Label())
			w.Cure = t.Label().String()
			g.Warnings = append(g.Warnings, w)
		}
	}
}

// directedLanguage returns the language that directives give to all of a rule's sources, if they agree.
func (g *Groups) directedLanguage(r *existing.Rule) (lang scan.Language, ok bool) {
	for _, e := range r.Entries {
		f := g.reader.Tree.File(e.Path)
		if f == nil || e.Attr != "srcs" || f.Kind != tree.Source || g.classes.Of(f).Role == classify.Text {
			continue
		}
		given, directed := f.Directed()
		if !directed || ok && given != lang {
			return lang, false
		}
		lang, ok = given, true
	}
	return lang, ok
}

// mustLeave reports whether a file cannot stay in the rule that lists it.
func (g *Groups) mustLeave(f *tree.File, t *Target) bool {
	class := g.classes.Of(f)
	switch {
	case class.Role == classify.Data:
		return true
	case f.Kind == tree.Header:
		return t.Form.IsProgram() && g.isWantedElsewhere(f)
	case class.Scan == nil || class.Role == classify.Text || class.Role == classify.Ignored:
		return false
	case class.Role == classify.Image && f.Treatment == "image":
		return t.Form != existing.Image
	}
	if lang, directed := f.Directed(); directed {
		return !t.Rule.Generic && lang != t.Language()
	}
	// The other sources of a C++ library need not go through a GPU compiler for the sake of this one.
	return t.Rule.Plain && t.Form == existing.Library && !t.Rule.Customized && !t.Rule.AlwaysLink && class.Language().HasQualifiers() &&
		slices.ContainsFunc(t.Rule.Entries, func(e existing.Entry) bool {
			other := g.reader.Tree.File(e.Path)
			return other != nil && e.Attr == "srcs" && other.Kind == tree.Source && g.classes.Of(other).Language() == scan.CC
		})
}

// isWantedElsewhere reports whether other code includes a header that only programs list, and they can
// all give it up. Nothing can depend on a program.
func (g *Groups) isWantedElsewhere(h *tree.File) bool {
	listings := g.reader.Existing.Listings(h.Path)
	if slices.ContainsFunc(listings, func(l existing.Listing) bool {
		return !l.Rule.Form.IsProgram() || l.Fixed || !l.Rule.CanEdit("deps") || l.Rule.UnknownOptions || l.Rule.SearchPaths != nil
	}) {
		return false
	}
	return slices.ContainsFunc(g.classes.Of(h).Includers, func(by *tree.File) bool {
		theirs := g.reader.Existing.Listings(by.Path)
		if theirs == nil {
			return g.classes.Of(by).Role != classify.Ignored
		}
		return !slices.ContainsFunc(theirs, func(a existing.Listing) bool {
			return !a.Rule.Editable || slices.ContainsFunc(listings, func(b existing.Listing) bool { return a.Rule == b.Rule })
		})
	})
}
