package edit

import (
	"path"
	"path/filepath"
	"slices"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// startingArchs holds the arch that a new image of some formats starts with.
var startingArchs = map[string]string{"ptx": "compute_80", "cubin": "sm_80"}

func (w writer) writeOptions(kind existing.Kind) {
	t := w.Target
	if pkg := w.Reader.Existing.Package(t.Package); t.IsNew() {
		if (!t.Form.IsProgram() || t.PythonModule) && (pkg == nil || pkg.DefaultVisibility == nil) {
			w.Set["visibility"] = []string{"//visibility:public"}
		}
		if t.ModuleName != t.Name {
			w.setDefault("module_name", t.ModuleName)
		}
		w.setDefault("testonly", w.links.TestOnly && t.Form != existing.Test && (pkg == nil || !pkg.DefaultTestOnly))
	}
	if t.Form == existing.Files {
		return
	}
	w.writeBackends(kind)
	if kind.Generic && t.Language() != scan.CC {
		w.setDefault("language", t.Language().String())
	}
	if w.links.Threads {
		compile := "host_copts"
		if t.Language() == scan.CC && len(t.Languages) == 1 {
			compile = "copts"
		}
		w.Set[compile], w.Set["linkopts"] = []string{"-fopenmp"}, []string{"-fopenmp"}
	}
	if w.links.DeviceLambda && (t.IsNew() || !t.Rule.Has("features")) {
		w.Set["features"] = []string{"cuda_extended_lambda"}
	}
	if t.Form == existing.Image && t.IsNew() && kind.Generic {
		w.setDefault("format", imageFormat(t))
		w.setDefault("out", t.Out)
		w.setDefault("arch", startingArchs[imageFormat(t)])
	}
	if had := t.Rule != nil && t.Rule.RDC; w.links.RDC && !had && !kind.IsPlain() {
		w.Set["rdc"] = true
	} else if had && !w.links.RDC {
		w.Set["rdc"] = nil
	}
	w.setDefault("alwayslink", w.links.AlwaysLink)
	w.writeRenaming()
	w.writeIncludes()
	w.writeDefines()
}

// setDefault sets an attribute that the rule lacks, unless the value is empty.
func (w writer) setDefault(attr string, value any) {
	if t := w.Target; value != "" && value != false && w.Set[attr] == nil && (t.IsNew() || !t.Rule.Has(attr)) {
		w.Set[attr] = value
	}
}

func imageFormat(t *group.Target) string {
	if t.Language() == scan.HIP {
		return "hsaco"
	}
	if format := classify.ImageFormats[path.Ext(t.Out)]; startingArchs[format] != "" {
		return format
	}
	return "fatbin"
}

// writeRenaming gives a library the prefixes of its folder's directives, if Bazel would accept them.
func (w writer) writeRenaming() {
	t, renaming := w.Target, w.Target.Folder.Settings.Renaming
	if t.Form != existing.Library || !t.CanEdit("strip_include_prefix") || !t.CanEdit("include_prefix") ||
		slices.ContainsFunc(t.Members, func(m group.Member) bool {
			_, renamed := renaming.Apply(t.Package, m.Path)
			return !renamed && t.AttrOf(m) == "hdrs"
		}) {
		return
	}
	var had tree.Renaming
	if !t.IsNew() {
		had = t.Rule.Renaming
	}
	if renaming.Strip != "" && renaming.Strip != had.Strip {
		w.Set["strip_include_prefix"] = renaming.Strip
	}
	if renaming.Add != "" && renaming.Add != had.Add {
		w.Set["include_prefix"] = renaming.Add
	}
}

func (w writer) writeIncludes() {
	t, roots := w.Target, slices.Clone(w.links.Includes)
	for _, merged := range t.Merged {
		roots = append(roots, merged.Includes...)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		if root == "" { // Bazel refuses the root in includes
			if t.Form == existing.Library && (t.IsNew() || t.Rule.Renaming == tree.Renaming{}) {
				w.setDefault("strip_include_prefix", "/")
			}
		} else if t.IsNew() || !slices.Contains(t.Rule.Includes, root) {
			relative, _ := filepath.Rel("/"+t.Package, "/"+root) // both are absolute
			w.Add["includes"] = append(w.Add["includes"], filepath.ToSlash(relative))
		}
	}
}

func (w writer) writeDefines() {
	t := w.Target
	var had []string
	if !t.IsNew() {
		had = t.Rule.PublicDefines
	}
	for _, define := range t.Folder.Settings.Defines {
		if text := tree.SpellDefine(define); !slices.Contains(had, text) && t.CanEdit("defines") {
			w.Add["defines"] = append(w.Add["defines"], text)
			for _, old := range had {
				if tree.ParseDefine(old).Name == define.Name {
					w.Drop["defines"] = append(w.Drop["defines"], old)
				}
			}
		}
	}
}
