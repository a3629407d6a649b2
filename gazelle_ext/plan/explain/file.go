package explain

import (
	"fmt"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

var languageNames = [scan.Languages]string{scan.CC: "plain C or C++", scan.CUDA: "CUDA", scan.HIP: "HIP", scan.OpenMP: "OpenMP", scan.OpenCL: "OpenCL"}

// roleNames completes the sentence "It ...".
var roleNames = map[classify.Role]string{
	classify.Ignored:      "gets no new rule",
	classify.Library:      "is library code",
	classify.Binary:       "is a program",
	classify.Test:         "is a test",
	classify.PythonModule: "is a Python extension module",
	classify.TestMain:     "is a library for tests",
	classify.Text:         "is a textual header",
	classify.Image:        "is built into an image",
	classify.Data:         "is data",
}

// file explains a file, and then each target that holds it.
func (x *Explainer) file(out *page, f *tree.File) {
	class := x.Classes.Of(f)
	switch {
	case class.Scan != nil:
		language := languageNames[class.Language()]
		if class.ForBothVendors {
			language = "CUDA and HIP"
		} else if class.Portable && class.Backends.IsChoice() {
			language = "in the language of each back end"
		}
		out.line(0, "%s is %s, because %s.", f.Path, language, class.WhyLanguage)
		out.evidence(1, signs(class.Scan))
	case class.Includers != nil || f.Kind == tree.Header:
		out.line(0, "%s has no language of its own: it is compiled with each source that includes it.", f.Path)
		x.includers(out, f)
	default:
		out.line(0, "%s has no language.", f.Path)
	}
	if err := x.Reader.Err(f); err != nil {
		out.line(1, "%v", err)
	}
	x.role(out, f)
	if class.Role == classify.Text && class.Scan != nil {
		x.includers(out, f)
	}
	out.evidence(1, x.openers(f))
	for _, t := range x.Groups.Owners(f) {
		out.line(0, "")
		x.target(out, t)
	}
}

func (x *Explainer) role(out *page, f *tree.File) {
	class, owners := x.Classes.Of(f), x.Groups.Owners(f)
	if warning, omitted := x.Hints.Omit[f]; omitted {
		out.line(0, "It gets no rule: %s", warning.Text)
		return
	}
	out.line(0, "It %s, because %s.", roleNames[class.Role], class.WhyRole)
	if owners != nil && !owners[0].IsNew() && owners[0].Form.IsProgram() != (class.Role == classify.Binary || class.Role == classify.Test || class.Role == classify.PythonModule) {
		out.line(1, "but a file stays in the rule that lists it")
	}
}

// includers shows, for each language, how one of its sources comes to include f.
func (x *Explainer) includers(out *page, f *tree.File) {
	var chains [scan.Languages][]string
	for _, t := range x.Needs.Targets {
		for _, s := range x.Needs.Of(t).Scans {
			if inc := firstInclude(s, f); inc != nil {
				chains[s.Language] = append(chains[s.Language], fmt.Sprintf("as %s: %s", languageNames[s.Language], chain(s, inc)))
			}
		}
	}
	for _, lines := range chains {
		out.evidence(1, lines)
	}
}

// openers names the code that opens f, or its image, at run time.
func (x *Explainer) openers(f *tree.File) (lines []string) {
	for _, by := range x.Classes.Of(f).NamedBy {
		lines = append(lines, fmt.Sprintf("%s names %s in a string", by.Path, f.Path))
	}
	for _, by := range x.Classes.Of(f).LoadedBy {
		lines = append(lines, fmt.Sprintf("%s names the image of %s in a string", by.Path, f.Path))
	}
	return lines
}

// signs lists what a source holds that calls for its language, whatever has decided that.
func signs(s *sources.Scan) (lines []string) {
	if s.Language == scan.CC {
		return nil
	}
	var facts []string
	if len(s.Kernels) > 0 {
		facts = append(facts, "defines "+plural("the kernel", s.Kernels))
	}
	if s.Launches {
		facts = append(facts, "launches a kernel")
	}
	if s.DeviceLambda {
		facts = append(facts, "has a __device__ lambda")
	}
	if s.Offloads {
		facts = append(facts, "has an omp target or omp declare target")
	}
	if facts == nil && slices.ContainsFunc(s.DeviceFiles, func(tokens *scan.File) bool { return sources.FileOf(tokens) == s.File }) {
		facts = append(facts, "defines device code")
	}
	if facts != nil {
		lines = append(lines, "with its headers, it "+strings.Join(facts, ", and "))
	}
	// The first of each sort is enough to show the way.
	if i := slices.IndexFunc(s.Taken, func(inc *sources.Include) bool {
		return slices.ContainsFunc(s.DeviceFiles, func(tokens *scan.File) bool { return inc.File != s.File && sources.FileOf(tokens) == inc.File })
	}); i >= 0 {
		lines = append(lines, chain(s, s.Taken[i])+", which has device code")
	}
	if i := slices.IndexFunc(s.Taken, func(inc *sources.Include) bool {
		return len(inc.Libraries) > 0 && (inc.Libraries[0].Toolkit == sources.Toolkits[s.Language] || inc.Libraries[0].NeutralName != "")
	}); i >= 0 {
		lines = append(lines, chain(s, s.Taken[i])+", of the vendor's toolkit")
	}
	return lines
}

func plural(noun string, names []string) string {
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 1 {
		noun += "s"
	}
	return noun + " " + report.List(names)
}
