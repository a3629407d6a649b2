// Package need is the stage of the plan that tells what the code of each target uses from outside it:
// headers, symbols, vendor libraries and device code. It does not look at how targets depend on one another.
package need

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Kind is the sort of thing that is needed.
type Kind uint8

// The kinds.
const (
	// Header is a file of the workspace, which any of Providers has.
	Header Kind = iota
	// Symbol is a function or a variable, which any of Providers defines.
	Symbol
	// Vendor is a library of the catalogue.
	Vendor
	// Named is the target Label, which a directive or an index names for a header.
	Named
	// Proto is the library that is generated from a .proto file.
	Proto
)

// Strength tells how sure a need is.
type Strength uint8

// The strengths.
const (
	// Required is for what the target cannot be built without.
	Required Strength = iota
	// Conditional is for what it needs when a macro is set otherwise.
	Conditional
	// Possible is for what may be the reason for a dependency, but is no reason to add one.
	Possible
)

// Need is one thing that a target uses.
type Need struct {
	Kind     Kind
	Strength Strength
	// Public is set when those that include the target's headers have the need too.
	Public bool
	// Contested is set when more than one target defines the symbol.
	Contested bool
	// Picked is set for the include of a header, perhaps another target's, that only some of its users follow.
	Picked bool
	// Providers lists the targets that could meet it, the best first. It may be the target itself.
	Providers []*group.Target
	// Library is the name under which to list a vendor library. Any of Alternatives serves as well.
	Library      string
	Alternatives []string
	// Include is the line that shows the need. It is nil for a symbol.
	Include *sources.Include
	// Platforms lists the conditions of the cc_platform directives or of the back ends that have it, if only some do.
	Platforms []string

	// backends holds those of the target that are known to have it. It is empty when that does not matter.
	backends backend.Set
}

// Label returns the target of a need of the kind Named.
func (n Need) Label() label.Label { return cmp.Or(n.Include.Override, n.Include.Indexed) }

// Needs holds what was found of one target.
type Needs struct {
	List []Need
	// Scans holds each source in each language of the target.
	Scans []*sources.Scan
	// Partial is set when the target has code that was not scanned.
	Partial bool
	// Undefined is set when it uses a symbol that no scanned source is known to define.
	Undefined bool
	// Unresolved lists the includes that some configuration follows, and that no target provides.
	Unresolved  []*sources.Include
	DeviceCalls []DeviceCall

	// backends holds those that compile each of Scans, if the target chooses among some.
	backends map[*sources.Scan]backend.Set
}

// HasMain reports whether a source defines main.
func (n *Needs) HasMain() bool {
	return slices.ContainsFunc(n.Scans, func(s *sources.Scan) bool { return s.Main })
}

// LacksHeader reports whether a source, as it is compiled, includes a header that nothing is known to provide.
func (n *Needs) LacksHeader() bool {
	return slices.ContainsFunc(n.Unresolved, func(inc *sources.Include) bool {
		return inc.IsUnresolved() && slices.ContainsFunc(n.Scans, func(s *sources.Scan) bool { return slices.Contains(s.Taken, inc) })
	})
}

// All holds the needs of the targets of a scope.
type All struct {
	// Targets lists those of the scope, and then those of other packages that hold a consulted file.
	Targets []*group.Target
	// Usage is that of each source as its targets compile it.
	Usage    *sources.Usage
	Warnings []report.Warning

	needs map[*group.Target]*Needs
}

// Of returns the needs of a target. For one outside the scope they are those of its consulted files, if any.
func (a *All) Of(t *group.Target) *Needs {
	if n := a.needs[t]; n != nil {
		return n
	}
	return &Needs{Partial: t.Rule != nil && t.Rule.Opaque}
}

// finder holds what the search for one target's needs asks about the others.
type finder struct {
	*All
	reader  *sources.Reader
	classes *classify.Classes
	groups  *group.Groups
	// switched holds the headers that another header includes under a condition.
	switched    map[*tree.File]bool
	definitions map[definitionKey][]definition
	// picks remembers [finder.picksBackend], and burdens [finder.burdenOf].
	picks   map[*sources.Include]bool
	burdens map[*group.Target]burden
}

