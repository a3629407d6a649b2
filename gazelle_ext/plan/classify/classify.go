// Package classify is the stage of the plan that decides each file's language and role. Each is decided
// once, by the first row of a table that applies, and the row's reason is kept.
package classify

import (
	"path"
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Class is what was decided of one file.
type Class struct {
	Role Role
	// Scan is how a source is compiled when it is alone in a target. It is nil for other files.
	Scan *sources.Scan
	// ForBothVendors is set for a CUDA source that must be compiled as HIP too, in a target of its own.
	ForBothVendors bool
	// Backends holds those that a source can be built for, if a directive names any. Portable is set when
	// each compiles it in its own language.
	Backends backend.Set
	Portable bool
	// WhyLanguage and WhyRole give the reasons.
	WhyLanguage, WhyRole string

	// Includers holds the files that include it in any configuration.
	Includers []*tree.File
	// NamedBy holds the files that open it at run time, and LoadedBy those that open its image, Out.
	NamedBy, LoadedBy []*tree.File
	Out               string
	// Embedded is set when the header that holds its OpenCL program is included.
	Embedded bool
}

// Language returns the language of a source, and CC for any other file.
func (c *Class) Language() scan.Language {
	if c.Scan == nil {
		return scan.CC
	}
	return c.Scan.Language
}

// isCompiledAs reports whether a source has a language, always or under some back end.
func (c *Class) isCompiledAs(lang scan.Language) bool {
	return c.Language() == lang || c.Portable && c.Backends&backend.Of(lang) != 0
}

// Classes holds the class of each file of a scope.
type Classes struct {
	// Code lists the files that are C, C++ or GPU code, by their name or because they are included.
	Code []*tree.File
	// Usage is that of each source in its own language.
	Usage    *sources.Usage
	Warnings []report.Warning

	classes []Class
	gpu     map[*tree.Folder]bool
}

// Of returns the class of a file. One outside the scope has the role Ignored.
func (c *Classes) Of(f *tree.File) *Class { return &c.classes[f.ID] }

// HasGPUCode reports whether a file of a folder is GPU code or includes a vendor's header.
func (c *Classes) HasGPUCode(d *tree.Folder) bool { return c.gpu[d] }

// Classify decides the files of a scope.
func Classify(r *sources.Reader, scope tree.Scope) *Classes {
	c := &Classes{classes: make([]Class, len(r.Tree.Files)), gpu: map[*tree.Folder]bool{}}
	files := slices.Clone(scope.Consulted)
	for _, d := range scope.Folders {
		files = append(files, d.Files...)
	}
	evaluated := make(chan struct{})
	go func() { // lexing asks nothing of BUILD files, so they are evaluated meanwhile
		defer close(evaluated)
		for _, d := range scope.Folders {
			r.Existing.Package(d.Path)
		}
	}()
	// All are lexed before any is parsed, which spares the scanner from parsing again for each new macro.
	r.LexAll(slices.DeleteFunc(slices.Clone(files), func(f *tree.File) bool { return f.Kind != tree.Source && f.Kind != tree.Header || f.Skipped }))
	<-evaluated
	for _, f := range files {
		if isSkipped(r, f) {
			continue
		}
		if (f.Kind == tree.Source || f.Kind == tree.Header) && !r.IsOtherLanguage(f) || f.Kind == tree.Fragment || f.Kind == tree.Assembly {
			c.Code = append(c.Code, f)
		}
	}
	c.decideLanguages(r)
	c.findIncluders(r)
	facts := gather(r, c)
	for _, f := range files {
		facts.decideRole(f)
	}
	facts.dropIdleNames(files)
	c.warnOfDormantCode(r)
	for _, f := range c.Code {
		if err := r.Err(f); err != nil {
			w := report.New(report.BadFile, f.Folder.Path, "%v. Rules that list %s keep it; fix the file, or exclude it.", err, path.Base(f.Path))
			w.Fatal = f.Folder.Settings.Plain.ParsingErrors == "error"
			c.Warnings = append(c.Warnings, w)
		}
	}
	return c
}

// isSkipped reports whether f is code only if an include that the compiler follows shows it to be.
func isSkipped(r *sources.Reader, f *tree.File) bool {
	return f.Skipped && r.Existing.Listings(f.Path) == nil
}

func (c *Classes) decideLanguages(r *sources.Reader) {
	offloading := map[*tree.Folder]bool{}
	for _, f := range c.Code {
		if class := c.Of(f); f.Kind == tree.Source {
			class.Scan, class.WhyLanguage = Language(r, f)
			offloading[f.Folder] = offloading[f.Folder] || class.Language() == scan.OpenMP
		}
	}
	scans := c.findBackends(r)
	c.followUsers(r)
	for _, f := range c.Code {
		class := c.Of(f)
		if class.Scan == nil || class.Backends != 0 {
			continue
		}
		if offloading[f.Folder] && class.Language() == scan.CC && f.Treatment == "" && r.Existing.Listings(f.Path) == nil && class.Scan.CallsOpenMP() {
			class.Scan, class.WhyLanguage = r.Scan(f, scan.OpenMP, nil), "it must reach the OpenMP runtime that the target regions beside it use"
		}
		if scans = append(scans, class.Scan); class.ForBothVendors {
			scans = append(scans, r.Scan(f, scan.HIP, nil))
		}
	}
	c.Usage = Follow(r, scans, c.Code)
}

// Follow returns the usage of some scans, with each header that none of them enters read in its own language.
func Follow(r *sources.Reader, scans []*sources.Scan, code []*tree.File) *sources.Usage {
	return r.Follow(scans, code, func(f *tree.File) *sources.Scan {
		s, _ := Language(r, f)
		return s
	})
}

func (c *Classes) findIncluders(r *sources.Reader) {
	for i := 0; i < len(c.Code); i++ { // it grows with the files that only an include shows to be code
		f := c.Code[i]
		if f.Kind == tree.Assembly || f.Kind == tree.Fragment && !c.Usage.Included(f) && r.Existing.Listings(f.Path) == nil {
			continue
		}
		c.gpu[f.Folder] = c.gpu[f.Folder] || f.Hint != scan.CC || c.Of(f).Language() != scan.CC
		for _, inc := range r.Includes(f) {
			c.gpu[f.Folder] = c.gpu[f.Folder] || inc.IsForGPU()
			if to := inc.File; to != nil && to != f && c.Usage.Possible(inc) {
				if isSkipped(r, to) && !c.Usage.Taken(inc) {
					continue
				}
				if (to.Kind == tree.Other || isSkipped(r, to)) && c.Of(to).Includers == nil {
					c.Code = append(c.Code, to)
				}
				c.Of(to).Includers = append(c.Of(to).Includers, f)
			}
		}
	}
}
