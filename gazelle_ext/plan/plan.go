package plan

import (
	"io/fs"
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/scan"
)

// PlainGroup is a rule that gazelle_cc would write.
type PlainGroup struct {
	Name string
	Form Form
	// Files are relative to the package.
	Files []string
	// Target is set by the planner.
	Target *Target
}

// PlainRequest asks gazelle_cc for the rules of a package.
type PlainRequest struct {
	Package *Folder
	// Files are relative to the package, and Rules are the only ones that gazelle_cc may see.
	Files []string
	Rules []*Rule
	// ByUnit asks for a library for each header, in place of one for the folder.
	ByUnit bool
	// Subfolders names those that gazelle_cc may read by itself, under "cc_group subdirectory".
	Subfolders []string
}

// Plan holds the decisions about one tree. They are stored in its folders.
type Plan struct {
	tree      fs.FS
	catalogue *libs.Catalogue
	plain     func(PlainRequest) []*PlainGroup
	scanner   *scan.Scanner

	// folders lists parents before their children.
	folders []*Folder
	files   map[string]*file
	// code lists the files that are C, C++ or GPU code, by their name or because they are included.
	code []*file
	// declared holds the include roots that come before all others.
	declared            map[string]bool
	roots, guessedRoots nearest[provider]
	// namesakes indexes every file by its base name, once a hint needs that.
	namesakes nearest[*file]
	// damaged is set when a file that some rule lists could not be scanned.
	damaged bool
}

// New plans the tree below root. It calls plain for the files that it leaves to gazelle_cc.
func New(tree fs.FS, root *Folder, catalogue *libs.Catalogue, plain func(PlainRequest) []*PlainGroup) *Plan {
	p := &Plan{
		tree: tree, catalogue: catalogue, plain: plain,
		files: map[string]*file{},
	}
	p.scanner = scan.New(p.enter)
	p.addFolder(root)
	p.readRules()
	p.findRoots()
	p.detectLanguages()
	p.assignRoles()
	p.formPackages()
	for _, d := range slices.Backward(p.folders) { // gazelle_cc expects children first
		if d.Package == d {
			p.group(d)
			p.askPlain(d)
			d.nameTargets()
		}
	}
	l := p.link()
	for p.mergeCycles() || p.refinePlain() {
		l = p.link()
	}
	l.breakCycles()
	l.decideRDC()
	l.findDeviceLinks()
	l.report()
	p.addData()
	return p
}

// targets returns every target, in a stable order.
func (p *Plan) targets() (all []*Target) {
	for _, d := range p.folders {
		all = append(all, d.Targets...)
	}
	return all
}

// Provider returns the library that has a header, given by its path from the root, or nil.
func (p *Plan) Provider(header string) *Target {
	if f := p.files[header]; f != nil {
		return f.provider(scan.CC)
	}
	return nil
}

// IsGone reports whether a path from the root names source code that is missing or excluded.
func (p *Plan) IsGone(path string) bool {
	return p.files[path] == nil && kindOf(path) != other
}

// HasMoved reports whether a file that t's rule lists is no longer t's.
func (p *Plan) HasMoved(path string, t *Target) bool {
	f := p.files[path]
	return f != nil && (len(f.owners) > 0 || f.role == dataRole) && !slices.Contains(f.owners, t)
}
