package edit

import (
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
)

// warnOfLostOptions tells when a source starts a library, though one rule with macros or features of its
// own compiles all the others of its folder and language. It may build without them, and be wrong.
func (in Input) warnOfLostOptions(t *group.Target) []report.Warning {
	first := slices.IndexFunc(t.Members, func(m group.Member) bool { return m.Compiled })
	if !t.IsNew() || t.Form != existing.Library || first < 0 || !t.Folder.HasBuildFile {
		return nil
	}
	source := t.Members[first]
	var theirs *existing.Rule
	for _, f := range source.Folder.Files {
		for _, listing := range in.Reader.Existing.Listings(f.Path) {
			if f.Kind != tree.Source || f.Hint != source.Hint {
				continue
			}
			if theirs != nil && theirs != listing.Rule {
				return nil
			}
			theirs = listing.Rule
		}
	}
	if theirs == nil || !theirs.Has("local_defines") && !theirs.Has("features") && (!theirs.Has("defines") || t.Folder.Settings.Defines != nil) {
		return nil
	}
	w := report.New(report.Language, t.Package, "%s gets a rule of its own, without the options of %s. If it needs those, move it to that rule's srcs.", source.Path, theirs.Label)
	w.Cure = theirs.Label.String()
	return []report.Warning{w}
}
