package existing

import (
	"regexp"
	"strings"

	"rules_offload/gazelle_ext/evaluate"
	"rules_offload/gazelle_ext/scan"
)

// Kind describes a kind of rule that Gazelle writes.
type Kind struct {
	Form     Form
	Language scan.Language
	// Generic is set when the language is an attribute.
	Generic bool
}

// IsPlain reports whether the kind is one of Bazel's C++ rules.
func (k Kind) IsPlain() bool { return k.Language == scan.CC && !k.Generic }

// PythonKind is the kind of a Python extension module. Like a program, it ends a link, and no C++ rule depends on it.
const PythonKind = "offload_python_extension"

// Suffixes ends the name of each kind that compiles code for a program.
var Suffixes = map[Form]string{Library: "_library", Binary: "_binary", Test: "_test"}

// Kinds holds the kinds that Gazelle writes, by name.
var Kinds = func() map[string]Kind {
	all := map[string]Kind{
		"device_image":   {Form: Image, Generic: true},
		PythonKind:       {Form: Binary, Generic: true},
		"opencl_library": {Form: Library, Language: scan.OpenCL},
		"opencl_program": {Form: Image, Language: scan.OpenCL},
	}
	for form, suffix := range Suffixes {
		all["offload"+suffix] = Kind{Form: form, Generic: true}
		for _, lang := range []scan.Language{scan.CC, scan.CUDA, scan.HIP, scan.OpenMP} {
			all[lang.String()+suffix] = Kind{Form: form, Language: lang}
		}
	}
	return all
}()

var (
	// readsOnly matches the kinds that check or pack sources, and so own none.
	readsOnly = regexp.MustCompile(`lint|format|tidy|doxygen|diff_test|^pkg_|^copy_file|^copy_to|^write_source`)
	// makesNoCode matches the kinds of other repositories that neither compile nor generate C++.
	makesNoCode = regexp.MustCompile(`^((py|go|sh|java|rust|proto|bzl)_(library|binary|test)|licen[sc]e.*|gazelle.*|buildifier.*|` +
		`.*_(flag|setting|setting_group)|stardoc|build_test|test_suite|constraint_value|platform|toolchain.*|package_group|` +
		`offload_(budget_test|check|check_test|install|targets|condition|variant))$`)
)

// isGenuine reports whether a call is of the rule that its name suggests, and not of a namesake.
func (w *Workspace) isGenuine(call evaluate.Call) bool {
	repo, _, _ := strings.Cut(strings.TrimLeft(call.Module, "@"), "//")
	return call.Origin == evaluate.Native ||
		call.Origin == evaluate.External && (repo == w.RulesRepo || repo == "rules_offload" || repo == w.RulesCCRepo || repo == "rules_cc")
}

// formOf guesses what a kind that Gazelle does not write builds.
func formOf(kind string, call evaluate.Call) Form {
	_, hasSrc := call.Attrs["src"]
	switch {
	case kind == "filegroup" || kind == "genrule" || kind == "configure_file" || kind == "offload_instances" || hasSrc || readsOnly.MatchString(kind) || makesNoCode.MatchString(kind):
		return Files
	case strings.HasSuffix(kind, "_binary"):
		return Binary
	case strings.HasSuffix(kind, "_test"):
		return Test
	}
	return Library
}
