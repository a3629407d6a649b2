// Package sources is the stage of the plan that reads code. For each file it tells what its includes
// refer to, and what it defines and uses when it is compiled in some way.
package sources

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Reader answers questions about the files of a tree. It reads each when it is first asked about, and
// always gives the same answer. It is not safe for concurrent use.
type Reader struct {
	Tree      *tree.Tree
	Existing  *existing.Workspace
	Catalogue *libs.Catalogue

	scanner *scan.Scanner
	// texts is indexed by the IDs of files.
	texts []text
	// includes counts the includes that have been resolved.
	includes int
	// declared holds the folders that offload_include_root names, and guessed whether others seem to be roots.
	declared, guessed map[string]bool
	providers         map[string][]provider
	// soleRoots holds the folders that alone satisfy some include, once that is asked. hidden remembers [Reader.HiddenBy].
	soleRoots map[string]bool
	hidden    map[string]string
}

// text is what is known of one file's contents.
type text struct {
	lexed, resolved bool
	// file is nil when the file is not readable, is in another language, or has an error.
	file     *scan.File
	err      error
	includes []*Include
	scans    []*Scan
	branches []scan.Branch
}

// NewReader returns a Reader of the files of a workspace.
func NewReader(w *existing.Workspace, catalogue *libs.Catalogue) *Reader {
	r := &Reader{
		Tree: w.Tree, Existing: w, Catalogue: catalogue, texts: make([]text, len(w.Tree.Files)),
		declared: map[string]bool{}, guessed: map[string]bool{}, providers: map[string][]provider{}, hidden: map[string]string{},
	}
	r.scanner = scan.New(func(line *scan.Include) *scan.File {
		if f := r.resolve(line).File; f != nil {
			return r.Lex(f)
		}
		return nil
	}, w.Versions)
	for _, d := range w.Tree.Folders {
		for _, root := range d.IncludeRoots {
			r.declared[root] = true
		}
	}
	return r
}

// Lex returns the tokens of f, or nil when it has none that can be scanned.
func (r *Reader) Lex(f *tree.File) *scan.File {
	if !r.texts[f.ID].lexed && f.IsReadable() {
		data, err := r.ReadFile(f)
		r.lex(f, data, err)
	}
	return r.texts[f.ID].file
}

// LexAll lexes some files, while another thread reads those that come next.
func (r *Reader) LexAll(files []*tree.File) {
	const readAhead = 8
	files = slices.DeleteFunc(slices.Clone(files), func(f *tree.File) bool { return r.texts[f.ID].lexed || !f.IsReadable() })
	type contents struct {
		data []byte
		err  error
	}
	read := make(chan contents, readAhead)
	go func() {
		for _, f := range files {
			data, err := r.ReadFile(f)
			read <- contents{data, err}
		}
	}()
	for _, f := range files {
		c := <-read
		r.lex(f, c.data, c.err)
	}
}

// lex takes the outcome of reading f.
func (r *Reader) lex(f *tree.File, data []byte, err error) {
	t := &r.texts[f.ID]
	t.lexed = true
	if err == nil && (path.Ext(f.Path) != ".cl" || f.Treatment != "" || !otherCL.Match(data)) {
		t.file, err = r.scanner.Lex(f.Path, data)
	}
	if t.err = err; err != nil {
		t.file = nil
	} else if t.file != nil {
		t.file.Note = f
	}
}

// otherCL matches the first line of code in the other languages that use the suffix .cl: a form or a
// comment of Common Lisp, and a class or a comment of Cool. No OpenCL C starts so.
var otherCL = regexp.MustCompile(`^\x{feff}?\s*(\(|;|#[|+!-]|--|class\s)`)

// IsOtherLanguage reports whether f only shares its suffix with code that Gazelle builds.
func (r *Reader) IsOtherLanguage(f *tree.File) bool {
	return r.Lex(f) == nil && !f.Generated && r.Err(f) == nil
}

// Err returns why f could not be scanned, or nil.
func (r *Reader) Err(f *tree.File) error { return r.texts[f.ID].err }

// FileOf returns the file that some tokens came from, or nil for nil.
func FileOf(tokens *scan.File) *tree.File {
	if tokens == nil {
		return nil
	}
	return tokens.Note.(*tree.File)
}

// ReadFile returns the bytes of f. Unlike the other methods, it is safe for concurrent use.
func (r *Reader) ReadFile(f *tree.File) ([]byte, error) {
	name := cmp.Or(f.Template, f.Path)
	info, err := fs.Stat(r.Existing.Files, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > scan.MaxFileSize:
		return nil, scan.TooLarge(f.Path)
	default:
		var data []byte
		if data, err = fs.ReadFile(r.Existing.Files, name); err == nil {
			return data, nil
		}
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return nil, fmt.Errorf("%s: cannot be read: %w", name, err)
}

// Includes returns the includes of f, whatever conditions they are under. One whose path a macro
// gives is there once a scan has followed it.
func (r *Reader) Includes(f *tree.File) []*Include {
	t := &r.texts[f.ID]
	if tokens := r.Lex(f); tokens != nil && !t.resolved {
		t.resolved = true
		for _, line := range tokens.Includes {
			r.resolve(line)
		}
	}
	return t.includes
}

// Branches returns the stretches of f that are under the same conditions.
func (r *Reader) Branches(f *tree.File) []scan.Branch {
	t := &r.texts[f.ID]
	if tokens := r.Lex(f); tokens != nil && t.branches == nil {
		t.branches = r.scanner.Branches(tokens)
	}
	return t.branches
}

// Conditions returns the conditions of the platforms on which an include is live. all reports that
// it is live on each.
func (r *Reader) Conditions(inc *Include, platforms []tree.Platform) (conditions []string, all bool) {
	for _, p := range platforms {
		if !inc.Conditional || slices.Contains(r.scanner.IncludesOn(inc.Include.From, p.Platform), inc.Include) {
			conditions = append(conditions, p.Condition)
		}
	}
	return conditions, len(conditions) == len(platforms)
}
