package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

func (x *Explainer) target(out *page, t *group.Target) {
	if t.Folder == nil {
		out.line(0, "%s is %s in a folder that is excluded, so Gazelle decides nothing of it.", t.Label(), withArticle(t.Rule.Kind))
		return
	}
	out.line(0, "%s %s.", t.Label(), x.summary(t))
	reasons := x.result.Reasons(t)
	x.language(out, t)
	x.rdc(out, t, reasons)
	x.deviceLink(out, t, reasons.ToDeviceCode)
	if reasons.Deps == nil && t.Form != existing.Files {
		out.line(1, "It has no dependencies.")
	}
	slices.SortStableFunc(reasons.Deps, func(a, b connect.DepReason) int { return strings.Compare(a.Label.String(), b.Label.String()) })
	for _, dep := range reasons.Deps {
		x.dependency(out, t, dep)
	}
	x.data(out, t)
}

// summary gives a target's kind and files.
func (x *Explainer) summary(t *group.Target) string {
	var text string
	switch kind := x.kinds[t]; {
	case t.IsNew():
		text = "is a new " + kind
	case kind != "":
		text = fmt.Sprintf("becomes %s, from %s,", withArticle(kind), withArticle(t.Rule.Kind))
	default:
		text = "is " + withArticle(t.Rule.Kind)
	}
	var files []string
	for _, m := range t.Members {
		files = append(files, m.Path)
	}
	return text + " of " + cmp.Or(report.List(files), "no files")
}

func withArticle(kind string) string {
	if strings.IndexAny(kind, "aeio") == 0 {
		return "an " + kind
	}
	return "a " + kind
}

// language names the source that gives a GPU rule its language.
func (x *Explainer) language(out *page, t *group.Target) {
	if t.Language() == scan.CC {
		return
	}
	if !t.IsNew() && x.kinds[t] == "" && t.Rule.Languages != nil {
		return // the summary has the kind, which decides
	}
	for _, m := range t.Members {
		if class := x.Classes.Of(m.File); m.Compiled && (class.Language() == t.Language() || class.ForBothVendors) {
			out.line(1, "It is %s for %s, because %s.", languageNames[t.Language()], m.Path, class.WhyLanguage)
			return
		}
	}
	out.line(1, "It is %s, by the suffixes of its headers and the sources that include them.", languageNames[t.Language()])
}

func (x *Explainer) rdc(out *page, t *group.Target, reasons connect.Reasons) {
	had := !t.IsNew() && t.Rule.RDC
	switch why := reasons.RDC; {
	case why == nil && (had || t.Language().HasQualifiers() && t.Compiles()):
		verb := map[bool]string{true: "loses", false: "has no"}[had]
		out.line(1, "It %s rdc, because %s.", verb, cmp.Or(reasons.WhyNoRDC, "no kernel needs a call across files, to it or from it"))
	case why != nil:
		out.line(1, "It %s rdc, because %s.", map[bool]string{true: "has", false: "gets"}[had], x.causeOfRDC(t, why))
		// A call that no kernel makes counts only for a caller that has rdc. Each was given it earlier, so this ends.
		for why.Caller != nil && !why.Call.Always() && why.Caller != t {
			t, why = why.Caller, x.result.Reasons(why.Caller).RDC
			out.line(2, "that function is kept since %s has rdc, because %s", t.Label(), x.causeOfRDC(t, why))
		}
	}
}

func (x *Explainer) causeOfRDC(t *group.Target, why *connect.RDCReason) string {
	if call := why.Call; why.Caller != nil {
		definer := "no scanned source"
		if call.To != nil {
			if definer = call.To.Label().String(); x.definer(call.To, call.Need, call.From) != nil {
				definer = x.definer(call.To, call.Need, call.From).Path
			}
		}
		return fmt.Sprintf("%s, which %s defines", use(call.Need, call.From, why.Caller.Language()), definer)
	}
	for _, s := range x.Needs.Of(t).Scans {
		if why.OwnCode && s.DeviceRuntime {
			return "device code in " + s.File.Path + " launches a kernel or calls the CUDA runtime"
		}
		if why.OwnCode && s.DeviceLibrary() != "" {
			return s.File.Path + " uses " + s.DeviceLibrary() + ", whose device code is relocatable"
		}
		if why.OwnCode && s.InlineVariable {
			return s.File.Path + " has an inline __device__ variable"
		}
	}
	return why.Why
}

