package offload

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/frombuild"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/report"
)

// fromBuilds drafts the BUILD files that some compilation databases or build folders describe.
func (l *offloadLang) fromBuilds(names []string) (advice []report.Warning) {
	root := l.folders[""]
	in := frombuild.Input{Root: root.config.RepoRoot, Updated: l.isUpdated, Registry: registered}
	for _, name := range names {
		// Under "bazel run" the user stands elsewhere than Gazelle does.
		at := name
		if !filepath.IsAbs(at) {
			at = filepath.Join(cmp.Or(os.Getenv("BUILD_WORKING_DIRECTORY"), root.config.WorkDir), name)
		}
		b, err := oldbuild.Read(at, in.Root)
		if err != nil {
			l.failures = append(l.failures, fmt.Sprintf("-%s=%s: %v.", fromFlag, name, err))
		}
		in.Builds = append(in.Builds, b)
	}
	l.stopIfFailed()
	in.Excluded = l.excludeBuildFolders(root.file)
	in.Existing = l.readWorkspace()
	in.Catalogue = l.libraries()
	result, err := frombuild.Draft(in)
	if err != nil {
		l.failures = append(l.failures, fmt.Sprintf("-%s: %v.", fromFlag, err))
		return nil
	}
	for dir, text := range result.Texts {
		if old := l.folders[dir].file; old != nil {
			text = slices.Concat(old.Content, []byte("\n\n"), text)
		}
		l.draft(dir, text)
	}
	for _, text := range result.Advice {
		advice = append(advice, report.Warning{Text: text})
	}
	return advice
}

// excludeBuildFolders surveys the tree again without the folders that hold the outputs of CMake and its like, and returns them.
func (l *offloadLang) excludeBuildFolders(root *rule.File) []string {
	c := l.folders[""].config
	for dir, d := range l.folders {
		if dir != "" && oldbuild.IsBuildFolder(d.FileNames) {
			l.excluded[dir] = true
		}
	}
	l.survey(c, root)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.excluded)), func(dir string) bool { return l.folders[filepath.Dir("/" + dir)[1:]] == nil })
}
