package classify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// dormant finds the GPU code that lies under macros which nothing sets.
type dormant struct {
	*sources.Reader
	// guards holds the branches of each file that have GPU code and that some macro leads to.
	guards map[*tree.File][]scan.Branch
	usage  *sources.Usage
	// compared holds the macros of which only some values lead to such code.
	compared map[string]bool
}

// warnOfDormantCode names, in one message, the macros without which new sources have no GPU code.
func (c *Classes) warnOfDormantCode(r *sources.Reader) {
	d := dormant{r, map[*tree.File][]scan.Branch{}, c.Usage, map[string]bool{}}
	places, waiting := map[string]string{}, map[string]int{}
	var folders []*tree.Folder
	var generated bool
	for _, f := range c.Code {
		s := c.Of(f).Scan
		if s == nil || launches(s) || s.DeviceFiles != nil || s.Language > scan.HIP || f.Treatment != "" || c.Of(f).Portable || r.Existing.Listings(f.Path) != nil {
			continue
		}
		for macro, place := range d.unsetGuards(s) {
			folders, places[macro] = append(folders, f.Folder), cmp.Or(places[macro], place)
			waiting[macro]++
			generated = generated || slices.ContainsFunc(s.Taken, func(inc *sources.Include) bool { return inc.File != nil && inc.File.Generated })
		}
	}
	macros := slices.DeleteFunc(slices.Sorted(maps.Keys(places)), func(macro string) bool {
		return slices.ContainsFunc(c.Code, func(f *tree.File) bool {
			return c.Of(f).Scan != nil && c.Of(f).Scan.IsGiven(macro) || isForSomeBackend(f, macro) || f.Kind != tree.Assembly && d.definers(f, macro) != nil
		})
	})
	if len(macros) == 0 {
		return
	}
	slices.SortStableFunc(macros, func(a, b string) int { return waiting[b] - waiting[a] })
	var named []string
	for _, macro := range macros {
		named = append(named, fmt.Sprintf("%s (%s)", macro, places[macro]))
	}
	cure := "# gazelle:offload_define " + macros[0]
	if d.compared[macros[0]] {
		cure += "=VALUE"
	}
	if generated {
		cure += "\nGenerated headers are not read. If one sets it, write offload_assume in that line."
	}
	for _, folder := range slices.Compact(folders) {
		c.Warnings = append(c.Warnings, report.New(report.Language, folder.Path,
			"The GPU code under %s is not built, because nothing sets that. To build it, delete the rules that hold it, "+
				"and add a line like this to the BUILD file at the root:\n\t%s", report.List(named), cure))
	}
}

func isForSomeBackend(f *tree.File, macro string) bool {
	return slices.ContainsFunc(slices.Concat(f.Folder.Settings.BackendDefines[:]...), func(d scan.Define) bool { return d.Name == macro })
}

// unsetGuards returns the macros that would give a source GPU code, each with a place that tests it.
func (d dormant) unsetGuards(s *sources.Scan) map[string]string {
	files := []*tree.File{s.File}
	for _, inc := range s.Taken {
		if inc.File != nil {
			files = append(files, inc.File)
		}
	}
	var places map[string]string
	seen := map[string]bool{}
	// follow notes the macros that a branch waits for. One that the files define waits for others in turn.
	var follow func(*tree.File, scan.Branch)
	follow = func(f *tree.File, b scan.Branch) {
		for _, macro := range b.Wants {
			if seen[macro] || macro[0] == '_' || scan.IsNeverSet(macro) || s.IsGiven(macro) {
				continue
			}
			defined := false
			seen[macro] = true
			for _, other := range files {
				for _, definer := range d.definers(other, macro) {
					defined = true
					follow(other, definer)
				}
			}
			if !defined {
				if places == nil {
					places = map[string]string{}
				}
				d.compared[macro] = d.compared[macro] || b.Compares
				places[macro] = fmt.Sprintf("%s:%d", f.Path, b.Line)
			}
		}
	}
	for _, f := range files {
		for _, b := range d.guardsOf(f) {
			// Code that already uses a toolkit often has optional libraries, and headers that suit several compilers.
			if f == s.File && b.DeviceCode || s.Language == scan.CC && s.Vendor() == scan.CC && !slices.ContainsFunc(d.usage.Languages(f), scan.Language.HasQualifiers) {
				follow(f, b)
			}
		}
	}
	return places
}

// definers returns the branches of f that define a macro.
func (d dormant) definers(f *tree.File, macro string) (found []scan.Branch) {
	for _, b := range d.Branches(f) {
		if slices.Contains(b.Defines, macro) {
			found = append(found, b)
		}
	}
	return found
}

func (d dormant) guardsOf(f *tree.File) []scan.Branch {
	guards, known := d.guards[f]
	if !known {
		includes := d.Includes(f)
		isForGPU := func(line *scan.Include) bool {
			return slices.ContainsFunc(includes, func(inc *sources.Include) bool {
				return inc.Include == line && (inc.Vendor() != scan.CC || inc.File != nil && inc.File.Hint.HasQualifiers())
			})
		}
		for _, b := range d.Branches(f) {
			if b.Wants != nil && (b.DeviceCode || slices.ContainsFunc(b.Includes, isForGPU)) {
				guards = append(guards, b)
			}
		}
		d.guards[f] = guards
	}
	return guards
}
