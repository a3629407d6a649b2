package classify

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Role is what becomes of a file.
type Role uint8

// The roles.
const (
	// Ignored is for a file that gets no rule. One that has a rule stays in it.
	Ignored Role = iota
	// Library is for a header, and for a source that is compiled for others to use.
	Library
	Binary
	Test
	// PythonModule is for a source that defines the init function of an extension module.
	PythonModule
	// TestMain is for a source that holds only the main of the tests beside it.
	TestMain
	// Text is for a file that is included and not compiled, and is no header.
	Text
	// Image is for a source whose device code a program loads at run time.
	Image
	// Data is for a file that a program opens at run time.
	Data
)

// roleRules is tried in order.
var roleRules = []struct {
	role    Role
	why     string
	applies func(candidate) bool
}{
	{Data, "a directive says so", func(c candidate) bool { return c.Treatment == "data" && !c.isFixed() }},
	{Image, "a directive says so", func(c candidate) bool { return c.Treatment == "image" && c.Scan != nil && !c.isFixed() }},
	{Ignored, "a directive skips it", func(c candidate) bool { return isSkipped(c.reader, c.File) && c.Includers == nil }},
	{Text, "a directive skips it, but it is included", func(c candidate) bool { return isSkipped(c.reader, c.File) && c.Kind != tree.Header }},
	{Ignored, "it is not code", func(c candidate) bool { return !c.isCode() }},
	{Ignored, "a .proto file beside it generates it", candidate.isProtoOutput},
	{Ignored, "it cannot be scanned", func(c candidate) bool { return !c.isListed() && c.isUnscannable() && !c.awaitsRule() }},
	{Image, "code loads its image, and nothing links it", func(c candidate) bool { return c.LoadedBy != nil && c.isOnlyFor(existing.Image) }},
	{Data, "code names it, and nothing compiles it", candidate.isOnlyOpened},
	{Ignored, "its package's BUILD file has another use for it", func(c candidate) bool { return !c.isListed() && c.pkg.Claims(c.File) }},
	{Ignored, "what its package's BUILD file owns is unknown", func(c candidate) bool { return !c.isListed() && c.pkg.Doubt != "" }},
	{Text, "it is included, and not compiled", candidate.isText},
	{Image, "it has OpenCL kernels", func(c candidate) bool { return c.Language() == scan.OpenCL && c.Scan.Kernels != nil }},
	{PythonModule, "it defines the module's init function", candidate.isPythonModule},
	{TestMain, "it has a main for the tests beside it", candidate.isTestMain},
	{Test, "it has test cases, or is named as a test", func(c candidate) bool { return isTest(c.File, c.Scan) }},
	{Binary, "it has main", func(c candidate) bool { return isBinary(c.Scan) }},
	{Library, "it is neither a program nor an input", func(candidate) bool { return true }},
}

// candidate is a file whose role is to be decided.
type candidate struct {
	*facts
	*tree.File
	*Class
	pkg *existing.Package
	// compiledIn and textIn hold its entries in rules.
	compiledIn, textIn []existing.Listing
}

func (facts *facts) decideRole(f *tree.File) {
	c := candidate{facts: facts, File: f, Class: facts.classes.Of(f), pkg: facts.reader.Existing.Enclosing(f.Folder.Path)}
	for _, listing := range facts.reader.Existing.Listings(f.Path) {
		if listing.IsText() {
			c.textIn = append(c.textIn, listing)
		} else {
			c.compiledIn = append(c.compiledIn, listing)
		}
	}
	for _, row := range roleRules {
		if row.applies(c) {
			c.Role, c.WhyRole = row.role, row.why
			break
		}
	}
}

func (c candidate) isListed() bool { return c.compiledIn != nil || c.textIn != nil }

func (c candidate) isFixed() bool {
	return slices.ContainsFunc(c.compiledIn, func(l existing.Listing) bool { return l.Fixed && l.Rule.Form != existing.Files })
}

func (c candidate) isCode() bool {
	if c.Kind == tree.Other || c.Kind == tree.Fragment {
		return c.Includers != nil
	}
	return c.Kind == tree.Assembly || !c.reader.IsOtherLanguage(c.File)
}

func (c candidate) isProtoOutput() bool {
	stem, _, generated := strings.Cut(c.Path, ".pb.")
	return generated && !c.isListed() && c.reader.Tree.File(stem+".proto") != nil
}

// isUnscannable reports whether nothing is known of a file, and no include shows a need for it.
func (c candidate) isUnscannable() bool {
	return (c.Generated || c.reader.Err(c.File) != nil) && (c.Kind == tree.Source || c.Includers == nil)
}

// awaitsRule reports whether a GPU source is generated, and nothing has a use for it yet.
func (c candidate) awaitsRule() bool {
	return c.Generated && c.IsGPUSource() && c.reader.Err(c.File) == nil && c.Includers == nil && c.NamedBy == nil && c.LoadedBy == nil &&
		!c.reader.Existing.IsConsumed(c.File)
}

