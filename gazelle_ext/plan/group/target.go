package group

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Target is a set of files that one rule holds, or should.
type Target struct {
	// Package is the path of its package.
	Package string
	Name    string
	Form    existing.Form
	// Languages has one element, unless a rule chooses its language with select().
	Languages []scan.Language
	// Backends holds those that directives have it built for. Portable is set when Languages are theirs.
	Backends backend.Set
	Portable bool
	// Outdated is set when its rule chooses among other back ends, so that no branch may be added to.
	Outdated bool
	Members  []Member
	// Rule is the rule that it already has, if any, and Merged lists the rules that join that one.
	Rule   *existing.Rule
	Merged []*existing.Rule
	// Folder is the folder of its package. It is nil outside the scope, where a target is just as its rule has it.
	Folder *tree.Folder
	// WholeFolder is set for a new library that holds all the plain code of a folder.
	WholeFolder bool
	// Detached is set for a new library whose header is in another, so that only its symbols lead to it.
	Detached bool
	// Out is the name by which programs open an image, if any does.
	Out string
	// PythonModule is set for a Binary that is an extension module. ModuleName is what Python calls a new one.
	PythonModule bool
	ModuleName   string

	// stem is the preferred name of a new target.
	stem string
	// pieced is set when it was merged from others for the sake of their code, so that its stem is that of any one.
	pieced bool
	// absorbed is set once its files have gone to another target.
	absorbed bool
}

// Member is a file of a target.
type Member struct {
	*tree.File
	// Compiled is unset for a header, and for a source that the target only includes or ships.
	Compiled bool
}

// Label returns the target's label in the main repository.
func (t *Target) Label() label.Label { return label.New("", t.Package, t.Name) }

// Language returns the target's language: the first for a GPU, if it has several.
func (t *Target) Language() scan.Language { return classify.MainLanguage(t.Languages) }

// IsNew reports whether no rule stands for t yet.
func (t *Target) IsNew() bool { return t.Rule == nil }

// Editable reports whether the plan may write t's rule.
func (t *Target) Editable() bool { return t.Folder != nil && (t.IsNew() || t.Rule.Editable) }

// CanEdit reports whether the plan may add to an attribute of t's rule.
func (t *Target) CanEdit(attr string) bool {
	return t.Editable() && (t.IsNew() || t.Rule.CanEdit(attr))
}

// Rules returns the rules that t continues.
func (t *Target) Rules() []*existing.Rule {
	if t.IsNew() {
		return nil
	}
	return append([]*existing.Rule{t.Rule}, t.Merged...)
}

// Member returns t's member for a file.
func (t *Target) Member(f *tree.File) (_ Member, found bool) {
	if i := slices.IndexFunc(t.Members, func(m Member) bool { return m.File == f }); i >= 0 {
		return t.Members[i], true
	}
	return Member{}, false
}

// Compiles reports whether t has a file to compile.
func (t *Target) Compiles() bool {
	return slices.ContainsFunc(t.Members, func(m Member) bool { return m.Compiled })
}

// IsPlain reports whether Bazel's C++ rules can hold t's files.
func (t *Target) IsPlain() bool {
	if t.Language() != scan.CC || t.Form > existing.Test || t.PythonModule || t.Rule != nil && !t.Rule.Plain {
		return false
	}
	return !slices.ContainsFunc(t.Members, func(m Member) bool {
		// A cc_binary has no textual_hdrs.
		return m.Compiled && !m.Plain || t.Form.IsProgram() && !m.Compiled && (m.Kind == tree.Source || !m.Plain)
	})
}

// accepts reports whether t's rule could compile its sources in a language.
func (t *Target) accepts(lang scan.Language, classes *classify.Classes) bool {
	if lang == t.Language() || t.Language() != scan.CC {
		return lang == t.Language()
	}
	// Its options were chosen for a C++ compiler, or already make one take GPU code.
	if r := t.Rule; r != nil && (r.Computed || r.Generic || r.Customized || r.FixedKind || r.Opaque || r.UnknownOptions) {
		return false
	}
	return !slices.ContainsFunc(t.Members, func(m Member) bool {
		unfit := m.Kind == tree.Assembly || m.Treatment == "cc" || m.IsC() && lang.HasQualifiers() || lang == scan.OpenCL
		return m.Compiled && unfit && classes.Of(m.File).Language() != lang
	})
}

// canTake reports whether the rule of t can list the files of another target.
func (t *Target) canTake(from *Target) bool {
	return t.Editable() && !slices.ContainsFunc(from.Members, func(m Member) bool {
		attr := t.AttrOf(m)
		if t.Rule != nil && t.Rule.Renaming != (tree.Renaming{}) && attr == "hdrs" {
			if _, renamed := t.Rule.Renaming.Apply(t.Package, m.Path); !renamed {
				return true
			}
		}
		return !t.CanEdit(attr)
	})
}

// AttrOf returns the attribute in which t lists a member.
func (t *Target) AttrOf(m Member) string {
	switch {
	case m.Compiled || t.Form > existing.Test:
		return "srcs"
	case t.Form == existing.Library && m.Kind == tree.Header:
		return "hdrs"
	case t.Form != existing.Library && (m.Kind == tree.Header || m.Kind == tree.Fragment && t.IsPlain()):
		return "srcs"
	}
	return "textual_hdrs"
}

// CanMerge reports whether one rule could do the work of some targets. Two that have rules must have
// the same options, and nothing in them that Gazelle cannot move.
func CanMerge(classes *classify.Classes, targets ...*Target) bool {
	lang, keeper := scan.CC, targets[0]
	var rules []*existing.Rule
	for _, t := range targets {
		if lang = max(lang, t.Language()); keeper.IsNew() && !t.IsNew() {
			keeper = t
		}
		rules = append(rules, t.Rules()...)
	}
	if len(rules) > 1 && slices.ContainsFunc(rules, func(r *existing.Rule) bool { return r.Text != rules[0].Text || !isMovable(r) }) {
		return false
	}
	return !slices.ContainsFunc(targets, func(t *Target) bool {
		return !t.Editable() || !t.accepts(lang, classes) || t != keeper && !keeper.canTake(t)
	})
}

func isMovable(r *existing.Rule) bool {
	return !r.Computed && !r.Opaque && !r.UnknownDeps && !r.FixedRDC && !r.FixedKind && r.Closed == nil &&
		!slices.ContainsFunc(r.Entries, func(e existing.Entry) bool { return e.Fixed }) &&
		!slices.ContainsFunc(r.Deps, func(dep existing.Dep) bool { return dep.Fixed })
}

// Key finds a target again when the files have been grouped anew.
type Key struct {
	rule *existing.Rule
	file *tree.File
}

// Key returns the key of t.
func (t *Target) Key() Key {
	if t.IsNew() {
		return Key{file: t.Members[0].File}
	}
	return Key{rule: t.Rule}
}
