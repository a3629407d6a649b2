package offload

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"
	bzl "github.com/bazelbuild/buildtools/build"
	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/plan"
)

// folder is the planner's folder with what only BUILD files need.
type folder struct {
	*plan.Folder
	// config has the folder's directives, as it will when Gazelle gets there.
	config *config.Config
	// file is nil when the folder has no BUILD file.
	file   *rule.File
	reader *attr.Reader
	// unresolved is the value of offload_unresolved, and plainUnresolved that of cc_unresolved_deps.
	unresolved, plainUnresolved string
	groups                      []*plan.PlainGroup
}

// survey describes the whole tree to the planner. It reads from the cache of Gazelle's own walk.
func (l *offloadLang) survey(c *config.Config, root *rule.File) {
	l.visit(&folder{Folder: &plan.Folder{}, config: c.Clone(), file: root, unresolved: "warn"})
}

func (l *offloadLang) visit(d *folder) {
	// Gazelle reports a folder that it cannot read, and then writes nothing.
	info, _ := walk.GetDirInfo(d.Path)
	l.folders[d.Path] = d
	if d.Parent != nil { // for the root, the cache has a copy of the file that Gazelle will write
		d.file = info.File
	}
	d.Files, d.Generated, d.HasBuildFile = info.RegularFiles, info.GenFiles, d.file != nil
	if d.file != nil {
		if d.Parent != nil { // Gazelle has configured the root
			d.config = d.config.Clone()
			(&config.CommonConfigurer{}).Configure(d.config, d.Path, d.file)
			(&resolve.Configurer{}).Configure(d.config, d.Path, d.file)
		}
		l.failures = append(l.failures, d.applyDirectives()...)
	}
	if d.file != nil || d.Parent == nil {
		l.cc.Configure(d.config, d.Path, d.file)
	}
	d.Untouched = d.Untouched || len(d.config.Langs) > 0 && !slices.Contains(d.config.Langs, languageName)
	d.Override = func(header string) (label.Label, bool) {
		found, ok := resolve.FindRuleWithOverride(d.config, resolve.ImportSpec{Lang: ccName, Imp: header}, ccName)
		return d.absolute(found), ok
	}
	for _, name := range info.Subdirs {
		child := &folder{
			Folder: &plan.Folder{Path: path.Join(d.Path, name), Parent: d.Folder, Settings: d.Settings},
			config: d.config, unresolved: d.unresolved, plainUnresolved: d.plainUnresolved,
		}
		d.Children = append(d.Children, child.Folder)
		l.visit(child)
	}
	d.reader = attr.NewReader(d.file, d.glob, d.load)
	if d.file != nil {
		l.describeRules(d)
	}
}

func (d *folder) isFolder(rel string) bool {
	info, err := os.Stat(filepath.Join(d.config.RepoRoot, rel))
	return err == nil && info.IsDir()
}

// glob expands a glob() in d's BUILD file.
func (d *folder) glob(glob rule.GlobValue) (found []string) {
	matches := func(patterns []string, name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
	}
	deep := slices.ContainsFunc(glob.Patterns, func(pattern string) bool { return strings.Contains(pattern, "/") || pattern == "**" })
	var search func(*plan.Folder, string)
	search = func(at *plan.Folder, prefix string) {
		for _, name := range at.Files {
			if name = prefix + name; matches(glob.Patterns, name) && !matches(glob.Excludes, name) {
				found = append(found, name)
			}
		}
		for _, child := range at.Children {
			if deep && !child.HasBuildFile {
				search(child, prefix+path.Base(child.Path)+"/")
			}
		}
	}
	search(d.Folder, "")
	return found
}

// load parses a .bzl file of the workspace. One that it cannot is Bazel's to report.
func (d *folder) load(text string) *bzl.File {
	l := d.parse(text)
	if l == label.NoLabel || l.Repo != "" {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(d.config.RepoRoot, l.Pkg, l.Name))
	parsed, _ := bzl.ParseBzl(text, data)
	return parsed
}

// absolute returns a label in the one form that the extension compares: with no name for the main repository.
func (d *folder) absolute(l label.Label) label.Label {
	if l = l.Abs("", d.Path); l.Repo == d.config.RepoName || l.Repo == "@" {
		l.Repo, l.Canonical = "", false
	}
	return l
}

// parse reads a label in d's BUILD file. It returns label.NoLabel for any other string.
func (d *folder) parse(text string) label.Label {
	l, err := label.Parse(text)
	if err != nil {
		return label.NoLabel
	}
	return d.absolute(l)
}

// pathOf returns the path from the root that a string in srcs names, or "" if it is in another package.
func (d *folder) pathOf(text string) string {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "//"+d.Path+":"), ":")
	if text == "" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "@") {
		return ""
	}
	return path.Join(d.Path, text)
}

// exists reports whether a string in d's BUILD file names a file, though perhaps an excluded one.
func (d *folder) exists(text string) bool {
	_, err := os.Lstat(filepath.Join(d.config.RepoRoot, d.pathOf(text)))
	return err == nil
}
