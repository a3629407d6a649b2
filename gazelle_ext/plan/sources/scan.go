package sources

import (
	"cmp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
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

// Scan reads f in a language, with the macros of its folder and of a rule, which may be nil. If f has back
// ends, it gets the macros of the one of that language, or else of the first.
func (r *Reader) Scan(f *tree.File, lang scan.Language, in *existing.Rule) *Scan {
	return r.ScanFor(cmp.Or(f.Backends&backend.Of(lang), f.Backends), f, lang, in)
}

// ScanFor is Scan with the macros of the first of some back ends, if there are any.
func (r *Reader) ScanFor(backends backend.Set, f *tree.File, lang scan.Language, in *existing.Rule) *Scan {
	var defines []scan.Define
	if in != nil {
		defines = slices.Concat(r.Existing.Inherited(in), in.Defines)
	}
	defines = slices.Concat(defines, f.Folder.Settings.Assumed, f.Folder.Settings.Defines)
	if backends != 0 && (in == nil || in.FollowsBackends()) {
		defines = append(defines, f.Folder.Settings.BackendDefines[backends.List()[0]]...)
	}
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
		if slices.ContainsFunc(s.Taken, func(inc *Include) bool { return inc.Vendor() == lang }) {
			return lang
		}
	}
	return scan.CC
}

// DeviceLibrary names a vendor library of relocatable device code that s includes, or returns "".
func (s *Scan) DeviceLibrary() string {
	for _, inc := range s.Taken {
		if inc.Libraries != nil && inc.Libraries[0].DeviceCode {
			return inc.Libraries[0].Name
		}
	}
	return ""
}

// IsGiven reports whether a rule or a directive sets a macro for s.
func (s *Scan) IsGiven(macro string) bool {
	return slices.ContainsFunc(s.defines, func(d scan.Define) bool { return d.Name == macro })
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
