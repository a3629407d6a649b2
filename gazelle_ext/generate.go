package offload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/report"
)

// GenerateRules applies a package's part of the plan, bar the labels. It edits the rules that exist in
// place, and returns only the new ones.
func (l *offloadLang) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	d := l.folders[args.Rel]
	if d == nil {
		return language.GenerateResult{}
	}
	l.refuseSecondCC(args.Config)
	l.makePlan()
	l.visited, d.output = append(l.visited, d), args.File
	result := l.wrapProtos(d, args)
	if draft := l.drafts[d.Path]; draft != nil {
		result.Gen = append(result.Gen, d.adoptDraft(draft)...)
	}
	if edits := l.plan.Packages[d.Path]; edits != nil {
		result.Gen = append(result.Gen, l.apply(d, edits, slices.Concat(args.OtherGen, result.Gen))...)
	}
	result.Imports = make([]any, len(result.Gen))
	return result
}

// apply returns the new rules. Their names avoid those of the rules that other languages have generated.
func (l *offloadLang) apply(d *folder, edits *edit.Package, others []*rule.Rule) (generated []*rule.Rule) {
	byName := map[string]*rule.Rule{}
	if d.output != nil {
		for _, r := range d.output.Rules {
			byName[r.AttrString("name")] = r
		}
		defer d.output.Sync()
	}
	for _, name := range edits.Delete {
		byName[name].Delete()
	}
	d.written = make(map[*edit.Rule]*rule.Rule, len(edits.Rules))
	d.changed = d.changed || edits.Delete != nil
	for _, e := range edits.Rules {
		d.changed = d.changed || e.Kind != "" || len(e.Absorb)+len(e.Set)+len(e.Add)+len(e.AddWhen)+len(e.Drop)+len(e.Depend) > 0
		r := byName[e.Target.Name]
		if e.Target.IsNew() {
			r = rule.NewRule(e.Kind, l.chooseName(e, edits, byName, others))
			generated, others = append(generated, r), append(others, r)
		} else if e.Kind != "" {
			r.SetKind(e.Kind) // Gazelle applies map_kind later
		}
		for _, name := range e.Absorb {
			for _, comment := range byName[name].Comments() {
				r.AddComment(comment)
			}
			byName[name].Delete()
		}
		for key, value := range e.Set {
			if value == nil {
				r.DelAttr(key)
			} else {
				r.SetAttr(key, value)
			}
		}
		for _, key := range slices.Concat(slices.Collect(maps.Keys(e.Add)), slices.Collect(maps.Keys(e.Drop))) {
			attr.Edit(r, key, e.Add[key], e.Drop[key])
			delete(e.Add, key)
			delete(e.Drop, key)
		}
		for key, byCondition := range e.AddWhen {
			attr.AddWhen(r, key, byCondition)
		}
		d.written[e] = r
	}
	return generated
}

func (l *offloadLang) chooseName(e *edit.Rule, edits *edit.Package, byName map[string]*rule.Rule, others []*rule.Rule) string {
	t := e.Target
	generated := func(name string) bool {
		return slices.ContainsFunc(others, func(r *rule.Rule) bool { return r.Name() == name })
	}
	if !generated(t.Name) {
		return t.Name
	}
	name := t.FreeName(t.Name, func(name string) bool {
		return generated(name) || byName[name] != nil || slices.ContainsFunc(edits.Rules, func(r *edit.Rule) bool { return r.Target.Name == name })
	})
	l.renamed[t.Label()] = label.New("", t.Package, name)
	return name
}

func (l *offloadLang) finalLabel(planned label.Label) label.Label {
	return cmp.Or(l.renamed[planned], planned)
}

// DoneGeneratingRules writes the labels, now that every target has its name.
func (l *offloadLang) DoneGeneratingRules() {
	var warnings []report.Warning
	for _, d := range l.visited {
		if d.written == nil {
			continue
		}
		for _, e := range l.plan.Packages[d.Path].Rules {
			for key, deps := range e.Depend {
				var always []string
				byCondition := map[string][]string{}
				for _, dep := range deps {
					to := l.finalLabel(dep.Label)
					if dep.Proto != "" {
						to = l.protos[dep.Proto]
					}
					if to == label.NoLabel {
						w := report.New(report.Unresolved, d.Path, "%s needs a cc_proto_library for %s. Write one, or run Gazelle on its folder with the proto language.",
							e.Target.Label(), dep.Proto)
						w.Cure, w.Fatal = dep.Proto, d.Settings.Unresolved == "error"
						if d.Settings.Unresolved != "ignore" {
							warnings = append(warnings, w)
						}
						continue
					}
					text := to.Rel("", d.Path).String()
					if dep.Platforms == nil {
						always = append(always, text)
					}
					if len(byCondition) == 0 {
						byCondition = attr.EmptyBranches(dep.Among)
					}
					for _, condition := range dep.Platforms {
						byCondition[condition] = append(byCondition[condition], text)
					}
				}
				attr.Edit(d.written[e], key, slices.Compact(slices.Sorted(slices.Values(always))), nil)
				attr.AddWhen(d.written[e], key, byCondition)
			}
		}
	}
	l.report(warnings)
	l.stopIfFailed()
}
