package link

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/definitions"
)

// Unfinished is the failure of a source that was compiled without RDC, and yet needs symbols from elsewhere.
type Unfinished struct {
	Origin input.Origin `json:"origin"`
	// Arch is "" when the tool that failed does not say.
	Arch    string   `json:"target,omitempty"`
	Symbols []string `json:"symbols"`
}

func (u *Unfinished) Error() string { return ExplainUnfinished([]Unfinished{*u}, nil) }

// ExplainUnfinished says where the libraries define what some sources need, and gives one command for them all.
func ExplainUnfinished(sources []Unfinished, libraries []definitions.Library) string {
	var problems, lacking []string
	seen := map[[2]string]bool{}
	for _, u := range sources {
		for _, name := range u.Symbols {
			if key := [2]string{u.Origin.Source, name}; !seen[key] {
				seen[key] = true
				problem, labels := u.explain(name, definitions.Find(libraries, name))
				problems, lacking = append(problems, problem), append(lacking, labels...)
			}
		}
	}
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more symbols", more))
	}
	return strings.Join(append(problems, setRDC(lacking)...), "\n")
}

// explain returns the paragraph for one symbol, and the labels that lack rdc.
func (u Unfinished) explain(name string, found []definitions.Definition) (text string, lacking []string) {
	text = "undefined device symbol " + display(name)
	if u.Arch != "" {
		text += " for " + u.Arch
	}
	text += "\n" + rows("needed by", []string{u.Origin.String()})
	caller := cmp.Or(u.Origin.Label, "this library")
	lacking = []string{u.Origin.Label}
	if len(found) == 0 {
		if inDeviceRuntime(name) {
			return text + fmt.Sprintf("  To launch kernels or call the CUDA runtime from device code, set rdc = True on %s itself.", caller), lacking
		}
		return text + fmt.Sprintf("  To use device code from another source, set rdc = True on %s and on the library that defines it.", caller), lacking
	}
	var places []string
	for _, definition := range found {
		places = append(places, definition.String())
	}
	// One definition is enough, and a second with RDC would clash with it.
	if !slices.ContainsFunc(found, func(d definitions.Definition) bool { return d.RDC || d.Label == u.Origin.Label }) {
		lacking = append(lacking, found[0].Label)
	}
	return text + rows("defined in", places) + fmt.Sprintf("  To use device code from another source, set rdc = True on %s.", strings.Join(lacking, " and on ")), lacking
}

// sightWithoutRDC adds the definitions in libraries that are not in the link, because they have no RDC.
func (s searcher) sightWithoutRDC() {
	libraries, err := definitions.Read(s.job.Store, s.Definitions, s.Arch.Vendor())
	if err != nil {
		s.job.Warnf("while looking for the missing symbols: %v", err)
	}
	for name := range s.sightings {
		for _, found := range definitions.Find(libraries, name) {
			cure := fmt.Sprintf("To use device code from another source, set rdc = True on %s.", found.Library())
			s.add(name, sighting{Origin: found.Origin, obstacle: "compiled without RDC", cure: cure, lacksRDC: true})
		}
	}
}

// setRDC returns the lines that give the command which sets rdc on some labels, or none if it can edit none of them.
func setRDC(labels []string) []string {
	var words []string
	for _, label := range labels {
		// buildozer edits only the main repository.
		if word := shellWord(label); strings.HasPrefix(label, "//") && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		return nil
	}
	return []string{"This command sets it:", "  buildozer 'set rdc True' " + strings.Join(words, " ")}
}

func shellWord(text string) string {
	if regexp.MustCompile(`^[\w/:.+@=,-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(input.Printable(text), "'", `'\''`) + "'"
}
