package frombuild

import (
	"os"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// place is a file or a folder of the project. One that the build makes is the same place in each back end's folder.
type place struct {
	// path is relative to the root, or if it is generated to the build folder.
	path      string
	generated bool
	// project is the top of the sources of the build that generates it.
	project string
}

// file is a source, or something that one includes.
type file struct {
	place
	// copies holds where each back end's build has put a generated file, or will.
	copies each[string]
	// maker is the rule that generates it.
	maker *maker
	// owner is the rule that has it as a header, and users those whose sources may include it.
	owner *rule
	users set[use]
}

// use is a rule under one back end.
type use struct {
	*rule
	backend backend.Backend
}

// source is one compile, scanned.
type source struct {
	*oldbuild.Compile
	*scan.Unit
	file   *file
	search *search
	// only holds its only_archs.
	only []string
	// taken lists the includes that the compiler follows, and possible those that it may under any macros.
	taken, possible []inclusion
}

// reader finds and scans the files of some builds.
type reader struct {
	root      string
	tree      *tree.Tree
	catalogue *libs.Catalogue
	scanner   *scan.Scanner
	// current is the search of the source that is being scanned.
	current  *search
	searches map[string]*search
	tokens   map[string]*scan.File
	files    map[place]*file
	// all lists the files in the order in which they were met.
	all []*file
}

func newReader(in Input) *reader {
	r := &reader{
		root: in.Root, tree: in.Existing.Tree, catalogue: in.Catalogue,
		searches: map[string]*search{}, tokens: map[string]*scan.File{}, files: map[place]*file{},
	}
	r.scanner = scan.New(func(inc *scan.Include) *scan.File { return r.lex(r.resolve(r.current, inc).at) }, in.Existing.Versions)
	return r
}

// placeOf returns where a path of a build lies. What FetchContent has downloaded is not of the project.
func (r *reader) placeOf(b *oldbuild.Build, at string) (_ place, ofProject bool) {
	if b.Folder != "" && tree.Within(at, b.Folder) {
		p := place{tree.Relative(b.Folder, at), true, b.Source}
		return p, !tree.Within(p.path, "_deps")
	}
	if tree.Within(at, r.root) {
		return place{path: tree.Relative(r.root, at)}, true
	}
	return place{}, false
}

func (r *reader) fileAt(p place) *file {
	if r.files[p] == nil {
		r.files[p] = &file{place: p}
		r.all = append(r.all, r.files[p])
	}
	return r.files[p]
}

// fileOf returns the file of the project at a path, or nil. A generated one need not have been made yet.
func (r *reader) fileOf(s *search, at string) *file {
	p, ofProject := r.placeOf(s.build, at)
	if !ofProject || !p.generated && r.tree.File(p.path) == nil {
		return nil
	}
	f := r.fileAt(p)
	if p.generated {
		f.copies[s.backend] = at
	}
	return f
}

func isFile(at string) bool {
	info, err := os.Stat(at)
	return err == nil && info.Mode().IsRegular()
}

// readSmall reads a file, unless it is too large to be code.
func readSmall(at string) (text string, ok bool) {
	if info, err := os.Stat(at); err != nil || !info.Mode().IsRegular() || info.Size() > scan.MaxFileSize {
		return "", false
	}
	data, err := os.ReadFile(at)
	return string(data), err == nil
}

// lex returns nil for a file that cannot be scanned. The plan reports those of the tree.
func (r *reader) lex(at string) *scan.File {
	tokens, known := r.tokens[at]
	if !known {
		if text, ok := readSmall(at); ok {
			if lexed, err := r.scanner.Lex(at, []byte(text)); err == nil {
				tokens = lexed
			}
		}
		r.tokens[at] = tokens
	}
	return tokens
}

// years gives the value of __cplusplus under each standard.
var years = map[string]string{"98": "199711L", "03": "199711L", "11": "201103L", "14": "201402L", "17": "201703L", "20": "202002L", "2a": "202002L", "23": "202302L"}

// read scans a compile. It returns nil when its file is not of the project.
func (r *reader) read(b *oldbuild.Build, of backend.Backend, c *oldbuild.Compile) *source {
	s := &source{Compile: c, Unit: &scan.Unit{}, search: r.searchOf(b, of, c.Includes)}
	if s.file = r.fileOf(s.search, c.File); s.file == nil {
		return nil
	}
	var macros []scan.Define
	if _, year, _ := strings.Cut(c.Standard, "++"); years[year] != "" {
		macros = append(macros, scan.Define{Name: "__cplusplus", Value: years[year]})
	}
	if slices.Contains(c.Both, "-fopenmp") || slices.Contains(c.Host, "-fopenmp") {
		macros = append(macros, scan.Define{Name: "_OPENMP", Value: "201511"})
	}
	for _, define := range c.Defines {
		macros = append(macros, tree.ParseDefine(define))
	}
	if tokens := r.withForced(c); tokens != nil {
		r.current = s.search
		if unit, err := r.scanner.Translate(tokens, c.Language, macros); err == nil {
			s.Unit = unit
		}
		for _, inc := range s.Unit.Includes {
			s.taken = append(s.taken, inclusion{inc, r.resolve(s.search, inc)})
		}
		r.expectGenerated(s)
		s.possible = r.follow(s.search, slices.Concat(tokens.Includes, s.Unit.Includes))
	}
	return s
}

// withForced returns the tokens of a compile's source, with a line in front for each forced include.
func (r *reader) withForced(c *oldbuild.Compile) *scan.File {
	if c.Forced == nil || r.lex(c.File) == nil {
		return r.lex(c.File)
	}
	text, _ := readSmall(c.File) // it has been lexed
	lines := "#include <" + strings.Join(c.Forced, ">\n#include <") + ">\n"
	tokens, err := r.scanner.Lex(c.File, []byte(lines+strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil
	}
	return tokens
}
