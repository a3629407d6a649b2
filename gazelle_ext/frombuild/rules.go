package frombuild

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

// rule is a rule to write, or one that exists.
type rule struct {
	label label.Label
	form  existing.Form
	// exists is set when it is written already, and whole when all its objects must be linked.
	exists, whole bool
	// plugin is set for a shared library that is loaded at run time.
	plugin bool
	// target is nil for a rule that compiles nothing.
	target *target
	// present tells which back ends have it.
	present each[bool]
	// sources holds those of each back end, which are compiled alike.
	sources each[[]*source]
	deps    each[[]*rule]
	headers []*file
	// prebuilt is the archive or the shared library that it stands for, if any.
	prebuilt *file
	// listed holds the headers that the build says are its target's.
	listed set[*file]
	// gives lists the include folders that it passes on, and searches those that it keeps to itself.
	gives, searches each[[]place]
	// outside lists the labels of the libraries that the tree lacks, and libraries what its old link line had.
	outside, libraries, linkopts each[[]string]

	// below remembers the answers of [rule.reached].
	below each[*set[*rule]]
}

// options returns how r's sources are compiled. For a back end that has none, it is nil.
func (r *rule) options(b backend.Backend) *oldbuild.Options {
	if r.sources[b] == nil {
		return nil
	}
	return &r.sources[b][0].Options
}

// reached returns r and the rules below it.
func (r *rule) reached(b backend.Backend) *set[*rule] {
	if r.below[b] == nil {
		all := &set[*rule]{}
		all.add(r)
		for i := 0; i < len(all.list); i++ {
			all.add(all.list[i].deps[b]...)
		}
		r.below[b] = all
	}
	return r.below[b]
}

// forgetPaths must follow a change to the dependencies of some rules.
func (m *mover) forgetPaths() {
	for _, r := range m.rules {
		r.below = each[*set[*rule]]{}
	}
}

// makeRules gives each target its package and its rules. One whose sources have rules is left as it is.
func (m *mover) makeRules() error {
	left := map[string]bool{}
	targets := slices.DeleteFunc(slices.Clone(m.targets), func(t *target) bool {
		if t.top = m.keptRuleOf(t); t.top != nil {
			left[t.name] = true
			m.keepRest(t)
		}
		return t.top != nil
	})
	if len(left) > 0 {
		m.advise("Sources of %s have rules already, which are kept without the old build's options. To move them in afresh, delete those BUILD files first.", sortedList(left))
	}
	for _, t := range targets {
		if m.packages[t.dir] = map[string]bool{"all": true}; !m.mayWrite(t.dir) {
			return fmt.Errorf("the target %s belongs in //%s, which this run may not change. Run Gazelle on the whole project", t.name, t.dir)
		}
	}
	// Programs choose first, since people type their names.
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(b.kind/oldbuild.Program, a.kind/oldbuild.Program) })
	for _, t := range targets {
		t.top = m.newRule(t.dir, t.name, t.form())
		if t.top.plugin = t.kind == oldbuild.Plugin; t.top.label.Name != validName(t.name) && t.kind != oldbuild.Unknown && t.top.form != existing.Library {
			m.advise("%s is called %s, because a folder or another target has its name.", t.name, t.top.label)
		}
	}
	for _, t := range targets {
		m.fill(t)
	}
	m.forgetPaths()
	return nil
}

func (m *mover) mayWrite(dir string) bool { return m.Updated(dir) && !m.tree.Folder(dir).Untouched }

func (t *target) sources() (all []*source) {
	for _, v := range t.variants {
		if v != nil {
			all = append(all, v.sources...)
		}
	}
	return all
}

// keptRuleOf returns the rule that exists for a target: the one of its name, or else one that compiles a source of it.
func (m *mover) keptRuleOf(t *target) *rule {
	named := m.Existing.Rule(label.New("", t.dir, validName(t.name)))
	if named != nil && named.Form != existing.Files {
		return m.keep(named)
	}
	for _, s := range t.sources() {
		for _, listing := range m.Existing.Listings(s.file.path) {
			if !s.file.generated && !listing.IsText() && listing.Rule.Form != existing.Files && (listing.Rule.Form == existing.Library) == isLibrary(t.kind) {
				return m.keep(listing.Rule)
			}
		}
	}
	return nil
}

// keepRest leaves a library the sources that have no rule, if there are any, and makes it depend on the rules of the others.
func (m *mover) keepRest(t *target) {
	isListed := func(s *source) bool { return s.file.generated || m.Existing.Listings(s.file.path) != nil }
	if !isLibrary(t.kind) || !slices.ContainsFunc(t.sources(), func(s *source) bool { return !isListed(s) }) {
		return
	}
	for _, s := range t.sources() {
		for _, listing := range m.Existing.Listings(s.file.path) {
			if listing.Rule.Form == existing.Library && !listing.IsText() {
				t.kept.add(m.keep(listing.Rule))
			}
		}
	}
	for _, v := range t.variants {
		if v != nil {
			v.sources = slices.DeleteFunc(slices.Clone(v.sources), isListed)
		}
	}
	t.top = nil
}

