package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/scan"
)

// fileKind is what a file's name says of it.
type fileKind uint8

const (
	other fileKind = iota
	source
	header
	// fragment is text that is only valid where it is included.
	fragment
	assembly
)

type suffix struct {
	kind fileKind
	// hint is the language that the suffix suggests.
	hint scan.Language
	// plain is set when gazelle_cc knows the suffix.
	plain bool
}

var suffixes = map[string]suffix{
	".c": {source, scan.CC, true}, ".cc": {source, scan.CC, true}, ".cpp": {source, scan.CC, true},
	".cxx": {source, scan.CC, true}, ".c++": {source, scan.CC, true}, ".s": {assembly, scan.CC, true},
	".h": {header, scan.CC, true}, ".hh": {header, scan.CC, true}, ".hpp": {header, scan.CC, true},
	".hxx": {header, scan.CC, true},
	".cu":  {source, scan.CUDA, false}, ".cuh": {header, scan.CUDA, false}, ".hip": {source, scan.HIP, false},
	".cl": {source, scan.OpenCL, false}, ".clcpp": {source, scan.OpenCL, false}, ".clh": {header, scan.OpenCL, false},
	".inc": {kind: fragment}, ".inl": {kind: fragment}, ".ipp": {kind: fragment}, ".tcc": {kind: fragment},
	".tpp": {kind: fragment},
}

func kindOf(name string) fileKind { return suffixes[strings.ToLower(path.Ext(name))].kind }

// role is what becomes of a source.
type role uint8

const (
	libraryRole role = iota
	binaryRole
	testRole
	// textRole is for a source that is included and not compiled.
	textRole
	imageRole
	dataRole
)

// file is a file of the tree, or one that a rule generates.
type file struct {
	path   string
	folder *Folder
	suffix
	// stem is the base name without ".cu", ".cu.cc" or the like.
	stem      string
	generated bool
	// treatment is the value of the offload_language directive that matches it.
	treatment string

	// text is nil until the file is lexed, and stays so when it is broken.
	text          *scan.File
	lexed, broken bool
	includes      []*include
	readings      []*reading

	// listed holds the rules that list it, and fixed is set when one of them must keep it.
	listed []*Rule
	fixed  bool
	// textIn holds the rules that list a source as a header.
	textIn []*Rule
	// mentioned is set when a rule has it as data.
	mentioned bool

	// reading is how a source is compiled when it is alone in a target.
	reading *reading
	role    role
	// included is set when the compiler enters it from another file, and users holds in which languages.
	included bool
	users    [scan.Languages]bool
	// includers holds the files that include it in any configuration.
	includers []*file
	// namers holds the files that have its name in a string, and loaders those that have its image's, out.
	namers, loaders []*file
	out             string
	// embedded is set when the header that holds its OpenCL program is included.
	embedded bool

	owners []*Target
}

func (f *file) pkg() *Folder { return f.folder.Package }

func (f *file) isC() bool { return path.Ext(f.path) == ".c" }

// compiles reports whether f is one of t's translation units.
func (t *Target) compiles(f *file) bool {
	return (f.kind == source || f.kind == assembly) && f.role != textRole && t.Form != Files && !slices.Contains(t.borrowed, f)
}

// provider returns the library to depend on for f, preferring one in a language, or nil.
func (f *file) provider(lang scan.Language) (found *Target) {
	for _, t := range f.owners {
		if t.Form == Library && (found == nil || found.Language() != lang && t.Language() == lang) {
			found = t
		}
	}
	return found
}

func (p *Plan) addFolder(d *Folder) {
	p.folders = append(p.folders, d)
	for _, name := range d.Files {
		p.addFile(d, name, false)
	}
	for _, child := range d.Children {
		p.addFolder(child)
	}
	for _, name := range d.Generated {
		p.addFile(d, name, true)
	}
}

