package offload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/scan"
)

// kind describes a kind of rule that the extension writes.
type kind struct {
	form plan.Form
	lang scan.Language
	// generic is set when the language is an attribute.
	generic bool
}

var kinds = func() map[string]kind {
	all := map[string]kind{
		"device_image":   {form: plan.Image, generic: true},
		"opencl_library": {form: plan.Library, lang: scan.OpenCL},
		"opencl_program": {form: plan.Image, lang: scan.OpenCL},
	}
	for form, suffix := range formSuffixes {
		all["offload"+suffix] = kind{form: form, generic: true}
		for _, lang := range []scan.Language{scan.CC, scan.CUDA, scan.HIP, scan.OpenMP} {
			all[lang.String()+suffix] = kind{form: form, lang: lang}
		}
	}
	return all
}()

var formSuffixes = map[plan.Form]string{plan.Library: "_library", plan.Binary: "_binary", plan.Test: "_test"}

func (k kind) isPlain() bool { return k.lang == scan.CC && !k.generic }

// Kinds lists no attribute as mergeable, because the extension edits existing rules itself.
func (l *offloadLang) Kinds() map[string]rule.KindInfo {
	all := l.cc.Kinds()
	for name := range kinds {
		all[name] = rule.KindInfo{}
	}
	return all
}

func (l *offloadLang) ApparentLoads(apparent func(string) string) []rule.LoadInfo {
	symbols := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool { return kinds[name].isPlain() })
	loads := l.cc.(language.ModuleAwareLanguage).ApparentLoads(apparent)
	repo := "@" + rulesRepo(apparent)
	if apparent("rules_offload") != "" && apparent("rules_cc") == "" {
		// The module cannot see rules_cc, but it can see us.
		loads = append(loads, rule.LoadInfo{Name: repo + "//gazelle_ext:cc.bzl", Symbols: []string{"cc_binary", "cc_library", "cc_test"}})
		loads = slices.DeleteFunc(loads, func(load rule.LoadInfo) bool { return load.Name == "@rules_cc//cc:defs.bzl" })
	}
	return append(loads, rule.LoadInfo{Name: repo + "//rules:defs.bzl", Symbols: symbols})
}

// rulesRepo returns the name by which the user's module knows these rules.
func rulesRepo(apparent func(string) string) string {
	return cmp.Or(apparent("rules_offload"), "rules_offload")
}

// baseKind undoes alias_kind and map_kind.
func baseKind(c *config.Config, name string) string {
	name = cmp.Or(c.AliasMap[name], name)
	for range c.KindMap { // mappings chain, and may loop
		if _, known := kinds[name]; known {
			break
		}
		for _, from := range slices.Sorted(maps.Keys(c.KindMap)) {
			if c.KindMap[from].KindName == name {
				name = from
				break
			}
		}
	}
	return name
}
