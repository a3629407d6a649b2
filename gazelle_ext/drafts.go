package offload

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
)

// A draft is a text that takes the place of a folder's BUILD file before the plan is made. The plan
// treats its rules as it will in every later run, so those find nothing to change.

// placeholder names a rule whose one use is to have Gazelle make a new file.
const placeholder = "offload.draft"

// draft sets the text of the BUILD file of a folder that is updated.
func (l *offloadLang) draft(dir string, text []byte) {
	d := l.folders[dir]
	name := filepath.Join(d.config.RepoRoot, dir, d.config.DefaultBuildFileName())
	if d.file != nil {
		name = d.file.Path
	}
	file, err := rule.LoadData(name, dir, text)
	if err != nil {
		l.failures = append(l.failures, fmt.Sprintf("the new text of %s is not valid: %v.", name, err))
		return
	}
	l.drafts[dir] = file
}

// outputsOf returns the files that the rules of a draft plainly generate.
func outputsOf(draft *rule.File) (names []string) {
	for _, r := range draft.Rules {
		if names = append(names, r.AttrStrings("outs")...); r.AttrString("out") != "" {
			names = append(names, r.AttrString("out"))
		}
	}
	return names
}

// adoptDraft puts a draft in the place of the file that Gazelle has read. With no such file, it returns
// a rule that makes Gazelle start one.
func (d *folder) adoptDraft(draft *rule.File) []*rule.Rule {
	d.changed = true
	if d.output == nil {
		d.output = draft
		return []*rule.Rule{rule.NewRule("cc_library", placeholder)}
	}
	replace(d.output, draft)
	return nil
}

// joinDraft puts the draft in front of the new rules of the file that Gazelle has started.
func (d *folder) joinDraft() error {
	for _, r := range d.started.Rules {
		if r.Name() == placeholder {
			r.Delete()
		}
	}
	joined, err := rule.LoadData(d.started.Path, d.Path, slices.Concat(d.output.Format(), []byte("\n"), d.started.Format()))
	if err == nil {
		replace(d.started, joined)
		d.output = d.started
	}
	return err
}

// replace gives a file the statements of another. What it holds on the disk stays known.
func replace(file, with *rule.File) {
	content := file.Content
	*file = *with
	file.Content = content
}
