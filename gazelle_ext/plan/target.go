package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

func (d *Folder) newTarget(author Author, form Form, lang scan.Language, stem string) *Target {
	t := &Target{Package: d, Author: author, Form: form, Languages: []scan.Language{lang}, stem: stem}
	d.Targets = append(d.Targets, t)
	return t
}

func (t *Target) add(f *file) {
	if !slices.Contains(f.owners, t) {
		t.files, f.owners = append(t.files, f), append(f.owners, t)
	}
}

// become makes t the new state of an existing rule.
func (t *Target) become(r *Rule) { t.Rule, t.Name, r.target = r, r.Name, t }

// Target returns the target that continues r, or that r is merged into, or nil.
func (r *Rule) Target() *Target { return r.target }

// accepts reports whether t's sources could be compiled in a language.
func (t *Target) accepts(lang scan.Language) bool {
	if lang == t.Language() || t.Language() != scan.CC {
		return lang == t.Language()
	}
	if t.Rule != nil && (t.Rule.Computed || t.Rule.Generic) {
		return false
	}
	return !slices.ContainsFunc(t.files, func(f *file) bool {
		unfit := f.kind == assembly || f.treatment == "cc" || f.isC() && lang.HasQualifiers() || lang == scan.OpenCL
		return f.fixed || t.compiles(f) && unfit && (f.reading == nil || f.reading.lang != lang)
	})
}

// canMerge reports whether one rule could compile the sources of all the targets.
func canMerge(targets ...*Target) bool {
	lang, computed := scan.CC, 0
	for _, t := range targets {
		if lang = max(lang, t.Language()); t.Rule != nil && t.Rule.Computed {
			computed++
		}
	}
	return computed < 2 && !slices.ContainsFunc(targets, func(t *Target) bool { return t.Author == Person || !t.accepts(lang) })
}

// absorb moves the files of another target of the package to t.
func (t *Target) absorb(from *Target) {
	if from == t {
		return
	}
	if t.Language() == scan.CC || len(from.Languages) > len(t.Languages) {
		t.Languages = from.Languages
	}
	for _, f := range from.files {
		f.owners = slices.DeleteFunc(f.owners, func(o *Target) bool { return o == from })
		t.add(f)
	}
	t.borrowed = append(t.borrowed, from.borrowed...)
	t.Author, from.merged = Planner, true
	if from.Rule == nil {
		return
	}
	// The rule that survives is the one that is hardest to move: with a glob(), or else of a GPU kind.
	rules := slices.Concat([]*Rule{from.Rule}, from.Merged, t.Merged)
	if t.Rule != nil {
		rules = slices.Insert(rules, 0, t.Rule)
	}
	first := slices.IndexFunc(rules, func(r *Rule) bool { return r.Computed })
	if first < 0 {
		first = max(0, slices.IndexFunc(rules, func(r *Rule) bool { return r.Author == Planner }))
	}
	for _, r := range rules {
		r.target = t
	}
	t.become(rules[first])
	t.Merged = slices.Delete(rules, first, first+1)
}

// sweep drops the targets that were merged into others.
func (d *Folder) sweep() {
	d.Targets = slices.DeleteFunc(d.Targets, func(t *Target) bool { return t.merged })
}

// nameTargets names the new targets. Programs choose first, since people type their names.
func (d *Folder) nameTargets() {
	d.names = map[string]bool{"all": true, "all-targets": true}
	for _, f := range d.members {
		d.names[d.relative(f.path)] = true
	}
	for _, r := range d.Rules {
		if r.target != nil {
			d.names[r.Name] = true
		}
	}
	rank := func(t *Target) int {
		if t.Language() == scan.OpenCL && t.Form == Image && (t.Out != "" || t.files != nil && t.files[0].embedded) {
			return -1 // code spells out the names of its outputs
		}
		return [...]int{Binary: 0, Test: 1, Library: 2, Image: 3, Files: 4}[t.Form]
	}
	slices.SortStableFunc(d.Targets, func(a, b *Target) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Author, b.Author), cmp.Compare(a.stem, b.stem))
	})
	languages := map[string][scan.Languages]bool{}
	key := func(t *Target) string { return string(rune(t.Form)) + t.stem }
	for _, t := range d.Targets {
		set := languages[key(t)]
		set[t.Language()] = true
		languages[key(t)] = set
	}
	for _, t := range d.Targets {
		if t.Rule != nil {
			continue
		}
		stem := t.stem
		if stem == "main" && t.Form.isProgram() && (t.Author == Planner || d.gpu) && d.Path != "" {
			stem = path.Base(d.Path)
		}
		if set := languages[key(t)]; set[scan.CUDA] && set[scan.HIP] && t.Language().HasQualifiers() {
			stem += "_" + t.Language().String()
		}
		t.Name = d.freeName(t, stem)
	}
	// In the file, tests come last.
	last := func(t *Target) int { return [...]int{Test: 1, Files: 0}[t.Form] }
	slices.SortStableFunc(d.Targets, func(a, b *Target) int { return last(a) - last(b) })
}

// Avoid renames the new target that has a name which another extension is about to use.
func (d *Folder) Avoid(name string) {
	d.names[name] = true
	for _, t := range d.Targets {
		if t.Rule == nil && t.Name == name {
			t.Name = d.freeName(t, name)
		}
	}
}

func (d *Folder) freeName(t *Target, stem string) string {
	// No dot: the rules name their helpers NAME.something.
	stem = cmp.Or(strings.Map(func(r rune) rune {
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '+' {
			return r
		}
		return '_'
	}, stem), "unnamed")
	if t.Form == Test && strings.HasSuffix(t.stem, ".t") {
		stem += "est"
	}
	suffixed := stem + [...]string{Library: "_lib", Binary: "_bin", Test: "_test", Image: "_image", Files: "_files"}[t.Form]
	if t.Form == Image && t.Language() == scan.OpenCL {
		suffixed = stem + "_kernels"
	}
	for n := 0; ; n++ {
		name := stem
		if n == 1 {
			name = suffixed
		} else if n > 1 {
			name = fmt.Sprintf("%s_%d", suffixed, n)
		}
		// A program's file would be in the way of the outputs of a subfolder of its name.
		blocked := t.Form.isProgram() && slices.ContainsFunc(d.Children, func(c *Folder) bool { return path.Base(c.Path) == name })
		if !d.names[name] && !blocked {
			d.names[name] = true
			return name
		}
	}
}
