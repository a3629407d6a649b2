package group

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

var (
	// namingOrder lets programs choose their names first, since people type them.
	namingOrder = map[existing.Form]int{existing.Binary: 1, existing.Test: 2, existing.Library: 3, existing.Image: 4, existing.Files: 5}
	// nameSuffixes ends a name whose stem is taken.
	nameSuffixes = map[existing.Form]string{
		existing.Library: "_lib", existing.Binary: "_bin", existing.Test: "_test", existing.Image: "_image", existing.Files: "_files",
	}
)

// name names the new targets, and puts all in the order to write them.
func (p *grouper) name() {
	for _, t := range p.targets {
		if t.IsNew() && t.pieced {
			t.stem = p.stemOfWhole(t)
		}
	}
	rank := func(t *Target) int {
		if t.IsNew() && t.Language() == scan.OpenCL && t.Form == existing.Image && (t.Out != "" || p.classes.Of(t.Members[0].File).Embedded) {
			return 0 // code spells out the names of its outputs
		}
		return namingOrder[t.Form]
	}
	slices.SortStableFunc(p.targets, func(a, b *Target) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), falseFirst(a.Detached, b.Detached), falseFirst(a.looksPlain(), b.looksPlain()), cmp.Compare(a.stem, b.stem))
	})
	type twin struct {
		form existing.Form
		stem string
		lang scan.Language
	}
	twins, given := map[twin]bool{}, map[string]bool{"all": true, "all-targets": true}
	for _, t := range p.targets {
		twins[twin{t.Form, t.stem, t.Language()}] = true
	}
	for _, t := range p.targets {
		if !t.IsNew() {
			continue
		}
		stem := t.stem
		if stem == "main" && t.Form.IsProgram() && p.BesideGPUCode(t) && p.folder.Path != "" {
			stem = path.Base(p.folder.Path)
		}
		if twins[twin{t.Form, t.stem, scan.CUDA}] && twins[twin{t.Form, t.stem, scan.HIP}] && t.Language().HasQualifiers() {
			stem += "_" + t.Language().String()
		}
		t.Name = t.FreeName(stem, func(name string) bool { return given[name] || p.isTaken(name, t) })
		given[t.Name] = true
	}
	slices.SortStableFunc(p.targets, func(a, b *Target) int { return falseFirst(a.Form == existing.Test, b.Form == existing.Test) })
}

// stemOfWhole returns the name of a library that was pieced together: that of its folder if it holds
// most of the code there, and else that of the header that its files include most.
func (p *grouper) stemOfWhole(t *Target) string {
	var headers, core []*tree.File
	stems := map[string]bool{}
	for _, m := range t.Members {
		if m.Kind == tree.Header {
			headers, stems[m.Stem] = append(headers, m.File), true
		}
		if m.Compiled || !t.Compiles() {
			core = append(core, m.File)
		}
	}
	if len(stems) == 1 {
		return headers[0].Stem
	}
	d := homeOf(core, tree.CommonFolder(core))
	others := slices.DeleteFunc(slices.Clone(d.Files), func(f *tree.File) bool {
		return f.Kind != core[0].Kind || p.classes.Of(f).Role != classify.Library || slices.Contains(core, f)
	})
	for d.Parent != nil && slices.Contains([]string{"src", "source", "include"}, path.Base(d.Path)) {
		d = d.Parent
	}
	if len(core) > max(1, len(others)) && d.Parent != nil {
		return path.Base(d.Path)
	}
	if headers == nil {
		return t.stem
	}
	includers := func(h *tree.File) int { return len(p.classes.Of(h).Includers) }
	return slices.MaxFunc(headers, func(a, b *tree.File) int { return cmp.Or(includers(a)-includers(b), cmp.Compare(b.Path, a.Path)) }).Stem
}

// homeOf returns the deepest folder, from d down, that holds more than three quarters of some files.
func homeOf(files []*tree.File, d *tree.Folder) *tree.Folder {
	for _, child := range d.Children {
		inside := slices.DeleteFunc(slices.Clone(files), func(f *tree.File) bool { return !tree.Within(f.Folder.Path, child.Path) })
		if 4*len(inside) > 3*len(files) {
			return homeOf(files, child)
		}
	}
	return d
}

// looksPlain reports whether the names of t's files alone would lead to its rule, as one of plain C++.
func (t *Target) looksPlain() bool {
	return t.IsPlain() && !slices.ContainsFunc(t.Members, func(m Member) bool {
		return !m.Plain || m.Compiled && t.Form == existing.Library && classify.NamedAsTest(m.File)
	})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// isTaken reports whether something of the package stands in the way of a name for t.
func (p *grouper) isTaken(name string, t *Target) bool {
	pkg, file := p.reader.Existing.Enclosing(p.folder.Path), path.Join(p.folder.Path, name)
	freed := slices.ContainsFunc(p.Removed, func(r *existing.Rule) bool { return r.Label.Pkg == p.folder.Path && r.Label.Name == name })
	// A program's file would be in the way of the outputs of a subfolder of its name.
	blocked := t.Form.IsProgram() && slices.ContainsFunc(p.folder.Children, func(c *tree.Folder) bool { return c.Path == file })
	return p.folder.HasBuildFile && pkg.Uses(name) && !freed || blocked || p.reader.Tree.File(file) != nil
}

// FreeName returns a name for t, made from a stem, that is not taken.
func (t *Target) FreeName(stem string, taken func(string) bool) string {
	// No dot: the rules name their helpers NAME.something.
	stem = cmp.Or(strings.Map(func(r rune) rune {
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '+' {
			return r
		}
		return '_'
	}, stem), "unnamed")
	if t.Form == existing.Test && strings.HasSuffix(t.stem, ".t") {
		stem += "est"
	}
	suffixed := stem + nameSuffixes[t.Form]
	if t.Form == existing.Image && t.Language() == scan.OpenCL {
		suffixed = stem + "_kernels"
	}
	name := stem
	for n := 1; taken(name); n++ {
		if name = suffixed; n > 1 {
			name = fmt.Sprintf("%s_%d", suffixed, n)
		}
	}
	return name
}