func (x *Explainer) deviceLink(out *page, t *group.Target, way []*group.Target) {
	if len(way) < 2 {
		return
	}
	var labels []string
	for _, step := range way[1:] {
		labels = append(labels, step.Label().String())
	}
	has := "target regions"
	if last := x.result.Links[way[len(way)-1]]; last == nil || last.RDC {
		has = "rdc"
	}
	out.line(1, "It needs a device link, because it depends on %s, which has %s.", strings.Join(labels, ", which depends on "), has)
}

func (x *Explainer) dependency(out *page, t *group.Target, dep connect.DepReason) {
	name := dep.Label.String()
	if dep.Label == label.NoLabel {
		name = "the cc_proto_library of " + dep.Proto
	}
	verb := "depends on"
	if dep.Added && !t.IsNew() {
		verb = "comes to depend on"
	}
	why := dep.Why
	if dep.About != nil {
		why = dep.About.Label().String() + " " + why
	}
	switch {
	case dep.Dropped:
		out.line(1, "It loses %s, because %s.", name, why)
	case dep.Uses != nil:
		out.line(1, "It %s %s, because:", verb, name)
		out.evidence(2, x.uses(t, dep))
	case dep.Added:
		out.line(1, "It %s %s, because %s.", verb, name, why)
	default:
		out.line(1, "It keeps %s, though none of its own includes or calls asks for it, because %s.", name, why)
		out.evidence(2, x.indirectIncludes(t, x.Groups.Find(dep.Label)))
	}
}

// uses spells the needs that a dependency meets, the surest first.
func (x *Explainer) uses(t *group.Target, dep connect.DepReason) (lines []string) {
	slices.SortStableFunc(dep.Uses, func(a, b connect.Use) int { return cmp.Compare(a.Strength, b.Strength) })
	for _, u := range dep.Uses {
		var texts []string
		if u.Include != nil {
			texts = []string{x.include(u)}
		} else if texts = x.calls(u.By, u.Of); texts == nil {
			texts = []string{fmt.Sprintf("%s uses a symbol of %s", u.By.Label(), u.Label)}
		}
		for _, text := range texts {
			if u.Label != dep.Label {
				text += fmt.Sprintf("; %s passes on %s", dep.Label, u.Label)
			}
			if u.By != t {
				text += fmt.Sprintf("; %s leaves that dependency to its users", u.By.Label())
			}
			lines = append(lines, text)
		}
	}
	return lines
}

func (x *Explainer) include(u connect.Use) string {
	text := chain(x.scanWith(u.By, u.Include), u.Include)
	switch {
	case u.Kind == need.Named && u.Include.Override != label.NoLabel:
		text += ", which a resolve directive gives to " + u.Label.String()
	case u.Kind == need.Named:
		text += ", which an index of other repositories gives to " + u.Label.String()
	case u.Kind == need.Proto:
		text += ", which is generated from " + u.Include.Proto
	default:
		text += ", of " + u.Label.String()
	}
	if !x.Needs.Usage.Taken(u.Include) && u.Include.From.Kind != tree.Assembly {
		text += ", under an #if that only some builds take"
	}
	return text
}

// indirectIncludes shows how t's sources reach the headers of a target, which may be nil, through those of others.
func (x *Explainer) indirectIncludes(t, of *group.Target) (lines []string) {
	for _, s := range x.Needs.Of(t).Scans {
		for _, inc := range s.Taken {
			if inc.File != nil && of != nil && slices.Contains(x.Groups.Owners(inc.File), of) {
				lines = append(lines, chain(s, inc)+", of "+of.Label().String())
				break
			}
		}
	}
	return lines
}

// data lists what t's code opens at run time.
func (x *Explainer) data(out *page, t *group.Target) {
	isMember := func(f *tree.File) bool {
		_, found := t.Member(f)
		return found
	}
	for _, f := range x.Reader.Tree.Files {
		if class := x.Classes.Of(f); slices.ContainsFunc(class.LoadedBy, isMember) {
			out.line(1, "It needs the image of %s as data, because its code names that in a string.", f.Path)
		} else if slices.ContainsFunc(class.NamedBy, isMember) {
			out.line(1, "It needs %s as data, because its code names that in a string.", f.Path)
		}
	}
}
