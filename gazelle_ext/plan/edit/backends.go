package edit

import (
	"slices"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

// writeBackends writes the language and the macros of a target that directives give back ends.
func (w writer) writeBackends(kind existing.Kind) {
	t, repo := w.Target, w.Reader.Existing.RulesRepo
	if t.Backends == 0 || t.Outdated {
		return
	}
	if t.Portable && kind.Generic && (t.IsNew() || !t.Rule.Generic || backend.Of(t.Rule.Languages...) != t.Backends) {
		w.Set["language"] = t.Language().String()
		if t.Backends.IsChoice() {
			choice := attr.Choice{}
			for _, b := range t.Backends.List() {
				choice[b.Condition(t.Backends.List(), repo)] = b.Language().String()
			}
			w.Set["language"] = choice
		}
	}
	settings := t.Folder.Settings
	among := t.Backends | settings.Backends
	for _, b := range t.Backends.List() {
		for _, define := range settings.BackendDefines[b] {
			if text := tree.SpellDefine(define); t.IsNew() || !slices.Contains(t.Rule.BackendDefines, text) && !slices.Contains(t.Rule.PublicDefines, text) {
				w.addFor("defines", b.Only(), among, text)
			}
		}
	}
	// Under another back end, its dependencies would give it that one's macros.
	if slices.Concat(settings.BackendDefines[:]...) != nil && among != t.Backends && (t.IsNew() || !t.Rule.Has("target_compatible_with")) {
		w.addFor("target_compatible_with", among&^t.Backends, among, "@"+repo+"//rules:another_backend")
	}
}

// addFor adds a string to an attribute under some back ends, in a select() among those and others.
func (w writer) addFor(key string, some, among backend.Set, text string) {
	repo := w.Reader.Existing.RulesRepo
	switch {
	case !w.Target.CanEdit(key):
		return
	case some == among:
		w.Add[key] = append(w.Add[key], text)
		return
	case w.AddWhen == nil:
		w.AddWhen = map[string]map[string][]string{}
	}
	if w.AddWhen[key] == nil {
		w.AddWhen[key] = attr.EmptyBranches(among.Conditions(among, repo))
	}
	for _, condition := range some.Conditions(among, repo) {
		w.AddWhen[key][condition] = append(w.AddWhen[key][condition], text)
	}
}
