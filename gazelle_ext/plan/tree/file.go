package tree

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/ruletables"
	"rules_offload/gazelle_ext/scan"
)

// Kind is what a file's name says of it.
type Kind uint8

// The kinds.
const (
	Other Kind = iota
	Source
	Header
	// Fragment is text that is only valid where it is included.
	Fragment
	Assembly
)

// File is a file of the tree, or one that a rule generates.
type File struct {
	// ID numbers the files of a tree from 0.
	ID     int
	Path   string
	Folder *Folder
	Kind   Kind
	// Hint is the language that the suffix suggests.
	Hint scan.Language
	// Plain is set when Bazel's C++ rules take the file in srcs.
	Plain     bool
	Generated bool
	// Template is the path of the text that a generated source is made from, and which is read in its place, or "".
	Template string
	// Skipped is set when it is to get no rule unless code that has one includes it.
	Skipped bool
	// Stem is the base name without ".cu", ".cu.cc" or the like.
	Stem string
	// Treatment is the value of the offload_language directive that matches it.
	Treatment string
	// Backends holds those that directives ask to build it for. It is empty when one names a single language.
	Backends backend.Set
}

// Template is what a generated source is made from.
type Template struct {
	Path string
	// Like is a name with the suffix of what is made.
	Like string
}

type suffix struct {
	kind  Kind
	hint  scan.Language
	plain bool
}

// suffixes is searched for a suffix as it is spelt, and then in lower case. Bazel knows only the first.
var suffixes = func() map[string]suffix {
	kinds := map[string]Kind{"source": Source, "header": Header, "fragment": Fragment, "assembly": Assembly}
	all := map[string]suffix{}
	for name, row := range ruletables.Suffixes {
		if hint, _ := scan.LanguageNamed(row.Language); row.Claimed {
			all["."+name] = suffix{kinds[row.Kind], hint, row.CCRules}
		}
	}
	return all
}()

// Suffixes lists those of a kind of file that suggest one of some languages. Each has its dot.
func Suffixes(kind Kind, hints ...scan.Language) (found []string) {
	for name, s := range suffixes {
		if s.kind == kind && slices.Contains(hints, s.hint) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found
}

func suffixOf(name string) suffix {
	s, known := suffixes[path.Ext(name)]
	if !known {
		s = suffixes[strings.ToLower(path.Ext(name))]
		s.plain = false
	}
	return s
}

// KindOf returns what a name says of a file.
func KindOf(name string) Kind { return suffixOf(name).kind }

// IsGPUSource reports whether a name is that of a CUDA or HIP source.
func IsGPUSource(name string) bool { return newFile(&Folder{}, name).IsGPUSource() }

// IsGPUSource reports whether f is named as a CUDA or HIP source.
func (f *File) IsGPUSource() bool { return f.Kind == Source && f.Hint.HasQualifiers() }

// IsReadable reports whether f has a text before the build runs.
func (f *File) IsReadable() bool { return !f.Generated || f.Template != "" }

// IsPlain reports whether Bazel's C++ rules take a name in srcs.
func IsPlain(name string) bool { return suffixOf(name).plain }

// StemOf returns the base name of a path without ".cu", ".cu.cc" or the like.
func StemOf(name string) string { return newFile(&Folder{}, name).Stem }

func newFile(d *Folder, name string) *File {
	s := suffixOf(name)
	f := &File{Path: path.Join(d.Path, name), Folder: d, Kind: s.kind, Hint: s.hint, Plain: s.plain}
	f.Stem = strings.TrimSuffix(path.Base(f.Path), path.Ext(name))
	if inner := suffixes[path.Ext(f.Stem)]; f.Kind != Other && inner.hint.HasQualifiers() {
		f.Hint, f.Stem = inner.hint, strings.TrimSuffix(f.Stem, path.Ext(f.Stem))
	}
	return f
}

// IsC reports whether f is named as a C source.
func (f *File) IsC() bool { return path.Ext(f.Path) == ".c" }

// Directed returns the language that a directive gives to f.
func (f *File) Directed() (scan.Language, bool) { return scan.LanguageNamed(f.Treatment) }
