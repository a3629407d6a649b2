package offload

import (
	"cmp"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/repo"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/scan"
)

// testMains gives, for a test framework, the library that has its main.
var testMains = map[string]string{"gtest": "gtest_main", "catch2": "catch2_main"}

// Imports indexes only generated protocol buffers. The plan knows every other header, also in the
// folders whose BUILD files are out of date.
func (l *offloadLang) Imports(c *config.Config, r *rule.Rule, f *rule.File) []resolve.ImportSpec {
	if isProtoKind(r.Kind()) {
		return l.cc.Imports(c, r, f)
	}
	return nil
}

// CrossResolve answers gazelle_cc, and any other extension that asks for a C++ header by its path.
func (l *offloadLang) CrossResolve(c *config.Config, ix *resolve.RuleIndex, imp resolve.ImportSpec, lang string) []resolve.FindResult {
	if imp.Lang != ccName {
		return nil
	}
	var found label.Label
	if l.answers != nil {
		found = l.answers(imp.Imp)
	} else if l.plan != nil && l.plan.Provider(imp.Imp) != nil {
		found = l.plan.Provider(imp.Imp).Label()
	} else {
		return ix.FindRulesByImport(imp, languageName)
	}
	if found == label.NoLabel {
		return nil
	}
	found.Repo = cmp.Or(found.Repo, c.RepoName)
	return []resolve.FindResult{{Label: found}}
}

// needs is what a rule depends on.
type needs struct {
	// wanted tells, for each label that it must have, whether its dependents need that too.
	wanted map[label.Label]bool
	// allowed holds the labels that it may keep.
	allowed map[label.Label]bool
	// byHeader holds the wanted labels by the include that needs them.
	byHeader map[string]label.Label
}

// Resolve writes the labels of a rule. They wait until now because a target may yet be renamed.
func (l *offloadLang) Resolve(c *config.Config, ix *resolve.RuleIndex, rc *repo.RemoteCache, r *rule.Rule, imports any, from label.Label) {
	p, ours := imports.(*pending)
	if !ours {
		if isProtoKind(r.Kind()) {
			l.cc.Resolve(c, ix, rc, r, imports, from)
		}
		return
	}
	n := l.findNeeds(p, ix)
	if p.plain != nil {
		l.resolvePlain(p, ix, n)
	}
	l.writeDeps(p, n)
	l.writeData(p)
}

func (l *offloadLang) findNeeds(p *pending, ix *resolve.RuleIndex) *needs {
	n := &needs{map[label.Label]bool{}, map[label.Label]bool{}, map[string]label.Label{}}
	for _, dep := range p.target.Deps {
		to := dep.Label
		switch {
		case dep.Target != nil:
			to = dep.Target.Label()
		case dep.Library != "":
			to = p.folder.absolute(label.New(rulesRepo(p.folder.config.ModuleToApparentName), "rules/libs", dep.Library))
		case to == label.NoLabel:
			// gazelle_cc weighs conditions itself, when it is told of platforms.
			optional := dep.Optional
			dep.Optional = optional && (p.plain == nil || p.folder.HasGPUCode())
			to = l.resolveOutside(p, ix, dep.Include, optional)
		}
		if to == label.NoLabel || to == p.target.Label() {
			continue
		}
		if n.allowed[to] = true; dep.Optional {
			continue
		}
		n.wanted[to] = n.wanted[to] || dep.Public || dep.Include == nil || p.plain == nil && !slices.Contains(p.rule.AttrKeys(), "implementation_deps")
		if dep.Include != nil {
			n.byHeader[plan.Spellings(dep.Include)[0]] = to
		}
		if main, ok := testMains[to.Name]; ok && p.target.NeedsMain {
			to.Name = main
			n.wanted[to], n.allowed[to] = true, true
		}
	}
	return n
}

// resolveOutside finds the provider of a header that the plan does not know, or reports that there is none.
func (l *offloadLang) resolveOutside(p *pending, ix *resolve.RuleIndex, inc *scan.Include, optional bool) label.Label {
	d, missing := p.folder, ""
	for _, header := range plan.Spellings(inc) {
		var found label.Label
		if found, missing = l.external(d.config, ix, header); found != label.NoLabel {
			return d.absolute(found)
		}
	}
	mode := d.unresolved
	if p.plain != nil {
		mode = cmp.Or(d.plainUnresolved, mode)
	}
	if optional || mode == "ignore" || inc.Angled && libs.IsSystem(inc.Path) {
		return label.NoLabel
	}
	message, inTree := l.plan.Explain(inc)
	if missing != "" && !inTree {
		message += "\nor, if it is the header of that module, add this to MODULE.bazel, with a version:\n\t" + missing
	} else if inc.Angled && !inTree && p.plain != nil && !d.HasGPUCode() {
		return label.NoLabel // gazelle_cc takes these for the system's
	}
	if mode == "error" {
		l.failures = append(l.failures, message)
	} else {
		log.Print(message)
	}
	return label.NoLabel
}

