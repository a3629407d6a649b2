package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/scan"
)

// Settings holds the directives that a folder inherits.
type Settings struct {
	// Treatments lists the offload_language directives. The last that matches wins.
	Treatments []Treatment
	// Skipped lists the globs of offload_skip, relative to the root.
	Skipped []string
	// RDC is "on", "off", or anything else to infer it.
	RDC string
	// Defines are written to the rules, and Assumed are not.
	Defines, Assumed []scan.Define
	// Backends holds those among which GPU code is to choose, and BackendDefines the macros of each alone.
	Backends       backend.Set
	BackendDefines [backend.Count][]scan.Define
	// Unresolved is "ignore", "error", or anything else to warn of an include that nothing provides.
	Unresolved string
	// UpdateOnly is set when a folder with no BUILD file must not get one.
	UpdateOnly bool
	// Renaming goes to every library.
	Renaming Renaming
	Plain    PlainSettings
	// Override returns the label that a resolve directive gives to a header. It may be nil.
	Override func(header string) (label.Label, bool)
	// Index returns the target of another repository that has a header. When the workspace does not
	// depend on that module, it returns the module's name alone. It may be nil.
	Index func(header string) (found label.Label, missingModule string)
}

// PlainSettings holds the cc_ directives, which are about plain C and C++.
type PlainSettings struct {
	// Grouping is "directory", "subdirectory", "unit", or "" to choose.
	Grouping string
	// Off is set when plain code gets no rules, and KeepCycles when its rules are never merged.
	Off, KeepCycles bool
	// Unresolved and ParsingErrors are "ignore", "warn", "error" or "".
	Unresolved, ParsingErrors string
	// SourceFolders, IncludeFolders and TestFolders are the patterns of "subdirectory" grouping.
	SourceFolders, IncludeFolders, TestFolders []string
	Platforms                                  []Platform
}

// Gathers reports whether "subdirectory" grouping puts a folder's files in the package above.
func (s PlainSettings) Gathers(d *Folder) bool {
	return s.Grouping == "subdirectory" &&
		(matches(s.SourceFolders, "src", d) || matches(s.IncludeFolders, "include", d) || s.HoldsTests(d))
}

// HoldsTests reports whether a folder's name says that it is for tests.
func (s PlainSettings) HoldsTests(d *Folder) bool {
	return strings.Contains("/"+d.Path+"/", "/test/") || strings.Contains("/"+d.Path+"/", "/tests/") || matches(s.TestFolders, "test", d)
}

func matches(patterns []string, usual string, d *Folder) bool {
	name := path.Base(d.Path)
	return patterns == nil && name == usual ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Platform is a cc_platform directive.
type Platform struct {
	scan.Platform
	// Condition is its key in a select().
	Condition string
}

// Treatment says what to do with the files that match a glob, which is relative to the root.
type Treatment struct {
	Glob string
	// As is the name of a language, "image", "data", or the names of Backends.
	As       string
	Backends backend.Set
}

// Attachment puts the files that match a glob in the target of another. Both are relative to the root.
type Attachment struct {
	Glob, To string
	// Where is the directive's file and line.
	Where string
}

// Renaming holds the values of strip_include_prefix and include_prefix.
type Renaming struct{ Strip, Add string }

// Apply returns the name by which a library of a package lets others include a file, if it gives it one.
func (r Renaming) Apply(pkg, file string) (name string, renamed bool) {
	strip := path.Join("/", pkg, r.Strip)[1:]
	if path.IsAbs(r.Strip) {
		strip = path.Clean(r.Strip)[1:]
	}
	if r == (Renaming{}) || !Within(Parent(file), strip) {
		return "", false
	}
	return path.Join(r.Add, Relative(strip, file)), true
}

// ParseDefine reads NAME or NAME=VALUE.
func ParseDefine(text string) scan.Define {
	name, value, valued := strings.Cut(text, "=")
	if !valued {
		value = "1"
	}
	return scan.Define{Name: name, Value: value}
}

// SpellDefine protects a macro's value from the Make expansion and the word splitting that Bazel applies.
func SpellDefine(define scan.Define) string {
	if define.Value == "1" {
		return define.Name
	}
	value := strings.ReplaceAll(define.Value, "$", "$$")
	if strings.ContainsAny(value, " \t\"'\\") {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return define.Name + "=" + value
}
