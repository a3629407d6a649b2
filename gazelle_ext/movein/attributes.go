package movein

import (
	"path"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
	"rules_offload/gazelle_ext/witness"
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

// isPublic reports whether all that depends on a library was compiled with one of its macros too.
func (w *writer) isPublic(r *rule, b backend.Backend, define string) bool {
	above := slices.DeleteFunc(slices.Clone(w.dependents[use{r, b}]), func(user *rule) bool { return user.options(b) == nil })
	return len(above) > 0 && !slices.ContainsFunc(above, func(user *rule) bool { return !slices.Contains(user.options(b).Defines, define) })
}

func (w *writer) setOptions(c *call, r *rule, in func(...scan.Language) []backend.Backend) {
	set := func(key string, among []backend.Backend, options func(*witness.Options, backend.Backend) []string) {
		c.set(key, c.lists(among, func(b backend.Backend) (quoted []string) {
			for _, option := range options(r.options(b), b) {
				quoted = append(quoted, quote(witness.Words(option)...))
			}
			return quoted
		})...)
	}
	for _, public := range []bool{true, false} {
		set(map[bool]string{true: "defines", false: "local_defines"}[public], in(), func(o *witness.Options, b backend.Backend) []string {
			return slices.DeleteFunc(slices.Sorted(slices.Values(o.Defines)), func(define string) bool {
				return w.isPublic(r, b, define) != public || slices.ContainsFunc(r.reached(b).list[1:], func(below *rule) bool {
					return below.options(b) != nil && slices.Contains(below.options(b).Defines, define) && w.isPublic(below, b, define)
				})
			})
		})
	}
	mixed := slices.ContainsFunc(in(), func(b backend.Backend) bool {
		return slices.ContainsFunc(r.sources[b], func(s *source) bool { return s.isC() != r.sources[b][0].isC() || tree.KindOf(s.File) == tree.Assembly })
	})
	standard := func(b backend.Backend, ofC bool) []string {
		name := standardOf(r.sources[b], ofC)
		// nvcc has no name for GNU's dialects, so it is no reason for a select().
		if gnu := strings.Replace(name, "c++", "gnu++", 1); r.options(b).ByNvcc && slices.ContainsFunc(r.sources[:], func(all []*source) bool { return standardOf(all, ofC) == gnu }) {
			name = gnu
		}
		if name == "" {
			return nil
		}
		return []string{"-std=" + name}
	}
	c.set("copts", c.lists(in(), func(b backend.Backend) (options []string) {
		if !mixed {
			options = append(standard(b, true), standard(b, false)...)
		}
		return append(options, w.compilerOptions(r, b)...)
	})...)
	if mixed {
		set("conlyopts", in(), func(_ *witness.Options, b backend.Backend) []string { return standard(b, true) })
		set("cxxopts", in(), func(_ *witness.Options, b backend.Backend) []string { return standard(b, false) })
	}
	gpu := in(scan.CUDA, scan.HIP, scan.OpenMP)
	if r.form != existing.Image {
		set("host_copts", in(), func(o *witness.Options, _ backend.Backend) []string { return o.Host })
	}
	byNvcc := slices.DeleteFunc(slices.Clone(gpu), func(b backend.Backend) bool { return !r.options(b).ByNvcc })
	byClang := slices.DeleteFunc(slices.Clone(gpu), func(b backend.Backend) bool { return r.options(b).ByNvcc })
	set("nvcc_copts", byNvcc, func(o *witness.Options, _ backend.Backend) []string { return o.Nvcc })
	set("clang_copts", byClang, func(o *witness.Options, _ backend.Backend) []string { return o.Clang })
	set("ptxas_opts", in(scan.CUDA), func(o *witness.Options, _ backend.Backend) []string { return o.Ptxas })
	set("only_archs", gpu, func(o *witness.Options, _ backend.Backend) []string { return specificArchs(o.Archs) })
	features := func(among []backend.Backend, prefix string) []bzl.Expr {
		return c.lists(among, func(b backend.Backend) []string {
			return slices.DeleteFunc(slices.Sorted(slices.Values(r.options(b).Features)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
		})
	}
	c.set("features", append(features(byNvcc, "cuda_"), features(gpu, "offload_")...)...)
	if slices.ContainsFunc(in(scan.CUDA, scan.HIP), func(b backend.Backend) bool { return r.options(b).RDC }) {
		c.set("rdc", c.choose(in(scan.CUDA, scan.HIP), func(b backend.Backend) bzl.Expr { return boolean(r.options(b).RDC) }))
		// The plan would take it out where it sees no need, but it cannot see every use.
		c.expr.List[len(c.expr.List)-1].Comment().Suffix = []bzl.Comment{{Token: "# keep"}}
	}
}

// compilerOptions returns the copts of a rule, bar the standard.
func (w *writer) compilerOptions(r *rule, b backend.Backend) (options []string) {
	for _, dir := range r.searches[b] {
		if dir.generated {
			options = append(options, "-I"+path.Join("$(GENDIR)", quote(dir.path)))
		} else {
			options = append(options, "-I"+quote(path.Clean(dir.path)))
		}
	}
	first := r.sources[b][0]
	for _, name := range first.Forced {
		// Bazel searches the root, and its copy among the outputs.
		if p, ofProject := w.placeOf(first.search.build, name); ofProject && w.files[p] != nil {
			name = w.files[p].location()
		}
		options = append(options, quote("-include", name))
	}
	for _, option := range first.Both {
		options = append(options, quote(witness.Words(option)...))
	}
	return options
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