func (m *mover) keep(r *existing.Rule) *rule {
	if m.kept[r] == nil {
		m.kept[r] = &rule{label: r.Label, form: r.Form, exists: true, present: each[bool]{true, true, true, true}}
	}
	return m.kept[r]
}

var testName = regexp.MustCompile(`(?i)(^|[-_./])(unit)?tests?([-_./]|$)`)

func (t *target) form() existing.Form {
	sources := t.sources()
	switch {
	case sources != nil && !slices.ContainsFunc(sources, func(s *source) bool { return s.Image == "" }):
		return existing.Image
	case isLibrary(t.kind):
		return existing.Library
	case t.kind == oldbuild.Program && (slices.ContainsFunc(t.variants[:], func(v *variant) bool { return v != nil && v.test }) ||
		testName.MatchString(path.Join(t.dir, t.name)) || slices.ContainsFunc(sources, func(s *source) bool { return s.TestCases })):
		return existing.Test
	}
	return existing.Binary
}

// invalidInName matches what a name is better without. The rules name their helpers NAME.something.
var invalidInName = regexp.MustCompile(`[^\w+-]`)

func validName(name string) string {
	return cmp.Or(invalidInName.ReplaceAllString(name, "_"), "unnamed")
}

// freeName takes a name in a package, as near to the given one as is free.
func (m *mover) freeName(pkg, stem string, form existing.Form) string {
	if m.packages[pkg] == nil {
		m.packages[pkg] = map[string]bool{"all": true}
	}
	taken := func(name string) bool {
		at := path.Join(pkg, name)
		// A program's file would be in the way of the outputs of a subfolder of its name.
		return m.packages[pkg][name] || m.Existing.Package(pkg) != nil && m.Existing.Package(pkg).Uses(name) || m.files[place{path: at}] != nil ||
			form.IsProgram() && (m.tree.Folder(at) != nil || name == generatedFolder)
	}
	name, suffix := validName(stem), "_lib"
	if form.IsProgram() {
		suffix = "_bin"
	}
	for n := 1; taken(name); n++ {
		name = validName(stem) + suffix + strings.TrimSuffix(fmt.Sprint("_", n), "_1")
	}
	m.packages[pkg][name] = true
	return name
}

func (m *mover) newRule(pkg, name string, form existing.Form) *rule {
	r := &rule{label: label.New("", pkg, m.freeName(pkg, name, form)), form: form}
	m.rules = append(m.rules, r)
	return r
}

// packageAbove returns the package that a file of the tree is in.
func (m *mover) packageAbove(file string) string {
	dir := tree.Parent(file)
	for dir != "" && m.packages[dir] == nil && !m.tree.Folder(dir).HasBuildFile {
		dir = tree.Parent(dir)
	}
	return dir
}

// fill puts a target's sources in a chain of rules, from its own down to the one that has its dependencies.
func (m *mover) fill(t *target) {
	chain := []*rule{t.top}
	for i, p := range t.portions() {
		r, first := t.top, slices.Concat(p[:]...)[0]
		if first.Image != "" && i > 0 || first.Image != "" && r.form != existing.Image {
			r = m.newRule(t.dir, tree.StemOf(first.File), existing.Image)
		} else if i > 0 {
			r = m.newRule(t.dir, t.name+"_"+portionName(p), existing.Library)
			chain = append(chain, r)
		}
		r.sources = *p
		for b, sources := range p {
			r.present[b] = sources != nil
		}
	}
	for _, b := range m.backends {
		v, above := t.variants[b], t.top
		if v == nil {
			continue
		}
		t.top.present[b], t.top.libraries[b] = true, v.libraries
		for _, r := range chain {
			// The rules of one target call one another in both directions.
			r.whole = r.form == existing.Library && r.sources[b] != nil && (t.kind == oldbuild.Whole || len(chain) > 1) || r.whole
			r.target = t
			if r.listed.add(v.listed...); r != t.top && r.present[b] {
				above.deps[b], above = []*rule{r}, r
			}
		}
		above.deps[b] = append(above.deps[b], t.kept.list...)
		for _, dep := range v.deps {
			if to := dep.target.top; to.form == existing.Library && !dep.reaches(v, map[*variant]bool{}) {
				above.deps[b] = append(above.deps[b], to)
			}
		}
	}
}
