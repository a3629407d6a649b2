package plan

import (
	"path"
	"slices"

	"rules_offload/gazelle_ext/scan"
)

// askPlain gives gazelle_cc the files of a package that no target has, and makes targets of its rules.
func (p *Plan) askPlain(d *Folder) {
	if d.Untouched {
		return
	}
	request := PlainRequest{Package: d}
	testMains := 0
	for _, f := range d.members {
		// Assembly beside GPU code is mostly a listing of device code, which no host assembler takes.
		listing := d.gpu && path.Ext(f.path) == ".s" && f.listed == nil
		if f.plain && f.isFree() && !f.generated && !f.broken && !listing {
			request.Files = append(request.Files, d.relative(f.path))
			if f.role == testRole && f.reading.Main {
				testMains++
			}
		}
	}
	var count [Files + 1]int
	for _, r := range d.Rules {
		if r.Author != Plain || r.target != nil {
			continue
		}
		if len(r.Entries) == 0 {
			d.continueRule(r)
		} else if slices.ContainsFunc(r.files, func(f *file) bool { return f.owners == nil }) {
			request.Rules = append(request.Rules, r)
			count[r.Form]++
		}
	}
	// One library for a folder would tie all its users to every vendor library that any header includes,
	// and would mostly be in a cycle with the GPU code beside it. One test for a folder can have one main.
	if grouping := d.Settings.PlainGrouping; grouping == "" || grouping == "subdirectory" && d.gpu {
		request.ByUnit = d.gpu || d.fine || count[Library] > 1 || count[Test] > 1 || testMains > 1
	}
	if d.leavesSubfolders() {
		for _, child := range d.Children {
			request.Subfolders = append(request.Subfolders, path.Base(child.Path))
		}
	}
	for _, group := range p.plain(request) {
		t := d.newTarget(Plain, group.Form, scan.CC, group.Name)
		group.Target = t
		for _, name := range group.Files {
			if f := p.files[path.Join(d.Path, name)]; f != nil {
				t.add(f)
			}
		}
		t.matchRule(request.Rules)
	}
	for _, r := range d.Rules {
		if r.Author == Plain && r.target == nil {
			p.retire(d, r)
		}
	}
}

// matchRule finds the rule that a group of gazelle_cc's continues. gazelle_cc mostly goes by names,
// which would replace a rule that someone has renamed.
func (t *Target) matchRule(rules []*Rule) {
	var found *Rule
	for _, f := range t.files {
		for _, r := range f.listed {
			if r.target == nil && r.Form == t.Form && slices.Contains(rules, r) && (found == nil || r.Name == t.stem) {
				found = r
			}
		}
	}
	if found != nil {
		t.become(found)
	}
}

// retire deals with a C++ rule that no group continues. It stays as it is if a file is still its alone,
// and merges into the target that has taken its files if there is one.
func (p *Plan) retire(d *Folder, r *Rule) {
	if slices.ContainsFunc(r.files, func(f *file) bool { return f.owners == nil && f.role != dataRole }) {
		d.continueRule(r)
		return
	}
	for _, f := range r.files {
		if f.owners != nil && f.owners[0].Form == r.Form && f.owners[0].Rule != nil && f.owners[0].Author != Person {
			t := f.owners[0]
			t.Merged, r.target = append(t.Merged, r), t
			return
		}
	}
}

// refinePlain splits the folder-wide libraries that are in a cycle with GPU code, and reports whether
// there were any.
func (p *Plan) refinePlain() bool {
	var coarse []*Folder
	for _, cycle := range cycles(p.targets(), func(*Target, edge) bool { return true }) {
		if !slices.ContainsFunc(cycle, func(t *Target) bool { return t.Author == Planner }) {
			continue
		}
		for _, t := range cycle {
			if d := t.Package; t.Author == Plain && t.Rule == nil && !d.fine && !d.gpu && d.Settings.PlainGrouping == "" {
				d.fine = true
				coarse = append(coarse, d)
			}
		}
	}
	for _, d := range coarse {
		for _, t := range d.Targets {
			if t.merged = t.Author == Plain; !t.merged {
				continue
			}
			for _, f := range t.files {
				f.owners = nil
			}
			for _, r := range append(t.Merged, t.Rule) {
				if r != nil {
					r.target = nil
				}
			}
		}
		d.sweep()
		p.askPlain(d)
		d.nameTargets()
	}
	return coarse != nil
}
