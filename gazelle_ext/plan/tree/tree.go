// Package tree describes the folders and files of a workspace by their names and directives alone.
// Every stage of the plan starts from it.
package tree

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/scan"
)

// Tree is a workspace, less what Gazelle has been told to exclude.
type Tree struct {
	// Name names a library of the root folder.
	Name string
	// Folders lists parents before their children.
	Folders []*Folder
	// Files lists the files in the order of their IDs.
	Files    []*File
	Warnings []report.Warning

	folders    map[string]*Folder
	files      map[string]*File
	byBaseName map[string][]*File
}

// Folder is a folder of the tree. The caller of [New] sets the fields up to Attachments.
type Folder struct {
	// Path is relative to the root, which has "".
	Path     string
	Parent   *Folder
	Children []*Folder
	// FileNames and Outputs hold the names of its files, and of those that its rules plainly generate.
	FileNames, Outputs []string
	// Templates holds those of its generated GPU sources, by their names.
	Templates    map[string]Template
	HasBuildFile bool
	// Untouched is set when Gazelle has been told to leave the folder alone.
	Untouched bool
	Settings  *Settings
	// IncludeRoots and Attachments come from the folder's own directives.
	IncludeRoots []string
	Attachments  []Attachment

	Files []*File
	// Region is the nearest folder, from this one up, that has a BUILD file, or else the root. Only its
	// rules can list this folder's files.
	Region *Folder
	// cuda and hip count the sources here and below whose name or directive gives them that language.
	cuda, hip int
}

// New indexes the folders from root down.
func New(name string, root *Folder) *Tree {
	t := &Tree{Name: name, folders: map[string]*Folder{}, files: map[string]*File{}, byBaseName: map[string][]*File{}}
	t.addFolder(root)
	return t
}

func (t *Tree) addFolder(d *Folder) {
	t.Folders, t.folders[d.Path] = append(t.Folders, d), d
	if d.Region = d; !d.HasBuildFile && d.Parent != nil {
		d.Region = d.Parent.Region
	}
	for _, name := range d.FileNames {
		t.addFile(d, name, false)
	}
	for _, child := range d.Children {
		t.addFolder(child)
	}
	for _, name := range d.Outputs {
		t.addFile(d, name, true)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Templates)) {
		t.addFile(d, name, true)
	}
}

func (t *Tree) addFile(d *Folder, name string, generated bool) {
	f := newFile(d, name)
	if template, ok := d.Templates[name]; ok && generated {
		like := newFile(d, template.Like)
		f.Kind, f.Hint, f.Template = like.Kind, like.Hint, template.Path
	}
	if t.files[f.Path] != nil {
		return
	}
	if strings.ContainsFunc(f.Path, func(r rune) bool { return r < ' ' || r == ':' || r == '\\' }) || strings.HasPrefix(name, "@") || name == "" {
		if f.Kind != Other {
			t.Warnings = append(t.Warnings, report.New(report.BadFile, d.Path, "%q is left out, because no label can name it. Rename it.", f.Path))
		}
		return
	}
	f.Backends = d.Settings.Backends
	for _, treatment := range d.Settings.Treatments {
		if doublestar.MatchUnvalidated(treatment.Glob, f.Path) {
			f.Treatment, f.Backends = treatment.As, treatment.Backends
		}
	}
	f.Skipped = slices.ContainsFunc(d.Settings.Skipped, func(glob string) bool { return doublestar.MatchUnvalidated(glob, f.Path) })
	f.ID, f.Generated = len(t.Files), generated
	t.Files, d.Files, t.files[f.Path] = append(t.Files, f), append(d.Files, f), f
	base := path.Base(f.Path)
	t.byBaseName[base] = append(t.byBaseName[base], f)
	lang, directed := f.Directed()
	if !directed {
		lang = f.Hint
	}
	for ; d != nil && f.Kind == Source && !f.Skipped; d = d.Parent {
		switch lang {
		case scan.CUDA:
			d.cuda++
		case scan.HIP:
			d.hip++
		}
	}
}

// Folder returns the folder at a path, or nil.
func (t *Tree) Folder(path string) *Folder { return t.folders[path] }

// File returns the file at a path, or nil.
func (t *Tree) File(path string) *File { return t.files[path] }

// Namesakes returns the files whose paths end in name, as that of an included file would.
func (t *Tree) Namesakes(name string) (found []*File) {
	for name = path.Clean(name); strings.HasPrefix(name, "../"); {
		name = name[len("../"):]
	}
	for _, f := range t.WithBaseName(path.Base(name)) {
		if rest, ok := strings.CutSuffix(f.Path, name); ok && (rest == "" || strings.HasSuffix(rest, "/")) {
			found = append(found, f)
		}
	}
	return found
}

// WithBaseName returns the files that have a name, in whatever folder.
func (t *Tree) WithBaseName(name string) []*File { return t.byBaseName[name] }

// HasGPUSources reports whether a name or a directive makes any source CUDA or HIP.
func (t *Tree) HasGPUSources() bool { return t.Folders[0].cuda+t.Folders[0].hip > 0 }

// UsualVendor returns the GPU language of the sources nearest to d.
func (d *Folder) UsualVendor() scan.Language {
	for ; d != nil && (d.cuda == 0 || d.hip > d.cuda); d = d.Parent {
		if d.hip > d.cuda {
			return scan.HIP
		}
	}
	return scan.CUDA
}

// Scope is the part of a tree that one plan looks at.
type Scope struct {
	// Folders lists those whose rules are planned, parents first. It holds whole regions.
	Folders []*Folder
	// Consulted lists the files of other folders that bear on those rules.
	Consulted []*File
}
