package offload

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"

	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
)

// folder is the plan's folder with what only Gazelle needs.
type folder struct {
	*tree.Folder
	// config has the folder's directives, as it will when Gazelle gets there.
	config *config.Config
	// file is the BUILD file that the folder has, if any, and output the one that Gazelle will write.
	file, output *rule.File
	// started is the file that Gazelle has made for a folder that had only a draft.
	started  *rule.File
	index    headerIndex
	noProtos bool
	// written holds the rule of each edit.
	written map[*edit.Rule]*rule.Rule
	// changed is set when the plan alters the file, and wrapsProtos when that concerns a cc_proto_library.
	changed, wrapsProtos bool
}

// survey describes the whole tree to the plan. It reads from the cache of Gazelle's own walk.
func (l *offloadLang) survey(c *config.Config, root *rule.File) {
	clear(l.folders)
	l.visit(&folder{Folder: &tree.Folder{Settings: &tree.Settings{}}, config: c.Clone(), file: root})
	// A BUILD file that two folders share, through a link, can suit neither alone.
	for _, d := range l.folders {
		if d.file == nil {
			continue
		}
		if info, err := os.Lstat(d.file.Path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			for _, other := range l.folders {
				if other != d && other.file != nil && isSameFile(other.file.Path, d.file.Path) {
					d.Untouched, other.Untouched = true, true
				}
			}
		}
	}
}

func (l *offloadLang) visit(d *folder) {
	// Gazelle reports a folder that it cannot read, and then writes nothing.
	info, _ := walk.GetDirInfo(d.Path)
	l.folders[d.Path] = d
	if d.Parent != nil { // for the root, the cache has a copy of the file that Gazelle will write
		d.file = info.File
	}
	if draft := l.drafts[d.Path]; draft != nil {
		d.file, info.GenFiles = draft, outputsOf(draft)
	}
	d.FileNames, d.Outputs, d.HasBuildFile = info.RegularFiles, info.GenFiles, d.file != nil
	if d.file != nil {
		d.Templates = existing.Templates(d.file)
	}
	if d.Parent == nil || d.file != nil && d.file.Directives != nil {
		l.failures = append(l.failures, d.configure()...)
	}
	d.Untouched = d.Untouched || len(d.config.Langs) > 0 && !slices.Contains(d.config.Langs, languageName)
	for _, name := range info.Subdirs {
		if l.excluded[path.Join(d.Path, name)] {
			continue
		}
		child := &folder{
			Folder: &tree.Folder{Path: path.Join(d.Path, name), Parent: d.Folder, Settings: d.Settings},
			config: d.config, index: d.index, noProtos: d.noProtos,
		}
		d.Children = append(d.Children, child.Folder)
		l.visit(child)
	}
}

// configure gives d settings of its own, and returns a message for each bad directive.
func (d *folder) configure() (failures []string) {
	settings := *d.Settings
	d.Settings = &settings
	if d.Parent != nil { // Gazelle has configured the root
		d.config = d.config.Clone()
		(&config.CommonConfigurer{}).Configure(d.config, d.Path, d.file)
		(&resolve.Configurer{}).Configure(d.config, d.Path, d.file)
	}
	if d.file != nil {
		failures = d.applyDirectives()
	}
	self := repoNames(d.config)
	settings.Override = func(header string) (label.Label, bool) {
		found, ok := resolve.FindRuleWithOverride(d.config, resolve.ImportSpec{Lang: ccName, Imp: header}, ccName)
		if !ok {
			return label.NoLabel, false
		}
		return tree.ParseLabel(found.String(), d.Path, self), true
	}
	settings.Index = func(header string) (label.Label, string) { return d.index.find(d.config, header) }
	return failures
}

func (l *offloadLang) readWorkspace() *existing.Workspace {
	c := l.folders[""].config
	return existing.Read(existing.Input{
		Tree:  tree.New(cmp.Or(c.RepoName, filepath.Base(c.RepoRoot)), l.folders[""].Folder),
		Files: os.DirFS(c.RepoRoot), RepoNames: repoNames(c), BuildFileNames: c.ValidBuildFileNames,
		RulesRepo: apparentName(c.ModuleToApparentName, "rules_offload"), RulesCCRepo: apparentName(c.ModuleToApparentName, "rules_cc"),
		BuildFile: func(at *tree.Folder) existing.BuildFile {
			d := l.folders[at.Path]
			return existing.BuildFile{File: d.file, Unwrap: d.unwrap}
		},
	})
}

// repoNames returns the names by which the workspace calls itself.
func repoNames(c *config.Config) []string {
	return []string{c.RepoName, c.ModuleToApparentName(c.RepoName)}
}

// apparentName returns the name by which the user's module knows another.
func apparentName(apparent func(string) string, module string) string {
	return cmp.Or(apparent(module), module)
}

func (d *folder) isFolder(rel string) bool {
	info, err := os.Stat(filepath.Join(d.config.RepoRoot, rel))
	return err == nil && info.IsDir()
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
