package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/scan"
)

// formPackages decides which folders get a BUILD file. One that has none joins its parent's package
// when a rule must list its files together with others.
func (p *Plan) formPackages() {
	joins := map[*Folder]bool{}
	// joinUpTo keeps f in the package of d.
	joinUpTo := func(f *file, d *Folder) {
		for at := f.folder; at != d && at != nil && within(at.Path, d.Path); at = at.Parent {
			joins[at] = true
		}
	}
	for _, d := range p.folders {
		for _, r := range d.Rules {
			for _, e := range r.Entries {
				if f := p.files[e.Path]; f != nil && !d.leavesSubfolders() {
					joinUpTo(f, d)
				}
			}
		}
		for _, a := range d.Attachments {
			for _, f := range p.attached(d, a) {
				joinUpTo(f, d)
			}
		}
		if include, src := d.child("include"), d.child("src"); include != nil && (d.holdsGPUSource(false) || src.holdsGPUSource(true)) {
			include.joinAll(joins)
			src.joinAll(joins)
		}
	}
	for _, d := range p.folders {
		d.Package = d
		if d.Parent != nil && !d.HasBuildFile && (joins[d] || d.Settings.UpdateOnly) {
			d.Package = d.Parent.Package
		}
		d.Package.members = append(d.Package.members, d.own...)
		d.Package.gpu = d.Package.gpu || d.gpu
		if d.Package != d {
			d.Package.Warnings, d.Warnings = append(d.Package.Warnings, d.Warnings...), nil
		}
	}
	for _, d := range p.folders {
		slices.SortFunc(d.members, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	}
}

// child returns the subfolder of a name, if it has no BUILD file.
func (d *Folder) child(name string) *Folder {
	for _, child := range d.Children {
		if path.Base(child.Path) == name && !child.HasBuildFile {
			return child
		}
	}
	return nil
}

func (d *Folder) holdsGPUSource(orBelow bool) bool {
	if d == nil {
		return false
	}
	return slices.ContainsFunc(d.own, func(f *file) bool { return f.kind == source && f.reading.lang != scan.CC }) ||
		orBelow && slices.ContainsFunc(d.Children, func(c *Folder) bool { return !c.HasBuildFile && c.holdsGPUSource(true) })
}

func (d *Folder) joinAll(joins map[*Folder]bool) {
	if d != nil && !d.HasBuildFile {
		joins[d] = true
		for _, child := range d.Children {
			child.joinAll(joins)
		}
	}
}

// leavesSubfolders reports whether gazelle_cc itself gathers the files of d's subfolders. It cannot be
// kept from any of them, so it may do that only where there is no GPU code.
func (d *Folder) leavesSubfolders() bool {
	return d.Settings.PlainGrouping == "subdirectory" && !d.gpu &&
		!slices.ContainsFunc(d.Children, func(c *Folder) bool { return !c.HasBuildFile && c.gpu })
}

// attached returns the code below d that a matches, and the file that it is attached to.
func (p *Plan) attached(d *Folder, a Attachment) (files []*file) {
	for _, f := range d.own {
		if f.path == a.To || (f.kind == source || f.kind == header) && doublestar.MatchUnvalidated(a.Glob, f.path) {
			files = append(files, f)
		}
	}
	for _, child := range d.Children {
		files = append(files, p.attached(child, a)...)
	}
	return files
}
