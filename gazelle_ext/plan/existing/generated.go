package existing

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/plan/tree"
)

// Templates returns the templates from which a BUILD file plainly makes GPU sources, by the names that srcs would list.
// The name of an offload_instances stands for all that it writes.
func Templates(file *rule.File) map[string]tree.Template {
	templates := map[string]tree.Template{}
	for _, r := range file.Rules {
		template := strings.TrimPrefix(r.AttrString("template"), ":")
		if template == "" || strings.ContainsAny(template, ":@") || strings.HasPrefix(template, "/") {
			continue
		}
		name, like := r.AttrString("out"), r.AttrString("out")
		if r.Kind() == "offload_instances" {
			name, like = r.Name(), strings.TrimSuffix(template, ".in")
		}
		if (r.Kind() == "offload_instances" || r.Kind() == "configure_file") && name != "" && tree.IsGPUSource(like) {
			templates[name] = tree.Template{Path: path.Join(file.Pkg, template), Like: like}
		}
	}
	return templates
}

// IsConsumed reports whether any rule of the workspace names a generated file, or the rule that makes it.
func (w *Workspace) IsConsumed(f *tree.File) bool {
	paths := []string{f.Path}
	if maker := w.Enclosing(f.Folder.Path).outputs[f.Path]; maker != "" {
		paths = append(paths, maker)
	}
	isNamed := func(l label.Label) bool { return l.Repo == "" && slices.Contains(paths, path.Join(l.Pkg, l.Name)) }
	for _, d := range w.Tree.Folders {
		if p := w.Package(d.Path); p != nil && slices.ContainsFunc(p.Rules, func(r *Rule) bool {
			return !slices.Contains(paths, path.Join(r.Label.Pkg, r.Label.Name)) && (slices.ContainsFunc(r.References, isNamed) ||
				slices.ContainsFunc(r.Deps, func(dep Dep) bool { return isNamed(dep.Label) }) ||
				slices.ContainsFunc(r.Entries, func(e Entry) bool { return slices.Contains(paths, e.Path) }))
		}) {
			return true
		}
	}
	return false
}
