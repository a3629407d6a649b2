package group

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// gatherPlainCode makes one library and one test of the package's new plain code, as gazelle_cc does.
// Unless a directive asks for that, it is done only far from GPU code: one library for a folder would
// tie all its users to every vendor library that any header includes.
func (p *grouper) gatherPlainCode(split bool) {
	grouping := p.folder.Settings.Plain.Grouping
	asked := grouping == "directory" || grouping == "subdirectory" && !p.gpu[p.folder]
	if grouping == "unit" || !asked && (split || p.gpu[p.folder]) {
		return
	}
	var fresh, old [existing.Files + 1][]*Target
	mains := 0
	for _, t := range p.targets {
		form := t.Form
		if t.absorbed || !t.IsPlain() || t.IsNew() && slices.ContainsFunc(t.Members, p.standsApart) {
			continue
		}
		if t.IsNew() && p.classes.Of(t.Members[0].File).Role == classify.TestMain {
			form = existing.Test
		}
		if form == existing.Test && slices.ContainsFunc(t.Members, p.hasMain) {
			mains++
		}
		if t.IsNew() {
			fresh[form] = append(fresh[form], t)
		} else if t.Members != nil {
			old[form] = append(old[form], t)
		}
	}
	if !asked && (len(old[existing.Library]) > 1 || len(old[existing.Test]) > 1 || mains > 1) {
		return
	}
	name := p.reader.Tree.Name
	if p.folder.Path != "" {
		name = path.Base(p.folder.Path)
	}
	p.gather(existing.Library, name, fresh[existing.Library], old[existing.Library], asked)
	if !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "test") {
		name += "_test"
	}
	if mains < 2 {
		p.gather(existing.Test, name, fresh[existing.Test], old[existing.Test], asked)
	}
}

// gather joins new targets to the folder's rule of their form, or else to one another.
func (p *grouper) gather(form existing.Form, name string, fresh, old []*Target, asked bool) {
	if fresh == nil {
		return
	}
	if old == nil {
		into := p.newTarget(form, scan.CC, name)
		into.WholeFolder = form == existing.Library
		for _, t := range fresh {
			p.absorb(into, t)
		}
		return
	}
	// Someone who named a rule, or gave it options, also chose its files.
	i := slices.IndexFunc(old, func(t *Target) bool { return t.Name == name && (asked || !t.Rule.Customized) || asked && len(old) == 1 })
	for _, t := range fresh {
		if i >= 0 && !slices.ContainsFunc(t.Members, p.hasMain) {
			p.mergeNew(old[i], t)
		}
	}
}

// standsApart reports whether a file has no place in a rule for the whole folder.
func (p *grouper) standsApart(m Member) bool {
	settings := m.Folder.Settings
	inFolder := m.Folder == p.folder || settings.UpdateOnly || settings.Plain.Gathers(m.Folder)
	return !inFolder || m.Hint != scan.CC || m.Kind == tree.Source && p.classes.Usage.Included(m.File)
}

func (p *grouper) hasMain(m Member) bool {
	s := p.classes.Of(m.File).Scan
	return m.Compiled && s != nil && (s.Main || p.classes.Of(m.File).Role == classify.PythonModule)
}
