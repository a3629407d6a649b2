package offload

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/scan"
)

var (
	sourceAttrs = []string{"srcs", "hdrs", "textual_hdrs"}
	depAttrs    = []string{"deps", "implementation_deps"}
	// readsOnly matches the kinds that check or pack sources, and so own none.
	readsOnly = regexp.MustCompile(`lint|format|tidy|doxygen|diff_test|^pkg_|^copy_|^write_source`)
)

// describeRules tells the planner of the rules in d's BUILD file.
func (l *offloadLang) describeRules(d *folder) {
	filegroups := map[string]*rule.Rule{}
	for _, r := range d.file.Rules {
		if r.Kind() == "filegroup" {
			filegroups[path.Join(d.Path, r.Name())] = r
		}
	}
	for _, r := range d.file.Rules {
		if r.Name() == "" {
			continue
		}
		described := d.classify(r)
		if described.Author != plan.Person || !readsOnly.MatchString(r.Kind()) {
			d.describeFiles(described, r, filegroups)
		}
		d.describeOptions(described, r)
		l.sources[described] = r
		d.Rules = append(d.Rules, described)
	}
}

// classify works out who writes r, and what it builds.
func (d *folder) classify(r *rule.Rule) *plan.Rule {
	described := &plan.Rule{Name: r.Name(), Author: plan.Person}
	name := baseKind(d.config, r.Kind())
	k, known := kinds[name]
	switch {
	case known:
		described.Form, described.Generic = k.form, k.generic
		if k.lang != scan.CC {
			described.Languages = []scan.Language{k.lang}
		}
		for _, value := range d.reader.Read(r, "language").Values() {
			if lang, ok := scan.LanguageNamed(value); ok && k.generic && !slices.Contains(described.Languages, lang) {
				described.Languages = append(described.Languages, lang)
			}
		}
		unknownLanguage := k.generic && r.Attr("language") != nil && described.Languages == nil
		switch {
		case r.ShouldKeep() || d.Untouched || d.loadsFromRulesCUDA(r.Kind()) || unknownLanguage:
		case !k.isPlain():
			described.Author = plan.Planner
		case !d.Settings.NoPlain:
			described.Author = plan.Plain
		}
	case name == "filegroup" || name == "genrule" || r.Attr("src") != nil:
		described.Form = plan.Files
	case strings.HasSuffix(name, "_binary"):
		described.Form = plan.Binary
	case strings.HasSuffix(name, "_test"):
		described.Form = plan.Test
	}
	described.Sealed = name == "device_link" || name == "offload_shared_library"
	described.RDC = name == "device_import"
	return described
}

// loadsFromRulesCUDA reports whether a kind is, in this file, the rule of the same name in rules_cuda.
func (d *folder) loadsFromRulesCUDA(kind string) bool {
	return d.file != nil && slices.ContainsFunc(d.file.Loads, func(load *rule.Load) bool {
		return strings.HasPrefix(load.Name(), "@rules_cuda//") && load.Has(kind)
	})
}

func (d *folder) describeFiles(described *plan.Rule, r *rule.Rule, filegroups map[string]*rule.Rule) {
	for _, key := range append(slices.Clip(sourceAttrs), "src", "data") {
		list := d.reader.Read(r, key)
		mention := key == "data"
		if !mention {
			described.Computed, described.Opaque = described.Computed || list.Computed, described.Opaque || list.Opaque
		}
		// A glob(["**"]) packs a folder up, and says nothing of who compiles its files.
		sweeping := (mention || described.Form == plan.Files) && hasOpenGlob(r.Attr(key))
		for _, item := range list.Items {
			file := d.pathOf(item.Value)
			if group := filegroups[file]; group != nil && !mention && described.Form != plan.Files {
				described.Computed = true
				for _, member := range d.reader.Read(group, "srcs").Values() {
					described.Entries = append(described.Entries, plan.Entry{Path: d.pathOf(member), Fixed: true})
				}
			} else if !sweeping || !item.Globbed {
				described.Entries = append(described.Entries, plan.Entry{Path: file, Fixed: item.Fixed, Mention: mention, Text: strings.HasSuffix(key, "hdrs")})
			}
		}
	}
}

// hasOpenGlob reports whether x has a glob() pattern that takes files of any suffix.
func hasOpenGlob(x bzl.Expr) bool {
	return slices.ContainsFunc(attr.Terms(x), func(term bzl.Expr) bool {
		glob, _ := rule.ParseGlobExpr(term)
		return slices.ContainsFunc(glob.Patterns, func(pattern string) bool { return strings.HasSuffix(pattern, "*") })
	})
}

func (d *folder) describeOptions(described *plan.Rule, r *rule.Rule) {
	for _, key := range append(slices.Clip(depAttrs), "actual") {
		for _, item := range d.reader.Read(r, key).Items {
			described.Deps = append(described.Deps, d.parse(item.Value))
			if item.Fixed {
				described.FixedDeps = append(described.FixedDeps, d.parse(item.Value))
			}
		}
	}
	for _, key := range []string{"defines", "local_defines", "copts"} {
		for _, item := range d.reader.Read(r, key).Items {
			if text, isDefine := strings.CutPrefix(item.Value, "-D"); isDefine == (key == "copts") && !inSelect(r.Attr(key), item.Value) {
				described.Defines = append(described.Defines, parseDefine(text))
			}
		}
	}
	for _, dir := range d.reader.Read(r, "includes").Values() {
		described.Includes = append(described.Includes, path.Join(d.Path, dir))
	}
	described.Renaming = plan.Renaming{Strip: r.AttrString("strip_include_prefix"), Add: r.AttrString("include_prefix")}
	if value := r.Attr("rdc"); value != nil {
		text := bzl.FormatString(value)
		described.RDC = text != "False" && text != "0"
		described.FixedRDC = attr.Kept(r, "rdc") || text != "True"
	}
}

// inSelect reports whether only some configurations give a string to an attribute.
func inSelect(x bzl.Expr, value string) (found bool) {
	for _, term := range attr.Terms(x) {
		if attr.Branches(term) != nil {
			bzl.Walk(term, func(x bzl.Expr, _ []bzl.Expr) {
				s, ok := x.(*bzl.StringExpr)
				found = found || ok && s.Value == value
			})
		}
	}
	return found
}
