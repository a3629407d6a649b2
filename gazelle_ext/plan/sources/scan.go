package sources

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Toolkits names the toolkit of the catalogue that goes with each vendor's language.
var Toolkits = map[scan.Language]string{scan.CUDA: "cuda", scan.HIP: "rocm"}

// Scan is a file as one compiler sees it, with all that it includes.
type Scan struct {
	*scan.Unit
	File     *tree.File
	Language scan.Language
	// Taken lists the includes that the compiler follows, and Possible those that another configuration might.
	Taken, Possible []*Include
	// Partial is set when it includes a file that could not be scanned.
	Partial bool

	defines []scan.Define
}

// Scan reads f in a language, with the macros of its folder and of a rule, which may be nil.
func (r *Reader) Scan(f *tree.File, lang scan.Language, in *existing.Rule) *Scan {
	var defines []scan.Define
	if in != nil {
		defines = slices.Concat(r.Existing.Inherited(in), in.Defines)
	}
	defines = slices.Concat(defines, f.Folder.Settings.Assumed, f.Folder.Settings.Defines)
	t := &r.texts[f.ID]
	for _, old := range t.scans {
		if old.Language == lang && slices.Equal(old.defines, defines) {
			return old
		}
	}
	s := &Scan{Unit: &scan.Unit{}, File: f, Language: lang, defines: defines}
	t.scans = append(t.scans, s)
	if tokens := r.Lex(f); tokens != nil && t.err == nil {
		if unit, err := r.scanner.Translate(tokens, lang, defines); err != nil {
			t.err = err
		} else {
			s.Unit = unit
		}
	}
	s.Taken, s.Possible = r.resolveAll(s.Includes), r.resolveAll(s.Optional)
	s.Includes, s.Optional = nil, nil
	s.Partial = t.err != nil || slices.ContainsFunc(s.Taken, func(inc *Include) bool {
		return inc.Unscanned != "" || inc.File != nil && (inc.File.Generated || r.Err(inc.File) != nil)
	})
	return s
}

func (r *Reader) resolveAll(lines []*scan.Include) []*Include {
	all := make([]*Include, len(lines))
	for i, line := range lines {
		all[i] = r.resolve(line)
	}
	return all
}

// Vendor returns the language whose toolkit alone has a header that s includes. HIP wins, because
// HIP code may use CUDA's headers but not the reverse.
func (s *Scan) Vendor() scan.Language {
	for _, lang := range []scan.Language{scan.HIP, scan.CUDA} {
		if slices.ContainsFunc(s.Taken, func(inc *Include) bool {
			return len(inc.Libraries) > 0 && inc.Libraries[0].NeutralName == "" && inc.Libraries[0].Toolkit == Toolkits[lang]
		}) {
			return lang
		}
	}
	return scan.CC
}

// CallsOpenMP reports whether host code calls OpenMP's runtime.
func (s *Scan) CallsOpenMP() bool {
	return slices.ContainsFunc(s.Calls, func(name string) bool { return strings.HasPrefix(name, "omp_") })
}

// Diverges returns an inline function that has one body in a and another in b, and its header.
func (r *Reader) Diverges(a, b *Scan) (name string, header *tree.File) {
	name, tokens := r.scanner.Diverges(a.Unit, b.Unit)
	return name, FileOf(tokens)
}

// Usage tells which includes some scans follow, and which files they enter.
type Usage struct {
	// includes and files are indexed by ID.
	includes []liveness
	files    []fileUsage
}

type liveness struct{ taken, possible bool }

type fileUsage struct {
	included  bool
	languages [scan.Languages]bool
}

// Follow returns the usage of some scans. Each of the headers that none of them enters is then read
// alone, by the given function.
func (r *Reader) Follow(scans []*Scan, headers []*tree.File, alone func(*tree.File) *Scan) *Usage {
	u := &Usage{files: make([]fileUsage, len(r.texts))}
	follow := func(s *Scan, compiled bool) {
		u.includes = append(u.includes, make([]liveness, r.includes-len(u.includes))...)
		for _, inc := range s.Possible {
			u.includes[inc.id].possible = true
		}
		for _, inc := range s.Taken {
			u.includes[inc.id] = liveness{true, true}
			if f := inc.File; f != nil && f != s.File {
				u.files[f.ID].included = true
				u.files[f.ID].languages[s.Language] = u.files[f.ID].languages[s.Language] || compiled
			}
		}
	}
	for _, s := range scans {
		follow(s, true)
	}
	for _, f := range headers {
		if f.Kind == tree.Header && !u.Included(f) {
			follow(alone(f), false)
		}
	}
	return u
}

// Taken reports whether the compiler follows an include.
func (u *Usage) Taken(inc *Include) bool {
	return int(inc.id) < len(u.includes) && u.includes[inc.id].taken
}

// Possible reports whether it does in some configuration for Linux.
func (u *Usage) Possible(inc *Include) bool {
	return int(inc.id) < len(u.includes) && u.includes[inc.id].possible
}

// Included reports whether the compiler enters f from another file.
func (u *Usage) Included(f *tree.File) bool { return u.files[f.ID].included }

// Languages returns the languages of the sources that enter f.
func (u *Usage) Languages(f *tree.File) (all []scan.Language) {
	for lang, used := range u.files[f.ID].languages {
		if used {
			all = append(all, scan.Language(lang))
		}
	}
	return all
}
