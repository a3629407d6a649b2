package offload

import (
	"log"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/scan"
)

// pending is a rule whose labels are still to be written.
type pending struct {
	folder *folder
	target *plan.Target
	rule   *rule.Rule
	// plain is set when gazelle_cc resolves its includes.
	plain *plainRule
}

// GenerateRules writes a package's part of the plan. An existing rule is edited in place and returned
// as its own generated rule, which leaves Gazelle's merger nothing to do.
func (l *offloadLang) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	d := l.folders[args.Rel]
	if d == nil {
		return language.GenerateResult{}
	}
	l.refuseSecondCC(args.Config.Exts[ccName] != d.config.Exts[ccName])
	l.makePlan()
	for i, warning := range d.Warnings {
		if !slices.Contains(d.Warnings[:i], warning) {
			log.Print(warning)
		}
	}
	result := l.generateProtos(args)
	if d.Package != d.Folder {
		return result
	}
	for _, r := range slices.Concat(args.OtherGen, result.Gen) {
		d.Avoid(r.Name())
	}
	result.Empty = append(result.Empty, l.removeRules(d)...)
	plain := map[*plan.Target]plainRule{}
	for _, group := range d.groups {
		plain[group.Target] = l.plain[group]
	}
	for _, t := range d.Targets {
		if t.Author == plan.Person {
			continue
		}
		p := &pending{folder: d, target: t, rule: l.ruleFor(d, t)}
		if generated, ok := plain[t]; ok && t.Author == plan.Plain {
			p.plain = &generated
		}
		l.writeSources(p)
		p.writeOptions()
		result.Gen = append(result.Gen, p.rule)
		if t.Form == plan.Files {
			result.Imports = append(result.Imports, nil) // the Go language resolves filegroups
		} else {
			result.Imports = append(result.Imports, p)
		}
	}
	return result
}

// removeRules deletes the rules whose sources are gone or have moved. It returns empty rules of their
// kinds, from which Gazelle learns which loads to look at.
func (l *offloadLang) removeRules(d *folder) (empty []*rule.Rule) {
	for _, described := range d.Rules {
		r, t := l.sources[described], described.Target()
		switch {
		case t == nil:
		case t.Rule != described:
			if err := rule.SquashRules(r, l.sources[t.Rule], d.file.Path); err != nil {
				l.failures = append(l.failures, err.Error()+", to merge "+described.Name+" into "+t.Name+". Merge them by hand.")
			}
			log.Printf("%s now holds the files of :%s too.", t.Label(), described.Name)
		case r.Kind() != "filegroup" || r.ShouldKeep() || described.Computed || described.Entries == nil ||
			slices.ContainsFunc(described.Entries, func(e plan.Entry) bool { return e.Fixed || !l.plan.IsGone(e.Path) }):
			continue
		}
		r.Delete()
		empty = append(empty, rule.NewRule(baseKind(d.config, r.Kind()), described.Name))
	}
	return empty
}

// ruleFor returns t's rule, new or existing, with the right kind. Gazelle applies map_kind later.
func (l *offloadLang) ruleFor(d *folder, t *plan.Target) *rule.Rule {
	wanted := t.Language().String() + formSuffixes[t.Form]
	switch {
	case t.Form == plan.Files:
		wanted = "filegroup"
	case t.Form == plan.Image && t.Language() == scan.OpenCL:
		wanted = "opencl_program"
	case t.Form == plan.Image:
		wanted = "device_image"
	case t.ExceedsCC(), d.loadsFromRulesCUDA(wanted):
		wanted = "offload" + formSuffixes[t.Form]
	}
	r := l.sources[t.Rule]
	if r == nil {
		r = rule.NewRule(wanted, t.Name)
		if t.Form != plan.Binary && t.Form != plan.Test && (d.file == nil || !d.file.HasDefaultVisibility()) {
			r.SetAttr("visibility", []string{"//visibility:public"})
		}
		return r
	}
	current := baseKind(d.config, r.Kind())
	if kinds[current].generic {
		wanted = current
	}
	if _, wrapped := d.config.AliasMap[r.Kind()]; !wrapped {
		r.SetKind(wanted)
	} else if wanted != current {
		log.Printf("%s must be a %s, but its macro %s stands for %s. Change it by hand.", t.Label(), wanted, r.Kind(), current)
	}
	return r
}

