package group

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// namedByLabel matches the files that load(), MODULE.bazel and repository rules name by their labels,
// which a new package would change.
var namedByLabel = regexp.MustCompile(`\.(bzl|patch|diff|BUILD|bazel|tpl)$|^BUILD\.`)

// formPackages maps each folder to the one whose BUILD file lists its files. A folder that has none gets
// one, unless Bazel would refuse its name, it would take files from a rule above, or a rule must list its files together with others.
func formPackages(r *sources.Reader, scope tree.Scope, classes *classify.Classes, united map[*tree.Folder]bool) map[*tree.Folder]*tree.Folder {
	joins := map[*tree.Folder]bool{}
	joinUpTo := func(from, pkg *tree.Folder) {
		for ; from != pkg && !from.HasBuildFile; from = from.Parent {
			joins[from] = true
		}
	}
	for _, d := range scope.Folders {
		if d.Region != d && d.Region.HasBuildFile && slices.ContainsFunc(d.FileNames, namedByLabel.MatchString) {
			joinUpTo(d, d.Region)
		}
		for _, a := range d.Attachments {
			for _, f := range attached(d, a) {
				joinUpTo(f.Folder, d)
			}
		}
		if include, src := child(d, "include"), child(d, "src"); include != nil && (holdsGPUSource(classes, d, false) || holdsGPUSource(classes, src, true)) {
			joinAll(include, joins)
			joinAll(src, joins)
		}
	}
	packages := map[*tree.Folder]*tree.Folder{}
	for _, d := range scope.Folders {
		packages[d] = d
		if d.Region == d {
			continue
		}
		above := r.Existing.Enclosing(d.Path)
		gathered := d.Settings.Plain.Gathers(d) && !classes.HasGPUCode(d) && !classes.HasGPUCode(d.Parent)
		unnameable := strings.ContainsFunc(d.Path, func(r rune) bool { return r >= unicode.MaxASCII }) // a file's name may have such letters
		if joins[d] || united[d] || gathered || unnameable || d.Settings.UpdateOnly || above.Pins(d.Path) || above.Doubt != "" {
			packages[d] = packages[d.Parent]
		}
	}
	return packages
}

// child returns the subfolder of a name, if it has no BUILD file.
func child(d *tree.Folder, name string) *tree.Folder {
	for _, c := range d.Children {
		if path.Base(c.Path) == name && !c.HasBuildFile {
			return c
		}
	}
	return nil
}

func holdsGPUSource(classes *classify.Classes, d *tree.Folder, orBelow bool) bool {
	if d == nil {
		return false
	}
	return slices.ContainsFunc(d.Files, func(f *tree.File) bool { return classes.Of(f).Language() != scan.CC }) ||
		orBelow && slices.ContainsFunc(d.Children, func(c *tree.Folder) bool { return !c.HasBuildFile && holdsGPUSource(classes, c, true) })
}

func joinAll(d *tree.Folder, joins map[*tree.Folder]bool) {
	if d != nil && !d.HasBuildFile {
		joins[d] = true
		for _, c := range d.Children {
			joinAll(c, joins)
		}
	}
}

// attached returns the code from d down that an attachment matches, and the file that it is attached to.
func attached(d *tree.Folder, a tree.Attachment) (files []*tree.File) {
	for _, f := range d.Files {
		if f.Path == a.To || (f.Kind == tree.Source || f.Kind == tree.Header) && doublestar.MatchUnvalidated(a.Glob, f.Path) {
			files = append(files, f)
		}
	}
	for _, c := range d.Children {
		files = append(files, attached(c, a)...)
	}
	return files
}