// isOnlyFor reports whether a source shows no sign of being compiled into a program, and is in no rule
// but of one form.
func (c candidate) isOnlyFor(form existing.Form) bool {
	switch {
	case c.Scan == nil || c.Treatment != "" || isBinary(c.Scan) || isTest(c.File, c.Scan) || c.isText() || c.Scan.PythonModule != "" || c.Scan.TorchOperators:
		return false
	case c.compiledIn != nil:
		return c.compiledIn[0].Rule.Form == form
	}
	return !c.isLinked(c.Scan) && !slices.ContainsFunc(c.Scan.Defines, func(s scan.Symbol) bool { return s.Header != nil })
}

func (c candidate) isOnlyOpened() bool {
	switch {
	case c.NamedBy == nil && !(c.Hint != scan.CC && c.pkg.Mentions(c.Path)):
		return false
	case c.Kind == tree.Header:
		return c.Includers == nil && !c.isListed()
	case c.Language() == scan.OpenCL && !c.isText():
		// It may need options that only its program knows, so it is checked at build time only on request.
		inFilegroup := c.compiledIn != nil && c.compiledIn[0].Rule.Form == existing.Files
		return (c.compiledIn == nil || inFilegroup) && c.Treatment == "" && !c.Embedded && c.LoadedBy == nil
	}
	return c.isOnlyFor(existing.Files)
}

func (c candidate) isText() bool {
	switch {
	case c.Kind != tree.Source:
		return c.Kind == tree.Other || c.Kind == tree.Fragment
	case c.compiledIn == nil && c.textIn != nil:
		return true
	case !c.classes.Usage.Included(c.File) || c.Scan.Main || c.compiledIn != nil && !c.hasComeToBeIncluded():
		return false
	}
	// It is compiled as well when nothing else can supply its symbols.
	return !c.isLinked(c.Scan) || slices.ContainsFunc(c.Includers, func(by *tree.File) bool {
		s := c.classes.Of(by).Scan
		return !isBinary(s) && !isTest(by, s)
	})
}

// hasComeToBeIncluded reports whether the rules of the files that include a source cannot build until
// it is text, and no rule has a reason of its own to compile it.
func (c candidate) hasComeToBeIncluded() bool {
	if c.textIn != nil || len(c.compiledIn) > 1 {
		return false
	}
	in := c.compiledIn[0]
	return !in.Fixed && in.Rule.CanEdit("textual_hdrs") && !in.Rule.Customized && !in.Rule.AlwaysLink && in.Rule.Form == existing.Library &&
		!slices.ContainsFunc(c.Includers, func(by *tree.File) bool {
			listings := c.reader.Existing.Listings(by.Path)
			return listings == nil || slices.ContainsFunc(listings, func(l existing.Listing) bool { return l.Rule == in.Rule || !l.Rule.Editable })
		})
}

// isPythonModule leaves out a module that a program embeds, and one that a rule of another kind has.
func (c candidate) isPythonModule() bool {
	return c.Scan != nil && c.Scan.PythonModule != "" && !c.Scan.Main && !c.Scan.TestCases && !c.needed["PyInit_"+c.Scan.PythonModule] &&
		!slices.ContainsFunc(c.compiledIn, func(l existing.Listing) bool { return l.Rule.Kind != existing.PythonKind })
}

func (c candidate) isTestMain() bool {
	namedAsRunner := !NamedAsTest(c.File) || slices.ContainsFunc(wordsOf(c.File), func(word string) bool { return word == "main" || strings.HasPrefix(word, "run") })
	return c.Scan != nil && c.Scan.Main && c.Scan.Framework != "" && !c.Scan.TestCases && !c.isListed() && c.lacksTestMain[c.Folder] && namedAsRunner
}

func isBinary(s *sources.Scan) bool { return s != nil && s.Main && s.Language != scan.OpenCL }

func isTest(f *tree.File, s *sources.Scan) bool {
	if s == nil || s.Language == scan.OpenCL {
		return false
	}
	// Its cases may be under a condition. A helper of tests is named like test_util, or shares what it defines.
	framed := s.Framework != "" && strings.HasSuffix(f.Stem, "test") && !slices.ContainsFunc(s.Defines, func(d scan.Symbol) bool { return d.Header != nil })
	return s.TestCases || f.IsReadable() && NamedAsTest(f) && (s.Main || len(s.Defines) == 0 || framed) || s.Main && f.Folder.Settings.Plain.HoldsTests(f.Folder)
}

func wordsOf(f *tree.File) []string {
	return strings.FieldsFunc(strings.ToLower(f.Stem), func(r rune) bool { return strings.ContainsRune("_-. ", r) })
}

// NamedAsTest reports whether "test" is a word at either end of f's name, or the name is like x.t.cc.
func NamedAsTest(f *tree.File) bool {
	words := wordsOf(f)
	isTest := func(word string) bool { return word == "test" || word == "tests" || word == "unittest" }
	return len(words) > 0 && (isTest(words[0]) || isTest(words[len(words)-1])) ||
		strings.HasSuffix(f.Stem, ".t") || strings.HasSuffix(f.Stem, "Test")
}