// Find returns the needs of the targets of a scope.
func Find(r *sources.Reader, scope tree.Scope, classes *classify.Classes, groups *group.Groups) *All {
	all := &All{Targets: slices.Clone(groups.Targets), needs: map[*group.Target]*Needs{}}
	f := &finder{all, r, classes, groups, map[*tree.File]bool{}, map[definitionKey][]definition{}, map[*sources.Include]bool{}, map[*group.Target]burden{}}
	for _, t := range groups.Targets {
		all.needs[t] = &Needs{}
	}
	for _, file := range scope.Consulted {
		for _, t := range groups.Owners(file) {
			if all.needs[t] == nil {
				all.Targets, all.needs[t] = append(all.Targets, t), &Needs{}
			}
		}
	}
	var scans []*sources.Scan
	for _, t := range all.Targets {
		f.scan(t)
		f.indexDefinitions(t)
		scans = append(scans, all.needs[t].Scans...)
	}
	all.Usage = classify.Follow(r, scans, classes.Code)
	for _, file := range classes.Code {
		if file.Kind != tree.Header && !all.Usage.Included(file) {
			continue
		}
		for _, inc := range r.Includes(file) {
			if inc.Conditional && inc.File != nil {
				f.switched[inc.File] = true
			}
		}
	}
	warned := map[*tree.File]bool{}
	for _, t := range all.Targets {
		if t.Form == existing.Files {
			continue
		}
		if t.Folder != nil {
			f.findHeaders(t)
			f.findPicked(t)
			f.findLibraries(t)
			f.warnOfDivergence(t, warned)
		}
		f.findSymbols(t)
		f.spellBackends(t)
		all.needs[t].List = slices.Clone(all.needs[t].List) // with no room to spare
	}
	return all
}

// scan reads t's sources as t compiles them.
func (f *finder) scan(t *group.Target) {
	n := f.needs[t]
	n.Partial = slices.ContainsFunc(t.Rules(), func(r *existing.Rule) bool { return r.Opaque })
	for _, m := range t.Members {
		if m.Compiled && f.classes.Of(m.File).Scan != nil {
			for _, s := range f.scansOf(m.File, t) {
				n.Scans, n.Partial = append(n.Scans, s), n.Partial || s.Partial
			}
		}
		prebuilt := m.Kind == tree.Other && f.classes.Of(m.File).Includers == nil && t.Form != existing.Files
		n.Partial = n.Partial || prebuilt || m.Kind == tree.Assembly && m.Compiled || f.reader.Err(m.File) != nil
	}
}

func (f *finder) add(t *group.Target, n Need) { f.needs[t].List = append(f.needs[t].List, n) }

func (f *finder) warn(t *group.Target, cause report.Cause, cure, format string, args ...any) {
	w := report.New(cause, t.Package, format, args...)
	w.Cure = cure
	f.Warnings = append(f.Warnings, w)
}

// warnOfDivergence warns when plain C++ gets another body for an inline function than GPU code does.
func (f *finder) warnOfDivergence(t *group.Target, warned map[*tree.File]bool) {
	if !t.Editable() || len(t.Languages) > 1 || t.Language() != scan.CC || t.Rule != nil && t.Rule.Constrained {
		return
	}
	for _, s := range f.needs[t].Scans {
		for _, lang := range []scan.Language{scan.CUDA, scan.HIP} {
			if !s.Asks[lang] || s.File.Treatment != "" || s.File.IsC() {
				continue
			}
			name, header := f.reader.Diverges(s, f.reader.Scan(s.File, lang, t.Rule))
			if header != nil && !warned[header] && slices.Contains(f.Usage.Languages(header), lang) {
				warned[header] = true
				f.warn(t, report.Language, "", "%s is plain C++, where %s in %s has another body than under %s, and a program keeps only one. "+
					"If they must agree, add this to the BUILD file at the root:\n\t# gazelle:offload_language %s %s",
					s.File.Path, name, header.Path, strings.ToUpper(lang.String()), s.File.Path, lang)
			}
		}
	}
}
