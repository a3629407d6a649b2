package frombuild

import (
	"path"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// ruleCall writes the attributes of a rule. What it gets from its dependencies is left out.
func (w *writer) ruleCall(r *rule) *call {
	own := w.backendsOf(r)
	// in returns the back ends in which r has sources in some languages, or in any.
	in := func(languages ...scan.Language) []backend.Backend {
		return slices.DeleteFunc(slices.Clone(own), func(b backend.Backend) bool {
			return r.options(b) == nil || languages != nil && !slices.Contains(languages, r.options(b).Language)
		})
	}
	c := w.newCall(w.kindOf(r), r.label.Name)
	if existing.Kinds[c.kind()].Generic && r.isGPU() {
		c.set("language", c.choose(in(), func(b backend.Backend) bzl.Expr { return text(r.options(b).Language.String()) }))
	}
	w.setFiles(c, r)
	w.setOptions(c, r, in)
	c.set("includes", c.lists(own, func(b backend.Backend) (dirs []string) {
		for _, dir := range r.gives[b] {
			if !slices.ContainsFunc(r.reached(b).list[1:], func(below *rule) bool { return slices.Contains(below.gives[b], dir) }) {
				dirs = append(dirs, strings.ReplaceAll(relative(r.label.Pkg, dir.path), "$", "$$"))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(dirs)))
	})...)
	c.set("deps", c.lists(own, func(b backend.Backend) (labels []string) {
		for _, dep := range r.deps[b] {
			if !slices.ContainsFunc(r.deps[b], func(other *rule) bool { return other != dep && other.reached(b).has[dep] }) {
				labels = append(labels, dep.label.Rel("", r.label.Pkg).String())
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(append(labels, uninherited(r, b, func(r *rule) []string { return r.outside[b] })...))))
	})...)
	if r.form == existing.Image {
		w.setImage(c, r)
		return c
	}
	c.set("linkopts", c.lists(own, func(b backend.Backend) []string {
		return uninherited(r, b, func(r *rule) []string { return r.linkopts[b] })
	})...)
	if r.whole {
		c.set("alwayslink", boolean(true))
	}
	if r.plugin {
		c.set("linkshared", boolean(true))
	}
	if r.form == existing.Library {
		w.setVisibility(c, r.label.Pkg)
	}
	return c
}

// uninherited returns the values of a rule that no rule below it has.
func uninherited(r *rule, b backend.Backend, values func(*rule) []string) []string {
	return slices.DeleteFunc(slices.Clone(values(r)), func(value string) bool {
		return slices.ContainsFunc(r.reached(b).list[1:], func(below *rule) bool { return slices.Contains(values(below), value) })
	})
}

func (w *writer) kindOf(r *rule) string {
	if r.form == existing.Image {
		return "device_image"
	}
	var languages set[scan.Language]
	plain := true
	for _, s := range slices.Concat(r.sources[:]...) {
		languages.add(s.Language)
		plain = plain && tree.IsPlain(s.File)
	}
	prefix := "offload"
	if !r.isGPU() && plain {
		prefix = "cc"
	} else if r.isGPU() && len(languages.list) == 1 {
		prefix = languages.list[0].String()
	}
	return prefix + existing.Suffixes[r.form]
}

func (w *writer) setFiles(c *call, r *rule) {
	pkg := r.label.Pkg
	var headers, textual []string
	for _, f := range r.headers {
		switch name := w.reference(pkg, f); {
		case tree.KindOf(f.path) != tree.Header || r.form != existing.Library && !tree.IsPlain(f.path) && path.Ext(f.path) != ".cuh":
			textual = append(textual, name)
		default:
			headers = append(headers, name)
		}
	}
	spell := func(names []string) bzl.Expr { return w.spell(pkg, names) }
	c.set("srcs", c.listsAs(spell, w.backendsOf(r), func(b backend.Backend) (names []string) {
		for _, s := range r.sources[b] {
			names = append(names, w.reference(pkg, s.file))
		}
		if r.prebuilt != nil {
			names = append(names, w.reference(pkg, r.prebuilt))
		}
		if r.form != existing.Library {
			names = append(names, headers...)
		}
		return slices.Sorted(slices.Values(names))
	})...)
	if r.form == existing.Library {
		c.set("hdrs", spell(headers))
	}
	c.set("textual_hdrs", spell(textual))
}

func (w *writer) setImage(c *call, r *rule) {
	first := slices.Concat(r.sources[:]...)[0]
	if first.Language == scan.HIP || first.Image == "fatbin" {
		return
	}
	c.set("format", text(first.Image))
	prefix := map[string]string{"ptx": "compute_", "cubin": "sm_"}[first.Image]
	number := "80"
	if len(first.Archs) > 0 {
		if _, digits, named := strings.Cut(strings.Split(first.Archs[0], ":")[0], "_"); named {
			number = digits
		}
	}
	c.set("arch", text(prefix+number))
}
