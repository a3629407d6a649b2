// Package existing is the first stage of the plan. From BUILD and .bzl files, evaluated, it tells which
// targets exist: their files, dependencies and visibility, and which of that may be edited.
package existing

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Form is what a target builds.
type Form uint8

// The forms.
const (
	Library Form = iota
	Binary
	Test
	// Image is device code in a file of its own, which a program loads at run time.
	Image
	// Files is a target that compiles nothing, such as a filegroup or a genrule.
	Files
)

// IsProgram reports whether the form is linked and run.
func (f Form) IsProgram() bool { return f == Binary || f == Test }

// Rule is a target that a BUILD file declares, itself or through a macro.
type Rule struct {
	Label label.Label
	// Kind is the name of its rule, with map_kind and alias_kind undone.
	Kind string
	Form Form
	// Understood is set when the kind is known to do nothing but what these fields say.
	Understood bool
	// Editable is set for a plain call of a kind that Gazelle writes, which nothing tells it to leave alone.
	Editable bool
	// OnlyLinks is set for a program that would be Editable if it listed a file. Only its kind may change.
	OnlyLinks bool
	// FixedKind is set when the call is of a macro that alias_kind says to treat as Kind.
	FixedKind bool
	// Plain is set for Bazel's C++ kinds, and Generic for a kind that takes its language from an attribute.
	Plain, Generic bool
	// Languages lists each value that its language can take. It is empty when the rule does not say.
	Languages []scan.Language

	Entries []Entry
	// Computed is set when its files are not plain lists, and Opaque when it has code that no scan can read.
	Computed, Opaque bool

	Deps []Dep
	// LanguageKeys and DepKeys hold the back ends that have their own branches in its language and its dependencies.
	LanguageKeys, DepKeys backend.Set
	// UnknownDeps is set when Deps may lack some, or linkopts name a library.
	UnknownDeps bool
	// References lists what its attributes name, other than in Deps.
	References []label.Label
	// Closed lists the attributes that nothing may be added to or taken from.
	Closed []string
	// Attrs lists the names of the attributes that it sets.
	Attrs []string

	Options
	// RDC is set when it holds relocatable device code, and FixedRDC when Gazelle cannot change that.
	RDC, FixedRDC bool
	// LinksDeviceCode is set when it does a device link for those that depend on it.
	LinksDeviceCode bool
	TestOnly        bool
	Visibility      []label.Label
}

// Options holds what is known of the attributes that are not files or dependencies.
type Options struct {
	// Defines lists the macros that its sources are compiled with, and PublicDefines the values of defines.
	Defines       []scan.Define
	PublicDefines []string
	// BackendDefines lists the values in a select() of defines that directives give to some back end. The others leave them out.
	BackendDefines []string
	// Includes and SearchPaths list the folders of includes and of -I options, relative to the root.
	Includes, SearchPaths []string
	Renaming              tree.Renaming
	// UnknownOptions is set when its options may change what an include finds, in a way not told above.
	UnknownOptions bool
	// UnknownDefines is set when the macros that it gives to its dependents vary, or could not be evaluated.
	UnknownDefines bool
	AlwaysLink     bool
	// Constrained is set when only some configurations can build it.
	Constrained bool
	// SideEffects is set when depending on it does more than give headers and symbols.
	SideEffects bool
	// Customized is set when it has options that Gazelle does not write.
	Customized bool
	// Text spells the attributes that two rules must share to be merged.
	Text string
}

// Entry is a file that a rule lists.
type Entry struct {
	// Path is relative to the root, and Text is as the rule spells it.
	Path, Text string
	// Attr is srcs, hdrs, textual_hdrs or data.
	Attr string
	// Fixed is set when the entry cannot be removed, and Gone when no file or target has its name.
	Fixed, Gone bool
	// Conditional is set when only some configurations have it.
	Conditional bool
}

// Dep is a dependency that a rule lists.
type Dep struct {
	Label label.Label
	// Text is as the rule spells it in the attribute Attr.
	Text, Attr string
	// Fixed is set when it cannot be removed, and Conditional when only some configurations have it.
	Fixed, Conditional bool
}

// CanEdit reports whether strings may be added to an attribute.
func (r *Rule) CanEdit(attr string) bool { return r.Editable && !slices.Contains(r.Closed, attr) }

// FollowsBackends reports whether directives may decide the back ends of r. One with options for a compiler,
// or with conditions of its own in its language, is as someone meant it to be.
func (r *Rule) FollowsBackends() bool {
	switch {
	case !r.Editable || r.Form > Test || slices.Contains(r.Closed, "language"):
		return false
	case len(r.Languages) > 1:
		return r.LanguageKeys != 0
	}
	return r.BackendDefines != nil || !r.FixedKind && !r.Computed && !r.Opaque && !r.UnknownOptions &&
		!slices.ContainsFunc(r.Attrs, func(key string) bool { return isCompilerOptions(key) && key != "host_copts" })
}

// Has reports whether r sets an attribute.
func (r *Rule) Has(attr string) bool { return slices.Contains(r.Attrs, attr) }

// Listing is one rule's entry for a file.
type Listing struct {
	Rule *Rule
	*Entry
}

// IsText reports whether the rule has the file as a header, and so would not compile it.
func (l Listing) IsText() bool { return l.Attr != "srcs" }
