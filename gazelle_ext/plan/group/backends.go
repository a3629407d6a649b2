package group

import (
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// chooseBackends gives each target the back ends that all its sources have.
func (p *grouper) chooseBackends() {
	for _, t := range p.targets {
		if t.Form > existing.Test || !t.IsNew() && !t.Rule.FollowsBackends() {
			continue
		}
		common, portable, directed := ^backend.Set(0), false, false
		for _, m := range t.Members {
			switch class := p.classes.Of(m.File); {
			case !m.Compiled:
			case class.Backends != 0:
				common, portable, directed = common&class.Backends, portable || class.Portable, true
			case class.Language() != scan.CC || m.Treatment != "" && t.Language() != scan.CC:
				common = 0 // its language is settled
			}
		}
		if !directed || common == 0 || !portable && t.Language() != scan.CC {
			continue
		}
		if r := t.Rule; r != nil && isWrittenForOthers(r, common) {
			w := report.New(report.Language, t.Package, "%s chooses among other back ends than the %v that its sources now have. Delete the rule to have it written anew.", t.Label(), common.List())
			w.Cure, t.Outdated = "back ends", true
			p.Warnings = append(p.Warnings, w)
		}
		if t.Backends, t.Portable = common, portable; portable {
			t.Languages = common.Languages()
		}
	}
}

// isWrittenForOthers reports whether a rule has branches that would mean something else among some back ends.
// They may hold what someone has added, so they are not written anew.
func isWrittenForOthers(r *existing.Rule, backends backend.Set) bool {
	return r.DepKeys != 0 && r.DepKeys != backends.Keyed() ||
		r.LanguageKeys != 0 && backend.Of(r.Languages...) != backends && (r.DepKeys != 0 || r.BackendDefines != nil)
}

// differInBackends reports whether one rule for some sources would keep any from a back end that it has.
func (p *grouper) differInBackends(files []*tree.File) bool {
	files = slices.DeleteFunc(slices.Clone(files), func(f *tree.File) bool { return !p.classes.Of(f).Portable })
	return slices.ContainsFunc(files, func(f *tree.File) bool { return p.classes.Of(f).Backends != p.classes.Of(files[0]).Backends })
}