// writeSources adds the files that the rule does not list yet, and drops those that are no longer its.
func (l *offloadLang) writeSources(p *pending) {
	d, t := p.folder, p.target
	srcs, hdrs, textual := t.Sources()
	listed := map[string][]string{}
	for _, key := range sourceAttrs {
		attr.Edit(p.rule, key, nil, func(text string) bool {
			file := d.pathOf(text)
			demoted := key == "srcs" && t.IsText(file) && t.Form != plan.Image // it has come to be included
			return file != "" && (l.plan.IsGone(file) || l.plan.HasMoved(file, t) || demoted)
		})
		for _, text := range d.reader.Read(p.rule, key).Values() {
			listed[d.pathOf(text)] = append(listed[d.pathOf(text)], key)
		}
	}
	if t.Rule != nil {
		for _, e := range t.Rule.Entries { // some are listed through a filegroup
			if e.Fixed && !e.Mention && listed[e.Path] == nil {
				listed[e.Path] = sourceAttrs
			}
		}
	}
	if t.Form == plan.Image {
		srcs, textual = append(srcs, textual...), nil
	}
	for i, files := range [][]string{srcs, hdrs, textual} {
		key := sourceAttrs[i]
		attr.Edit(p.rule, key, slices.DeleteFunc(slices.Clone(files), func(name string) bool {
			keys := listed[path.Join(d.Path, name)]
			twice := key == "textual_hdrs" && slices.Contains(srcs, name)
			return slices.Contains(keys, key) || keys != nil && !twice
		}), nil)
	}
}

func (p *pending) writeOptions() {
	r, t := p.rule, p.target
	if t.Form == plan.Files {
		return
	}
	setDefault := func(key string, value any) {
		if r.Attr(key) == nil && value != "" && value != false {
			r.SetAttr(key, value)
		}
	}
	k := kinds[baseKind(p.folder.config, r.Kind())]
	if k.generic && t.Language() != scan.CC {
		setDefault("language", t.Language().String())
	}
	if t.Rule == nil && t.NeedsThreads() {
		key := "host_copts"
		if t.Language() == scan.CC {
			key = "copts"
		}
		r.SetAttr(key, []string{"-fopenmp"})
		r.SetAttr("linkopts", []string{"-fopenmp"})
	}
	if t.Form == plan.Image && t.Rule == nil && k.generic {
		setDefault("format", t.Format())
		setDefault("out", t.Out)
		setDefault("arch", map[string]string{"ptx": "compute_80", "cubin": "sm_80"}[t.Format()])
	}
	if fixed := t.Rule != nil && t.Rule.FixedRDC; !fixed && t.Language().HasQualifiers() && !k.isPlain() {
		if setDefault("rdc", t.RDC); !t.RDC && !t.KeepRDC {
			r.DelAttr("rdc")
		}
	}
	setDefault("alwayslink", t.AlwaysLink)
	if renaming := p.folder.Settings.Renaming; t.Form == plan.Library && !attr.Kept(r, "strip_include_prefix") && !attr.Kept(r, "include_prefix") {
		for key, value := range map[string]string{"strip_include_prefix": renaming.Strip, "include_prefix": renaming.Add} {
			if value != "" {
				r.SetAttr(key, value)
			}
		}
	}
	var includes []string
	for _, root := range t.Includes {
		if root == "" { // Bazel refuses the root in includes
			if t.Form == plan.Library {
				setDefault("strip_include_prefix", "/")
			}
		} else if t.Rule == nil || !slices.Contains(t.Rule.Includes, root) {
			relative, _ := filepath.Rel("/"+p.folder.Path, "/"+root)
			includes = append(includes, filepath.ToSlash(relative))
		}
	}
	attr.Edit(r, "includes", slices.DeleteFunc(includes, func(dir string) bool { return slices.Contains(r.AttrStrings("includes"), dir) }), nil)
	p.writeDefines()
}

func (p *pending) writeDefines() {
	for _, define := range p.folder.Settings.Defines {
		text := spellDefine(define)
		if !slices.Contains(p.folder.reader.Read(p.rule, "defines").Values(), text) {
			attr.Edit(p.rule, "defines", []string{text}, func(old string) bool { return parseDefine(old).Name == define.Name })
		}
	}
}

// spellDefine protects a macro's value from the Make expansion and the word splitting that Bazel applies.
func spellDefine(define scan.Define) string {
	if define.Value == "1" {
		return define.Name
	}
	value := strings.ReplaceAll(define.Value, "$", "$$")
	if strings.ContainsAny(value, " \t\"'\\") {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return define.Name + "=" + value
}

// stringsIn returns every string of a list.
func stringsIn(x bzl.Expr) (all []string) {
	if list, ok := x.(*bzl.ListExpr); ok {
		for _, element := range list.List {
			if s, ok := element.(*bzl.StringExpr); ok {
				all = append(all, s.Value)
			}
		}
	}
	return all
}
