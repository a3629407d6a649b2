// Package plan decides which targets a source tree needs, and what each depends on.
//
// It plans the whole tree at once, because relocatable device code (RDC) is a property of both sides
// of a call, wherever they are. That also makes a run on one folder agree with a run on all. It reads
// sources but no BUILD file: the caller describes those with [Folder] and [Rule], and writes the
// resulting [Target] values.
package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/scan"
)

// Folder is a folder of the tree. The caller sets the fields up to Override.
type Folder struct {
	// Path is relative to the root, which has "".
	Path     string
	Parent   *Folder
	Children []*Folder
	// Files and Generated hold the names of its source files and of its rules' outputs.
	Files, Generated []string
	HasBuildFile     bool
	// Untouched is set when Gazelle has been told to leave the folder alone.
	Untouched bool
	Settings  Settings
	// IncludeRoots and Attachments come from the folder's own directives.
	IncludeRoots []string
	Attachments  []Attachment
	Rules        []*Rule
	// Override returns the label that a resolve directive gives to a header.
	Override func(header string) (label.Label, bool)

	// Package is the folder whose BUILD file lists this folder's files.
	Package *Folder
	// Targets holds the targets of a package, those of hand-written rules too.
	Targets  []*Target
	Warnings []string

	own []*file // the files in the folder itself
	// members holds the files of a package, in path order.
	members []*file
	// gpu is set when a file in it is GPU code or includes a vendor's header.
	gpu bool
	// fine is set when one library for all its plain files would close a cycle.
	fine bool
	// vendors counts, by language, the sources here and below whose name or directive settles it.
	vendors [scan.Languages]int
	names   map[string]bool
}

func (d *Folder) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// HasGPUCode reports whether a file of the package is GPU code or includes a vendor's header.
func (d *Folder) HasGPUCode() bool { return d.gpu }

// relative returns the path from d of something below it.
func (d *Folder) relative(below string) string {
	if d.Path == "" {
		return below
	}
	return below[len(d.Path)+1:]
}

// Settings holds the directives that a folder inherits.
type Settings struct {
	// Treatments lists the offload_language directives. The last that matches wins.
	Treatments []Treatment
	// RDC is "on", "off", or anything else to infer it.
	RDC string
	// Defines are written to the rules, and Assumed are not.
	Defines, Assumed []scan.Define
	// UpdateOnly is set when a folder with no BUILD file must not get one.
	UpdateOnly bool
	// PlainGrouping is the value of gazelle_cc's cc_group, if any, and NoPlain is set by "cc_generate false".
	PlainGrouping string
	NoPlain       bool
	// Renaming comes from gazelle_cc's directives, and goes to every library.
	Renaming Renaming
}

// Treatment says what to do with the files that match a glob, which is relative to the root.
type Treatment struct {
	Glob string
	// As is the name of a language, "image" or "data".
	As string
}

// Attachment puts the files that match a glob in the target of another. Both are relative to the root.
type Attachment struct {
	Glob, To string
	// Where is the directive's file and line.
	Where string
}

// Form is what a target builds.
type Form uint8

// The forms.
const (
	Library Form = iota
	Binary
	Test
	// Image is device code in a file of its own, which a program loads at run time.
	Image
	// Files is a set of files that are not compiled.
	Files
)

func (f Form) isProgram() bool { return f == Binary || f == Test }

// Author says who writes a rule.
type Author uint8

// The authors.
const (
	// Planner is this package.
	Planner Author = iota
	// Plain is gazelle_cc.
	Plain
	// Person stands for every rule that Gazelle must leave alone.
	Person
)

// Rule is a rule in a BUILD file.
type Rule struct {
	Name string
	// Author is Plain for each rule of a C++ kind, though the planner may take it over.
	Author Author
	Form   Form
	// Languages lists each value that its language can take. It is empty when the rule does not say.
	Languages []scan.Language
	// Generic is set for a kind that takes its language from an attribute.
	Generic bool
	Entries []Entry
	// Computed is set when its files are not plain lists, and Opaque when some of them are unknown.
	Computed, Opaque bool
	// Deps lists its dependencies, and FixedDeps those of them that Gazelle cannot remove.
	Deps, FixedDeps []label.Label
	Defines         []scan.Define
	// Includes lists its include folders, relative to the root.
	Includes []string
	Renaming Renaming
	// RDC is set when it holds RDC, and FixedRDC when Gazelle cannot change that.
	RDC, FixedRDC bool
	// Sealed is set when it does a device link for those that depend on it.
	Sealed bool

	files  []*file
	target *Target
}

