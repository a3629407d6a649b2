package frombuild

import (
	"path"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// isPublic reports whether all that depends on a library was compiled with one of its macros too.
func (w *writer) isPublic(r *rule, b backend.Backend, define string) bool {
	above := slices.DeleteFunc(slices.Clone(w.dependents[use{r, b}]), func(user *rule) bool { return user.options(b) == nil })
	return len(above) > 0 && !slices.ContainsFunc(above, func(user *rule) bool { return !slices.Contains(user.options(b).Defines, define) })
}

func (w *writer) setOptions(c *call, r *rule, in func(...scan.Language) []backend.Backend) {
	set := func(key string, among []backend.Backend, options func(*oldbuild.Options, backend.Backend) []string) {
		c.set(key, c.lists(among, func(b backend.Backend) (quoted []string) {
			for _, option := range options(r.options(b), b) {
				quoted = append(quoted, quote(oldbuild.Words(option)...))
			}
			return quoted
		})...)
	}
	for key, public := range map[string]bool{"defines": true, "local_defines": false} {
		set(key, in(), func(o *oldbuild.Options, b backend.Backend) []string {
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
		set("conlyopts", in(), func(_ *oldbuild.Options, b backend.Backend) []string { return standard(b, true) })
		set("cxxopts", in(), func(_ *oldbuild.Options, b backend.Backend) []string { return standard(b, false) })
	}
	gpu := in(scan.CUDA, scan.HIP, scan.OpenMP)
	if r.form != existing.Image {
		set("host_copts", in(), func(o *oldbuild.Options, _ backend.Backend) []string { return o.Host })
	}
	byNvcc := slices.DeleteFunc(slices.Clone(gpu), func(b backend.Backend) bool { return !r.options(b).ByNvcc })
	byClang := slices.DeleteFunc(slices.Clone(gpu), func(b backend.Backend) bool { return r.options(b).ByNvcc })
	set("nvcc_copts", byNvcc, func(o *oldbuild.Options, _ backend.Backend) []string { return o.Nvcc })
	set("clang_copts", byClang, func(o *oldbuild.Options, _ backend.Backend) []string { return o.Clang })
	set("ptxas_opts", in(scan.CUDA), func(o *oldbuild.Options, _ backend.Backend) []string { return o.Ptxas })
	set("only_archs", gpu, func(_ *oldbuild.Options, b backend.Backend) []string { return r.sources[b][0].only })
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
	if first.AsCXX {
		options = append(options, "-xc++")
	}
	for _, name := range first.Forced {
		// Bazel searches the root, and its copy among the outputs.
		if p, ofProject := w.placeOf(first.search.build, name); ofProject && w.files[p] != nil {
			name = w.files[p].location()
		}
		options = append(options, quote("-include", name))
	}
	for _, option := range first.Both {
		options = append(options, quote(oldbuild.Words(option)...))
	}
	return options
}
