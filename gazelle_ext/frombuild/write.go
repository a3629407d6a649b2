package frombuild

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/tree"
)

// writer makes the texts.
type writer struct {
	*mover
	calls map[*rule]*call
	// exported holds, by package, the names of the sources that rules of other packages compile.
	exported map[string]map[string]bool
	// dependents holds the rules above each, by back end.
	dependents map[use][]*rule
}

// write returns what to add to the BUILD file of each package.
func (m *mover) write() map[string][]byte {
	w := &writer{m, map[*rule]*call{}, map[string]map[string]bool{}, map[use][]*rule{}}
	for _, r := range m.rules {
		for _, b := range w.backendsOf(r) {
			for _, below := range r.reached(b).list[1:] {
				w.dependents[use{below, b}] = append(w.dependents[use{below, b}], r)
			}
		}
	}
	calls := map[string][]*call{}
	varying := map[*file]bool{}
	for _, f := range m.all {
		if f.maker != nil {
			c := w.makerCall(f)
			calls[f.maker.pkg], varying[f] = append(calls[f.maker.pkg], c), c.varies
		}
	}
	rules := slices.Clone(m.rules)
	slices.SortStableFunc(rules, func(a, b *rule) int { return int(a.form) - int(b.form) })
	for _, r := range rules {
		c := w.ruleCall(r)
		c.varies = c.varies || slices.ContainsFunc(r.headers, func(f *file) bool { return varying[f] })
		w.calls[r], calls[r.label.Pkg] = c, append(calls[r.label.Pkg], c)
	}
	w.restrict(rules)

	directives := map[string][]string{}
	if m.rules != nil {
		directives = m.skipped()
	}
	for _, dir := range m.Excluded {
		if pkg := m.packageAbove(dir); m.mayWrite(pkg) {
			directives[pkg] = append(directives[pkg], "# gazelle:exclude "+escape(tree.Relative(pkg, dir)))
		}
	}
	texts := map[string][]byte{}
	for _, pkg := range slices.Concat(slices.Collect(maps.Keys(calls)), slices.Collect(maps.Keys(directives)), slices.Collect(maps.Keys(w.exported))) {
		texts[pkg] = w.format(pkg, directives[pkg], calls[pkg])
	}
	return texts
}

func (w *writer) backendsOf(r *rule) []backend.Backend {
	return slices.DeleteFunc(slices.Clone(w.backends), func(b backend.Backend) bool { return !r.present[b] })
}

// restrict keeps a rule from being built under a back end that lacks it, if what it depends on would differ there.
func (w *writer) restrict(rules []*rule) {
	needs := func(r *rule) bool {
		own := w.backendsOf(r)
		return !r.exists && len(own) < len(w.backends) && slices.ContainsFunc(own, func(b backend.Backend) bool {
			return slices.ContainsFunc(r.reached(b).list, func(below *rule) bool { return !below.exists && w.calls[below].varies })
		})
	}
	for _, r := range slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return !needs(r) }) {
		inherited := slices.ContainsFunc(r.reached(w.backendsOf(r)[0]).list[1:], func(below *rule) bool {
			return below.present == r.present && needs(below) && !slices.ContainsFunc(w.backendsOf(r), func(b backend.Backend) bool { return !r.reached(b).has[below] })
		})
		if c := *w.calls[r]; !inherited {
			c.set("target_compatible_with", c.choose(w.backends, func(b backend.Backend) bzl.Expr {
				if r.present[b] {
					return list(nil)
				}
				return list([]string{"@" + w.Existing.RulesRepo + "//rules:another_backend"})
			}))
		}
	}
}

func (w *writer) makerCall(f *file) *call {
	out := tree.Relative(f.maker.pkg, f.location())
	among := slices.DeleteFunc(slices.Clone(w.backends), func(b backend.Backend) bool { return f.copies[b] == "" })
	if f.maker.template == nil {
		c := w.newCall("genrule", f.maker.name)
		c.set("outs", list([]string{out}))
		c.set("cmd", c.choose(among, func(b backend.Backend) bzl.Expr {
			if f.maker.texts == nil {
				return text(fmt.Sprintf("echo 'Fill in the cmd of the genrule %s' >&2; exit 1", f.maker.name))
			}
			body := strings.TrimSuffix(strings.ReplaceAll(f.maker.texts[b], "$", "$$"), "\n")
			return &bzl.StringExpr{Value: fmt.Sprintf("cat >'$@' <<'%s'\n%s\n%[1]s", endOfText, body), TripleQuote: true}
		}))
		w.setVisibility(c, f.maker.pkg)
		return c
	}
	c := w.newCall("configure_file", f.maker.name)
	c.set("out", text(out))
	c.set("template", text(tree.Relative(f.maker.pkg, f.maker.template.Path)))
	c.set("values", c.dicts(among, f.maker.values))
	w.setVisibility(c, f.maker.pkg)
	return c
}

// setVisibility makes a rule public, in a package whose default is not ours to set.
func (w *writer) setVisibility(c *call, pkg string) {
	if w.hasRules(pkg) {
		c.set("visibility", list([]string{"//visibility:public"}))
	}
}

func (w *writer) hasRules(pkg string) bool {
	d := w.tree.Folder(pkg)
	return d.HasBuildFile && len(w.Existing.BuildFile(d).Rules) > 0
}

// reference returns how a rule of a package names a file, and exports one of another package.
func (w *writer) reference(from string, f *file) string {
	pkg := w.packageOfFile(f)
	name := tree.Relative(pkg, f.location())
	if pkg == from {
		return name
	}
	if !f.generated && w.mayWrite(pkg) {
		if w.exported[pkg] == nil {
			w.exported[pkg] = map[string]bool{}
		}
		w.exported[pkg][name] = true
	}
	return "//" + pkg + ":" + name
}

func (w *writer) format(pkg string, directives []string, calls []*call) []byte {
	f := &bzl.File{Type: bzl.TypeBuild}
	if directives != nil {
		block := &bzl.CommentBlock{}
		for _, line := range directives {
			block.After = append(block.After, bzl.Comment{Token: line})
		}
		f.Stmt = append(f.Stmt, block)
	}
	statement := func(function string, argument bzl.Expr) {
		f.Stmt = append(f.Stmt, &bzl.CallExpr{X: &bzl.Ident{Name: function}, List: []bzl.Expr{argument}})
	}
	if !w.hasRules(pkg) && slices.ContainsFunc(calls, func(c *call) bool {
		return !strings.HasSuffix(c.kind(), "_binary") && !strings.HasSuffix(c.kind(), "_test")
	}) {
		statement("package", &bzl.AssignExpr{LHS: &bzl.Ident{Name: "default_visibility"}, Op: "=", RHS: list([]string{"//visibility:public"})})
	}
	if w.exported[pkg] != nil {
		statement("exports_files", list(slices.Sorted(maps.Keys(w.exported[pkg]))))
	}
	for _, c := range calls {
		f.Stmt = append(f.Stmt, c.expr)
	}
	return bzl.Format(f)
}

// relative returns the path of a folder from a package.
func relative(pkg, dir string) string {
	up := ""
	for !tree.Within(dir, pkg) {
		pkg, up = tree.Parent(pkg), up+"../"
	}
	return path.Clean(up + tree.Relative(pkg, dir))
}
