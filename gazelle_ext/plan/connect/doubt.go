package connect

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// vendorPackage holds the libraries of the catalogue.
const vendorPackage = "rules/libs"

func (g *graph) vendorLabel(name string) label.Label {
	return tree.ParseLabel("@"+g.Reader.Existing.RulesRepo+"//"+vendorPackage+":"+name, "", g.Reader.Existing.RepoNames)
}

// vendorName returns the library of the catalogue that a label names in any of its forms, or "".
func (g *graph) vendorName(l label.Label) string {
	if l.Pkg != vendorPackage || l.Repo != g.vendorLabel("x").Repo && l.Repo != "rules_offload" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(l.Name, "_static"), "_shared")
}

// inDoubt reports whether n may get headers or symbols in a way that the plan cannot see: through options
// or dependencies that could not be evaluated, or from a target whose contents are not known.
func (g *graph) inDoubt(n *node) bool {
	return n.anyRule(func(r *existing.Rule) bool { return r.UnknownOptions }) || g.givesUnknown(n)
}

func (g *graph) givesUnknown(n *node) bool {
	if n.doubt == nil {
		n.doubt = new(bool)
		*n.doubt = n.anyRule(func(r *existing.Rule) bool { return r.UnknownDeps || r.UnknownDefines }) || slices.ContainsFunc(g.edgesOf(n), func(e *edge) bool {
			if e.written == nil {
				return false
			}
			if e.to != nil && (e.to.IsNew() || e.to.Rule.Understood) {
				return g.givesUnknown(e.to) || e.to.anyRule(func(r *existing.Rule) bool { return r.Opaque }) && !g.explains(n, e)
			}
			return !g.explains(n, e)
		})
	}
	return *n.doubt
}

// explains reports whether an include of n's files accounts for an edge. It asks the files themselves,
// so that the answer is the same inside the scope and outside.
func (g *graph) explains(n *node, e *edge) bool {
	if g.vendorName(e.label) != "" {
		return true
	}
	sibling := e.label
	sibling.Name = strings.TrimSuffix(sibling.Name, "_main")
	for _, m := range n.Members {
		if m.Kind != tree.Other && slices.ContainsFunc(g.Reader.Includes(m.File), func(inc *sources.Include) bool {
			switch {
			case inc.Override != label.NoLabel || inc.Indexed != label.NoLabel:
				return slices.Contains([]label.Label{e.label, sibling}, inc.Override) || slices.Contains([]label.Label{e.label, sibling}, inc.Indexed)
			case inc.Proto != "":
				return e.to != nil && e.to == g.protoLibrary(inc.Proto)
			}
			return inc.File != nil && e.to != nil && slices.Contains(g.Groups.Owners(inc.File), e.to.Target)
		}) {
			return true
		}
	}
	return false
}

// protoLibrary returns the cc_proto_library of a .proto file, or nil when its package has none.
func (g *graph) protoLibrary(file string) *node {
	pkg := g.Reader.Existing.Enclosing(tree.Parent(file))
	source := label.New("", pkg.Path, tree.Relative(pkg.Path, file))
	for _, r := range pkg.Rules {
		if r.Kind == "cc_proto_library" && slices.ContainsFunc(r.Deps, func(dep existing.Dep) bool {
			protos := g.Reader.Existing.Rule(dep.Label)
			return protos != nil && slices.Contains(protos.References, source)
		}) {
			return g.find(r.Label)
		}
	}
	return nil
}
