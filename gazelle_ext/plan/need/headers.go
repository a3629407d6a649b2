package need

import (
	"cmp"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// findHeaders adds a need for each include of t's files, bar those of vendor libraries.
func (f *finder) findHeaders(t *group.Target) {
	for _, m := range t.Members {
		if m.Kind == tree.Other && f.classes.Of(m.File).Includers == nil {
			continue
		}
		for _, inc := range f.reader.Includes(m.File) {
			n := Need{Include: inc, Public: !m.Compiled || f.Usage.Included(m.File), Strength: f.strengthOf(inc, t)}
			f.limitToBackends(&n, t)
			if platforms := t.Folder.Settings.Plain.Platforms; platforms != nil && t.IsPlain() && t.Backends == 0 {
				if conditions, all := f.reader.Conditions(inc, platforms); !all && conditions != nil {
					n.Platforms, n.Strength = conditions, Required
				}
			}
			if f.describe(&n, t) {
				f.add(t, n)
			} else if inc.Header() != "" || inc.IsUnresolved() {
				f.needs[t].Unresolved = append(f.needs[t].Unresolved, inc)
			}
			if inc.Rival != nil && n.Strength == Required && t.Editable() && !f.hasEither(inc, t) {
				f.warn(t, report.Ambiguous, inc.Path, "%s: %s could be %s or %s. The first is used; a resolve directive can choose otherwise.",
					inc.Place(), inc, inc.File.Path, inc.Rival.Path)
			}
		}
	}
}

// hasEither reports whether t's rule works whichever of two files an include finds, as when its back end decides.
func (f *finder) hasEither(inc *sources.Include, t *group.Target) bool {
	listed := func(file *tree.File) bool { return f.reader.Existing.Listings(file.Path) != nil }
	return !t.IsNew() && listed(inc.From) && listed(inc.File) && listed(inc.Rival) && (t.Rule.Customized || t.Rule.Computed || !t.Compiles())
}

func (f *finder) strengthOf(inc *sources.Include, t *group.Target) Strength {
	switch {
	case slices.ContainsFunc(inc.Hidden, func(lib *libs.Library) bool { return isImplicit(lib, t) }):
		return Possible // the compiler has its own, so the tree's is a stand-in for other builds
	case f.picksBackend(inc):
		return Possible
	case f.Usage.Taken(inc) || inc.From.Kind == tree.Assembly:
		return Required
	// Far from GPU code a rule also serves other systems than Linux, as one from gazelle_cc does.
	case f.Usage.Possible(inc) || t.IsPlain() && !f.groups.BesideGPUCode(t):
		return Conditional
	}
	return Possible
}

// describe fills in what provides n's include, and reports whether anything does.
func (f *finder) describe(n *Need, t *group.Target) bool {
	inc := n.Include
	switch {
	case inc.Override != label.NoLabel:
		n.Kind = Named
	case inc.Header() != "":
		n.Providers = Providers(f.reader, f.groups, inc, t)
		return n.Providers != nil
	case inc.Proto != "":
		n.Kind = Proto
	case inc.Indexed != label.NoLabel:
		n.Kind = Named
	default:
		for _, program := range inc.Programs() {
			if to := f.groups.Find(program); to != nil && to.Form == existing.Image {
				n.Providers = append(n.Providers, to)
			}
		}
		return n.Providers != nil
	}
	return true
}

// Providers returns the libraries that can give t the file of an include, the best first, or t alone if it has the file.
func Providers(r *sources.Reader, groups *group.Groups, inc *sources.Include, t *group.Target) (found []*group.Target) {
	var owners []*group.Target
	if inc.File != nil {
		owners = groups.Owners(inc.File)
	} else if inc.Unscanned != "" {
		for _, listing := range r.Existing.Listings(inc.Unscanned) {
			owners = append(owners, groups.Find(listing.Rule.Label))
		}
	}
	if slices.Contains(owners, t) {
		return []*group.Target{t}
	}
	for _, o := range owners {
		if o != nil && o.Form == existing.Library {
			found = append(found, o)
		}
	}
	for _, better := range []func(*group.Target) bool{
		func(o *group.Target) bool { return o.Language() == scan.CC },
		func(o *group.Target) bool { return o.Language() == t.Language() },
		func(o *group.Target) bool { return o.IsNew() || !o.Rule.TestOnly },
		func(o *group.Target) bool {
			return o.IsNew() || o.Package == t.Package || r.Existing.Sees(t.Package, o.Rule.Visibility)
		},
		func(o *group.Target) bool { return Exports(r, o, inc.Header()) },
	} {
		if len(found) > 1 {
			worse := slices.DeleteFunc(slices.Clone(found), better)
			found = append(slices.DeleteFunc(found, func(o *group.Target) bool { return !better(o) }), worse...)
		}
	}
	return found
}

// Exports reports whether a library offers one of its files to others, and does not keep it in srcs.
func Exports(r *sources.Reader, t *group.Target, file string) bool {
	listings := slices.DeleteFunc(slices.Clone(r.Existing.Listings(file)), func(l existing.Listing) bool { return l.Rule != t.Rule })
	return len(listings) == 0 || slices.ContainsFunc(listings, existing.Listing.IsText)
}

// findLibraries adds the vendor libraries. A header's own target has those that the header always
// needs. Whether it needs the others depends on the source that includes it, whose target has them.
func (f *finder) findLibraries(t *group.Target) {
	for _, m := range t.Members {
		if m.Kind == tree.Other && f.classes.Of(m.File).Includers == nil {
			continue
		}
		for _, inc := range f.reader.Includes(m.File) {
			if inc.Libraries == nil || inc.Override != label.NoLabel {
				continue
			}
			n := vendorNeed(t, inc, libs.Choose(inc.Libraries, sources.Toolkits[t.Language()], nil))
			if n.Public = !m.Compiled; n.Library == "" || !f.Usage.Possible(inc) || !f.belongsTo(inc, t) {
				n.Strength = Possible
			}
			f.add(t, n)
		}
	}
	f.findLibrariesOfSources(t)
}

// findLibrariesOfSources adds the vendor libraries that t's sources need, each for the back ends that do. A
// rule that chooses its language by conditions of its own gets only what all its languages need.
func (f *finder) findLibrariesOfSources(t *group.Target) {
	needs := f.needs[t]
	languages := map[string][scan.Languages]bool{}
	var found []Need
	for _, s := range needs.Scans {
		for _, b := range needs.eachBackend(s) {
			toolkit := toolkitOf(s, b)
			for _, inc := range s.Taken {
				if inc.Libraries == nil || inc.Override != label.NoLabel {
					continue
				}
				lib := libs.Choose(inc.Libraries, toolkit, s.Calls)
				n := vendorNeed(t, inc, lib)
				if n.Library == "" || lib.Calls == nil && f.isInherited(inc, t, s.Language) {
					continue
				}
				i := slices.IndexFunc(found, func(old Need) bool { return old.Library == n.Library })
				if i < 0 {
					i, found = len(found), append(found, n)
				}
				needed := languages[n.Library]
				needed[s.Language] = true
				languages[n.Library], found[i].backends = needed, found[i].backends|b
			}
		}
	}
	for _, n := range found {
		if t.Backends != 0 {
			n.Alternatives = slices.DeleteFunc(n.Alternatives, func(name string) bool {
				return name != n.Library && slices.ContainsFunc(found, func(other Need) bool { return other.Library == name })
			})
		} else if slices.ContainsFunc(t.Languages, func(lang scan.Language) bool { return !languages[n.Library][lang] }) {
			n.Strength = Possible
		}
		f.add(t, n)
	}
}

// toolkitOf returns the toolkit in which a source looks for a header that both have. b holds its back end, if any.
func toolkitOf(s *sources.Scan, b backend.Set) string {
	if s.Language != scan.CC {
		return sources.Toolkits[s.Language]
	}
	return cmp.Or(sources.Toolkits[s.Vendor()], sources.Toolkits[classify.MainLanguage(b.Languages())], sources.Toolkits[s.File.Folder.UsualVendor()])
}

// isInherited reports whether t gets the vendor library of an include from the target of the file that has the line.
func (f *finder) isInherited(inc *sources.Include, t *group.Target, lang scan.Language) bool {
	owners := f.groups.Owners(inc.From)
	return !slices.Contains(owners, t) && slices.ContainsFunc(owners, func(o *group.Target) bool {
		return o.Form == existing.Library && (o.IsNew() || o.Rule.Editable) && f.belongsTo(inc, o) && (o.Language() == scan.CC || slices.Contains(o.Languages, lang))
	})
}

// belongsTo reports whether the vendor library of an include in one of t's headers is the same for every source.
func (f *finder) belongsTo(inc *sources.Include, t *group.Target) bool {
	neutral := inc.Libraries[0].NeutralName != ""
	return inc.From.Kind != tree.Source && !inc.Conditional && !f.switched[inc.From] &&
		(neutral && t.Language() != scan.CC || !neutral && len(t.Languages) == 1)
}

func isImplicit(lib *libs.Library, t *group.Target) bool {
	return slices.ContainsFunc(t.Languages, func(lang scan.Language) bool { return slices.Contains(lib.ImplicitIn, lang.String()) })
}

// vendorNeed returns the need for lib, which may be nil. It names no library when t's language implies it.
func vendorNeed(t *group.Target, inc *sources.Include, lib *libs.Library) Need {
	n := Need{Kind: Vendor, Include: inc}
	for _, other := range inc.Libraries {
		if lib == nil || other == lib || other.Toolkit != lib.Toolkit {
			n.Alternatives = append(n.Alternatives, other.Name, other.NeutralName)
		}
	}
	if lib == nil || isImplicit(lib, t) {
		return n
	}
	if n.Library = lib.Name; lib.NeutralName != "" && t.Language() != scan.CC {
		n.Library = lib.NeutralName
	}
	return n
}