func (p *Plan) addFile(d *Folder, name string, generated bool) {
	f := &file{path: path.Join(d.Path, name), folder: d, generated: generated}
	if p.files[f.path] != nil {
		return
	}
	ext := path.Ext(name)
	f.suffix, f.stem = suffixes[strings.ToLower(ext)], strings.TrimSuffix(path.Base(name), ext)
	if inner := suffixes[path.Ext(f.stem)]; f.kind != other && inner.hint.HasQualifiers() {
		f.hint, f.stem = inner.hint, strings.TrimSuffix(f.stem, path.Ext(f.stem))
	}
	if strings.ContainsFunc(f.path, func(r rune) bool { return r < ' ' || r == ':' || r == '\\' }) || name[0] == '@' {
		if f.kind != other {
			d.warn("%q is left out, because no label can name it. Rename it.", f.path)
		}
		return
	}
	for _, t := range d.Settings.Treatments {
		if doublestar.MatchUnvalidated(t.Glob, f.path) {
			f.treatment = t.As
		}
	}
	p.files[f.path] = f
	d.own = append(d.own, f)
	// All are lexed before any is parsed, so that the scanner knows every macro's name from the start.
	if f.kind == source || f.kind == header {
		p.lex(f)
	}
	if f.kind != other {
		p.code = append(p.code, f)
	}
}

// lex reads f, unless it has been read.
func (p *Plan) lex(f *file) {
	if f.lexed || f.generated {
		return
	}
	f.lexed = true
	data, err := p.readFile(f.path)
	if err == nil && path.Ext(f.path) == ".cl" && f.treatment == "" && isOtherCL(data) {
		f.suffix = suffix{}
		return
	}
	if err == nil {
		f.text, err = p.scanner.Lex(f.path, data)
	}
	if err != nil {
		f.fail(err)
		return
	}
	f.text.Note = f
}

func fileOf(text *scan.File) *file { return text.Note.(*file) }

// otherCL matches the first line of code in the other languages that use the suffix .cl: a form or a
// comment of Common Lisp, and a class or a comment of Cool. No OpenCL C starts so.
var otherCL = regexp.MustCompile(`^\x{feff}?\s*(\(|;|#[|+!-]|--|class\s)`)

func isOtherCL(data []byte) bool { return otherCL.Match(data) }

func (p *Plan) readFile(name string) ([]byte, error) {
	info, err := fs.Stat(p.tree, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > scan.MaxFileSize:
		return nil, scan.TooLarge(name)
	default:
		var data []byte
		if data, err = fs.ReadFile(p.tree, name); err == nil {
			return data, nil
		}
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return nil, fmt.Errorf("%s: cannot be read: %w", name, err)
}

func (f *file) fail(err error) {
	if !f.broken {
		f.folder.warn("%v. Rules that list %s keep it; fix the file, or exclude it.", err, path.Base(f.path))
	}
	f.broken = true
}

// readRules notes which rules list each file.
func (p *Plan) readRules() {
	for _, d := range p.folders {
		for _, r := range d.Rules {
			for _, e := range r.Entries {
				f := p.files[e.Path]
				if e.Mention && f != nil {
					f.mentioned = true
				}
				if e.Mention || f != nil && !r.mayOwn(f) {
					continue
				}
				if f == nil || f.generated && f.kind != header {
					r.Opaque = r.Opaque || f != nil || e.Fixed || kindOf(e.Path) == other
				}
				if f != nil && f.kind == source && e.Text {
					f.textIn = append(f.textIn, r)
				} else if f != nil {
					r.list(f)
					f.fixed = f.fixed || e.Fixed
				}
			}
		}
	}
}

func (r *Rule) list(f *file) {
	if !slices.Contains(f.listed, r) {
		r.files, f.listed = append(r.files, f), append(f.listed, r)
	}
}

// mayOwn reports whether listing f makes it r's. A filegroup or a genrule takes a GPU source out of
// the build, but a header or a plain source that one copies must still be compiled.
func (r *Rule) mayOwn(f *file) bool {
	return r.Form != Files || f.kind == source && f.hint != scan.CC || f.treatment == "data"
}
