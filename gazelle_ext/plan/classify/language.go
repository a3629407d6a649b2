package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// deviceOnlyHeaders start the headers that are of no use without a GPU compiler.
var deviceOnlyHeaders = []string{"thrust/device_vector.h", "cub/", "hipcub/", "rocprim/"}

// subject is a file whose language is to be decided.
type subject struct {
	reader *sources.Reader
	file   *tree.File
	// rule is the first that compiles it, or nil.
	rule *existing.Rule
	// overruled is set when its rule gives it macros, but has no say in its language.
	overruled bool
	// backend, if set, is the one whose macros it gets.
	backend backend.Set
}

// languageRules is tried in order. A suffix is only a hint.
var languageRules = []struct {
	why    string
	decide func(subject) (scan.Language, bool)
}{
	{"a directive says so", func(s subject) (scan.Language, bool) { return s.file.Directed() }},
	{"its rule says so", func(s subject) (scan.Language, bool) {
		if s.rule == nil || s.overruled {
			return scan.CC, false
		}
		return MainLanguage(s.rule.Languages), s.rule.Languages != nil
	}},
	{"it is named as CUDA, but includes a HIP header", func(s subject) (scan.Language, bool) {
		return scan.HIP, s.file.Hint == scan.CUDA && s.in(scan.CUDA).Vendor() == scan.HIP
	}},
	{"of its suffix", func(s subject) (scan.Language, bool) { return s.file.Hint, s.file.Hint != scan.CC }},
	{"it has a kernel or a launch", func(s subject) (scan.Language, bool) { return s.vendor(), launches(s.in(scan.CC)) }},
	// A host compiler takes a target region too, but then runs it on the host without a word.
	{"it has a target region", func(s subject) (scan.Language, bool) {
		return scan.OpenMP, s.in(scan.CC).Offloads && (s.isBuiltAsCC() || !s.hasDeviceCode())
	}},
	{"a C++ rule builds it, and a host compiler can", func(s subject) (scan.Language, bool) { return scan.CC, s.isBuiltAsCC() }},
	{"it has or includes device code", func(s subject) (scan.Language, bool) { return s.vendor(), s.hasDeviceCode() }},
	{"it has a target region for an OpenMP compiler", func(s subject) (scan.Language, bool) {
		return scan.OpenMP, s.in(scan.CC).Asks[scan.OpenMP] && s.in(scan.OpenMP).Offloads
	}},
}

// Language scans f in the language that suits it, and says why that does.
func Language(r *sources.Reader, f *tree.File) (_ *sources.Scan, why string) {
	return newSubject(r, f).language()
}

func newSubject(r *sources.Reader, f *tree.File) subject {
	s := subject{reader: r, file: f}
	for _, listing := range r.Existing.Listings(f.Path) {
		if s.rule == nil && listing.Rule.Form != existing.Files && (f.Kind != tree.Source || !listing.IsText()) {
			s.rule = listing.Rule
		}
	}
	return s
}

func (s subject) language() (_ *sources.Scan, why string) {
	for _, row := range languageRules {
		if lang, ok := row.decide(s); ok {
			return s.in(lang), row.why
		}
	}
	return s.in(scan.CC), "nothing in it needs a GPU compiler"
}

// MainLanguage returns the first of some languages that is for a GPU, or else CC.
func MainLanguage(languages []scan.Language) scan.Language {
	for _, lang := range languages {
		if lang != scan.CC {
			return lang
		}
	}
	return scan.CC
}

func (s subject) in(lang scan.Language) *sources.Scan {
	if s.backend != 0 {
		return s.reader.ScanFor(s.backend, s.file, lang, s.rule)
	}
	return s.reader.Scan(s.file, lang, s.rule)
}

func (s subject) isBuiltAsCC() bool {
	return s.rule != nil && !s.overruled && (s.rule.Plain || s.rule.Generic)
}

// vendor returns the language that the file would have if it were CUDA or HIP.
func (s subject) vendor() scan.Language {
	return cmp.Or(shownVendor(s.in(scan.CC)), s.file.Folder.UsualVendor())
}

// shownVendor returns the vendor that the headers, the conditions or the calls of a source point to, or CC.
func shownVendor(plain *sources.Scan) scan.Language {
	byHeaders, cuda, hip := plain.Vendor(), plain.Asks[scan.CUDA], plain.Asks[scan.HIP]
	switch {
	case byHeaders == scan.HIP, byHeaders == scan.CUDA && !hip:
		return byHeaders
	case hip && !cuda && byHeaders == scan.CC:
		return scan.HIP
	case cuda && !hip:
		return scan.CUDA
	}
	if hip || byHeaders != scan.CC {
		return scan.CC
	}
	return calledVendor(plain)
}

// runtimeCall matches the functions of both runtimes.
var runtimeCall = regexp.MustCompile(`^(cuda|hip)[A-Z]`)

// calledVendor returns the vendor whose runtime a source calls, or CC.
func calledVendor(s *sources.Scan) (vendor scan.Language) {
	for _, name := range s.Calls {
		if match := runtimeCall.FindStringSubmatch(name); match != nil {
			called, _ := scan.LanguageNamed(match[1])
			vendor = max(vendor, called)
		}
	}
	return vendor
}

func (s subject) hasDeviceCode() bool {
	plain := s.in(scan.CC)
	return s.holdsDeviceCode(plain) || usesDeviceCode(plain) && !s.file.IsC() || plain.Asks[s.vendor()] && s.holdsDeviceCode(s.in(s.vendor()))
}

// launches reports whether a scan holds what no host compiler accepts.
func launches(s *sources.Scan) bool { return len(s.Kernels) > 0 || s.Launches || s.DeviceLambda }

// holdsDeviceCode reports whether the file itself, and not only a header, is GPU code.
func (s subject) holdsDeviceCode(as *sources.Scan) bool {
	return launches(as) || slices.Contains(as.DeviceFiles, s.reader.Lex(s.file))
}

func usesDeviceCode(s *sources.Scan) bool {
	return len(s.DeviceFiles) > 0 || slices.ContainsFunc(s.Taken, func(inc *sources.Include) bool {
		return inc.Libraries != nil && slices.ContainsFunc(deviceOnlyHeaders, func(start string) bool { return strings.HasPrefix(inc.Path, start) })
	})
}