// Renaming holds the values of strip_include_prefix and include_prefix.
type Renaming struct{ Strip, Add string }

// Entry is a file that a rule lists.
type Entry struct {
	// Path is relative to the root.
	Path string
	// Fixed is set when the entry cannot be removed.
	Fixed bool
	// Mention is set when the rule only refers to the file, as data for one, and does not own it.
	Mention bool
	// Text is set when the rule has it as a header, and so would not compile it.
	Text bool
}

// Target is a rule as it should be.
type Target struct {
	Package *Folder
	Name    string
	Author  Author
	Form    Form
	// Languages has one element, unless a rule chooses its language with select().
	Languages []scan.Language
	// Rule is the rule that it already has, if any, and Merged lists the rules that join that one.
	Rule   *Rule
	Merged []*Rule

	RDC bool
	// KeepRDC is set when a source that could not be read may be the reason for a rule's RDC.
	KeepRDC bool
	// DeviceLink is set for a program that reaches RDC.
	DeviceLink bool
	// AlwaysLink is set for a library that the libraries it depends on call back.
	AlwaysLink bool
	// Partial is set when some of its sources are unknown, so that no dependency may be dropped.
	Partial bool
	// Includes lists the include folders that its headers need, relative to the root.
	Includes []string
	Deps     []Dep
	// NeedsMain is set for a test whose framework has to supply main.
	NeedsMain bool
	// DataFiles, relative to the package, and DataTargets are what its code opens at run time.
	DataFiles   []string
	DataTargets []*Target
	// Out is the name by which programs open an image, if any does.
	Out string

	files []*file
	// borrowed holds those of its files that it includes and another target compiles.
	borrowed []*file
	// stem is the preferred name of a new target.
	stem     string
	readings []*reading
	edges    []edge
	offloads bool // it reaches OpenMP target regions
	merged   bool // into another target
}

// Language returns the target's language: the first for a GPU, if it has several.
func (t *Target) Language() scan.Language {
	for _, lang := range t.Languages {
		if lang != scan.CC {
			return lang
		}
	}
	return scan.CC
}

// Label returns the target's label in the main repository.
func (t *Target) Label() label.Label { return label.New("", t.Package.Path, t.Name) }

// Sources returns the target's files for each attribute, relative to its package.
func (t *Target) Sources() (srcs, hdrs, textual []string) {
	for _, f := range t.files {
		name := t.Package.relative(f.path)
		switch compiled := t.compiles(f); {
		case compiled, t.Form == Files, f.kind == header && t.Form != Library:
			srcs = append(srcs, name)
			if compiled && f.included && t.Form == Library {
				textual = append(textual, name)
			}
		case f.kind == header:
			hdrs = append(hdrs, name)
		default:
			textual = append(textual, name)
		}
	}
	return srcs, hdrs, textual
}

// ExceedsCC reports whether a C++ target needs what only the offload kinds do: a device link, or
// compiling a source whatever its suffix.
func (t *Target) ExceedsCC() bool {
	return t.Language() == scan.CC && (t.DeviceLink || slices.ContainsFunc(t.files, func(f *file) bool { return !f.plain && t.compiles(f) && f.treatment == "cc" }))
}

// IsText reports whether t has a source, given by its path from the root, that it only includes.
func (t *Target) IsText(path string) bool {
	return slices.ContainsFunc(t.files, func(f *file) bool { return f.path == path && f.kind == source && t.Form != Files && !t.compiles(f) })
}

// Dep is one reason to depend on something. When Target, Library and Label are all unset, nothing
// that the planner knows provides Include.
type Dep struct {
	Target *Target
	// Library is a name in @rules_offload//rules/libs.
	Library string
	// Label comes from a resolve directive.
	Label label.Label
	// Include is the line that needs it. It is nil when only the linker does.
	Include *scan.Include
	// Public is set when a header needs it.
	Public bool
	// Optional is set when only another configuration needs it: it may stay, but is not added.
	Optional bool
}

// within reports whether a path is dir or lies below it.
func within(p, dir string) bool {
	return dir == "" || strings.HasPrefix(p, dir) && (len(p) == len(dir) || p[len(dir)] == '/')
}

// parent is path.Dir with "" for the root.
func parent(p string) string {
	dir, _ := path.Split(p)
	return strings.TrimSuffix(dir, "/")
}
