package connect

import (
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// addData gives each target the files and the images that its code opens at run time.
func (g *graph) addData() {
	files := slices.Clone(g.Scope.Consulted)
	for _, d := range g.Scope.Folders {
		files = append(files, d.Files...)
	}
	for _, f := range files {
		class := g.Classes.Of(f)
		if (f.Treatment == "data" || f.Treatment == "image") && class.NamedBy == nil && class.LoadedBy == nil {
			form := map[string]existing.Form{"data": existing.Files, "image": existing.Image}[f.Treatment]
			for _, n := range g.planned {
				if n.Form.IsProgram() && n.Folder == g.Groups.PackageOf(f.Folder) {
					g.addInput(n, f, form)
				}
			}
		}
		for form, openers := range [...][]*tree.File{existing.Image: class.LoadedBy, existing.Files: class.NamedBy} {
			for _, opener := range openers {
				for _, t := range g.Groups.Owners(opener) {
					g.addInput(g.node(t), f, existing.Form(form))
				}
			}
		}
	}
}

// addInput gives n the image of f, or f itself.
func (g *graph) addInput(n *node, f *tree.File, form existing.Form) {
	if n.Form > existing.Test || n.Language() == scan.OpenCL || !n.CanEdit("data") || n.hasData(f.Path) {
		return
	}
	owners := g.Groups.Owners(f)
	if i := slices.IndexFunc(owners, func(o *group.Target) bool {
		return o.Form == form && (form == existing.Image || o.IsNew() || o.Rule.Kind == "filegroup")
	}); i >= 0 {
		to := g.node(owners[i])
		listed := slices.Contains(n.DataTargets, to.Target) || n.anyRule(func(r *existing.Rule) bool { return slices.Contains(r.References, to.Label()) })
		if !listed && g.sees(n, to) && (n.TestOnly || !to.TestOnly) && !slices.Contains(g.below(anyEdge, to), n) {
			n.DataTargets = append(n.DataTargets, to.Target)
		}
		return
	}
	if form != existing.Files || g.Groups.PackageOf(f.Folder) != n.Folder {
		return
	}
	for _, needed := range g.Groups.WithIncludes(f) {
		if !slices.Contains(n.DataFiles, needed) && !n.hasData(needed.Path) {
			n.DataFiles = append(n.DataFiles, needed)
		}
	}
}

func (n *node) hasData(file string) bool {
	return n.anyRule(func(r *existing.Rule) bool {
		return slices.ContainsFunc(r.Entries, func(e existing.Entry) bool { return e.Attr == "data" && e.Path == file })
	})
}