// resolvePlain has gazelle_cc sort a rule's dependencies into deps, implementation_deps and the
// select() of cc_platform. It is told that the rule itself provides each header that needs nothing.
func (l *offloadLang) resolvePlain(p *pending, ix *resolve.RuleIndex, n *needs) {
	d, self := p.folder, p.target.Label()
	l.answers = func(header string) label.Label { return cmp.Or(n.byHeader[header], self) }
	defer func() { l.answers = nil }()
	generated := p.plain.rule
	l.cc.Resolve(d.config, ix, nil, generated, p.plain.imports, label.New(d.config.RepoName, d.Path, self.Name))
	for _, key := range depAttrs {
		for _, term := range attr.Terms(generated.Attr(key)) {
			for _, text := range stringsIn(term) {
				if to := d.parse(text); n.allowed[to] {
					n.wanted[to] = n.wanted[to] || key == "deps"
				}
			}
			if branches := attr.Branches(term); branches != nil {
				p.writePlatforms(key, term, n)
			}
		}
	}
}

// writePlatforms replaces the first select() of an attribute by gazelle_cc's.
func (p *pending) writePlatforms(key string, choice bzl.Expr, n *needs) {
	if attr.Kept(p.rule, key) {
		return
	}
	for _, branch := range attr.Branches(choice).List {
		for _, text := range stringsIn(branch.Value) {
			delete(n.wanted, p.folder.parse(text))
			delete(n.allowed, p.folder.parse(text))
		}
	}
	terms := attr.Terms(p.rule.Attr(key))
	if i := slices.IndexFunc(terms, func(term bzl.Expr) bool { return attr.Branches(term) != nil }); i < 0 {
		terms = append(terms, choice)
	} else if merged, err := rule.MergeDict(attr.Branches(choice), attr.Branches(terms[i])); err == nil && merged != nil {
		terms[i].(*bzl.CallExpr).List[0] = merged
	}
	attr.SetTerms(p.rule, key, terms)
}

func (l *offloadLang) writeDeps(p *pending, n *needs) {
	d := p.folder
	// The static form of a vendor library serves as well.
	standsFor := func(to label.Label) label.Label {
		if to.Pkg == "rules/libs" {
			to.Name = strings.TrimSuffix(to.Name, "_static")
		}
		return to
	}
	present := map[label.Label]bool{}
	for _, key := range depAttrs {
		for _, item := range d.reader.Read(p.rule, key).Items {
			present[standsFor(d.parse(item.Value))] = present[standsFor(d.parse(item.Value))] || item.Fixed
		}
	}
	for _, key := range depAttrs {
		attr.Edit(p.rule, key, nil, func(text string) bool {
			to := standsFor(d.parse(text))
			unneeded := !n.allowed[to] && !p.target.Partial && to != label.NoLabel
			if unneeded || l.removed[to] || to == p.target.Label() || present[to] || key == "implementation_deps" && n.wanted[to] {
				return true
			}
			present[to] = true
			return false
		})
	}
	add := map[string][]string{}
	for to, public := range n.wanted {
		if key := "implementation_deps"; !present[to] {
			if public || p.target.Form != plan.Library {
				key = "deps"
			}
			add[key] = append(add[key], d.spell(to))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(add)) {
		attr.Edit(p.rule, key, add[key], nil)
	}
}

func (l *offloadLang) writeData(p *pending) {
	d := p.folder
	attr.Edit(p.rule, "data", nil, func(text string) bool {
		return l.removed[d.parse(text)] || d.pathOf(text) != "" && l.plan.IsGone(d.pathOf(text)) && !d.exists(text)
	})
	add := slices.Clone(p.target.DataFiles)
	for _, t := range p.target.DataTargets {
		add = append(add, d.spell(t.Label()))
	}
	listed := d.reader.Read(p.rule, "data").Values()
	attr.Edit(p.rule, "data", slices.DeleteFunc(add, func(text string) bool {
		return slices.ContainsFunc(listed, func(old string) bool {
			return old == text || d.parse(old) == d.parse(text) && d.parse(old) != label.NoLabel
		})
	}), nil)
}

// spell returns a label as d's BUILD file should have it.
func (d *folder) spell(l label.Label) string { return l.Rel("", d.Path).String() }
