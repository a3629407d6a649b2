// Package offload is a Gazelle language that writes the BUILD files of CUDA, HIP, OpenMP and OpenCL
// code, and of the plain C and C++ beside it.
//
// A gazelle_binary lists it in place of gazelle_cc, whose directives it takes. Package plan makes the
// decisions; this one reads directives and writes BUILD files. docs/gazelle.md is the manual.
package offload

import (
	"context"
	"flag"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/toolkits"
	"rules_offload/rules/private/toolkits/catalogue"
)

const (
	languageName = "offload"
	// ccName is gazelle_cc's name, and the language of a header in a resolve directive.
	ccName = "cc"
	// warningsFlag chooses between a summary of the warnings and all of them.
	warningsFlag = "offload_warnings"
)

type offloadLang struct {
	language.BaseLang
	language.BaseLifecycleManager
	options options

	// folders holds every folder of the tree, by its path from the root.
	folders map[string]*folder
	// drafts holds the texts that take the place of BUILD files, and advice what their making has shown.
	drafts map[string]*rule.File
	advice []report.Warning
	// excluded holds the folders that a draft excludes, which Gazelle still walks.
	excluded  map[string]bool
	workspace *existing.Workspace
	plan      *plan.Plan
	// visited lists the folders that Gazelle updates.
	visited []*folder
	// renamed holds the new targets whose names another language took, and protos the
	// cc_proto_library that was generated for each .proto file.
	renamed map[label.Label]label.Label
	protos  map[string]label.Label
	// failures holds what must end the run before any file is written.
	failures []string
}

// options holds what the command line says.
type options struct {
	// dirs lists the folders to update, relative to the root, and recursive adds those below them.
	dirs      []string
	recursive bool
	// writes is set when Gazelle is to change the files in place, and print0 when it is to list them.
	writes, print0 bool
	// indexes is set when Gazelle shows each language the rules of every file.
	indexes  bool
	warnings string
	// from lists the builds to move in.
	from []string
	// explain lists the files and labels to explain, in place of an update.
	explain []string
}

// NewLanguage returns the extension. gazelle_binary calls it.
func NewLanguage() language.Language {
	return &offloadLang{folders: map[string]*folder{}, excluded: map[string]bool{}, drafts: map[string]*rule.File{}, renamed: map[label.Label]label.Label{}, protos: map[string]label.Label{}}
}

func (*offloadLang) Name() string { return languageName }

func (l *offloadLang) RegisterFlags(fs *flag.FlagSet, _ string, _ *config.Config) {
	l.options.warnings = "summary"
	fs.Func(warningsFlag, "summary: one screen of warnings, grouped by cause\n\tall: every warning", func(value string) error {
		return choose(&l.options.warnings, value, "summary", "all")
	})
	fs.Func(explainFlag, "a file or a label: prints why it has its language, rdc and dependencies, and writes nothing", func(value string) error {
		l.options.explain = append(l.options.explain, value)
		return nil
	})
	fs.Func(fromFlag, "a compile_commands.json or a CMake build folder to move in, once for each back end\n\tor "+rulesCUDA+", to rewrite its rules", func(value string) error {
		l.options.from = append(l.options.from, value)
		return nil
	})
}

// CheckFlags reads Gazelle's own flags too, since it tells a language of them in no other way.
func (l *offloadLang) CheckFlags(fs *flag.FlagSet, c *config.Config) error {
	is := func(name, value string) bool {
		return fs.Lookup(name) != nil && fs.Lookup(name).Value.String() == value
	}
	o := &l.options
	o.recursive, o.print0, o.indexes = is("r", "true"), is("print0", "true"), c.IndexLibraries
	o.writes = is("mode", "fix") && c.ReadBuildFilesDir == "" && c.WriteBuildFilesDir == ""
	dirs := fs.Args()
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(c.WorkDir, dir)
		}
		dir, _ = filepath.EvalSymlinks(dir) // Gazelle has checked both
		dir, _ = filepath.Rel(c.RepoRoot, dir)
		o.dirs = append(o.dirs, filepath.ToSlash(filepath.Join("/", dir))[1:])
	}
	return nil
}

func (l *offloadLang) isUpdated(dir string) bool {
	return slices.ContainsFunc(l.options.dirs, func(given string) bool { return dir == given || l.options.recursive && tree.Within(dir, given) })
}

func (*offloadLang) KnownDirectives() []string { return directiveNames() }

// Configure reads the directives of the whole tree when it is called for the root. A folder's rules
// depend on code that Gazelle has yet to visit, and may never visit.
func (l *offloadLang) Configure(c *config.Config, rel string, f *rule.File) {
	if rel == "" {
		l.refuseSecondCC(c)
		l.survey(c, f)
		l.stopIfFailed()
		if l.advice = l.moveIn(); len(l.drafts) > 0 {
			l.survey(c, f)
		}
		l.stopIfFailed()
		if l.options.explain != nil {
			l.explainAndExit(c)
		}
	}
}

func (l *offloadLang) refuseSecondCC(c *config.Config) {
	if c.Exts[ccName] != nil {
		l.failures = append(l.failures, "gazelle_cc would claim the same files as rules_offload's language, which does its work for you. "+
			`Take "@gazelle_cc//language/cc" out of the languages of your gazelle_binary.`)
		l.stopIfFailed()
	}
}

// makePlan plans the tree, once. A run that is limited to other languages never pays for it.
func (l *offloadLang) makePlan() {
	if l.plan != nil {
		return
	}
	if os.Getenv("GOGC") == "" && l.isUpdated("") && l.options.recursive {
		debug.SetGCPercent(l.gcPercent())
	}
	l.workspace = l.readWorkspace()
	l.plan = plan.Make(l.workspace, l.libraries(), l.isUpdated)
	warnings := l.plan.Warnings
	if len(l.drafts) > 0 && l.options.from[0] != rulesCUDA { // the compiler's own search has shown what is lacking
		warnings = slices.DeleteFunc(warnings, func(w report.Warning) bool { return w.Cause == report.Unresolved && !w.Fatal })
	}
	l.report(warnings)
	l.stopIfFailed()
	if slices.Contains(l.options.from, rulesCUDA) {
		l.advice = slices.Concat(l.restoreDeviceLinks(), l.listLostRDC(), l.advice)
	}
	for _, text := range report.All(l.advice) { // it is given once, so none is left out
		log.Print(text)
	}
}

func (l *offloadLang) libraries() *libs.Catalogue {
	libraries, err := libs.Load(catalogue.Source)
	if err != nil {
		l.failures = append(l.failures, err.Error())
		l.stopIfFailed()
	}
	if !choosesMPI(os.DirFS(l.folders[""].config.RepoRoot)) {
		return libraries.WithoutMPI()
	}
	return libraries
}

func choosesMPI(workspace fs.FS) bool { return toolkits.Read(workspace).MPI }

// gcPercent returns how far the heap of a full run may grow past what is live. The plan keeps most of what
// it reads, so the default of 100 would double the peak. Parsed BUILD files are live too, and leave less room.
func (l *offloadLang) gcPercent() int {
	const withNoBuildFile, withAll = 50, 25
	parsed := 0
	for _, d := range l.folders {
		if d.HasBuildFile {
			parsed++
		}
	}
	return withNoBuildFile - (withNoBuildFile-withAll)*parsed/len(l.folders)
}

func (l *offloadLang) report(warnings []report.Warning) {
	texts := report.All
	if l.options.warnings != "all" {
		texts = func(some []report.Warning) []string { return report.Summarize(some, "-"+warningsFlag+"=all") }
	}
	fatal := slices.DeleteFunc(slices.Clone(warnings), func(w report.Warning) bool { return !w.Fatal })
	if l.failures = append(l.failures, texts(fatal)...); len(fatal) == 0 {
		for _, text := range texts(warnings) {
			log.Print(text)
		}
	}
}

// Imports indexes nothing, since the plan knows every header. It is where a language first sees a new BUILD file.
func (l *offloadLang) Imports(_ *config.Config, _ *rule.Rule, f *rule.File) []resolve.ImportSpec {
	if d := l.folders[f.Pkg]; d != nil && d.output == nil {
		d.output = f
	} else if d != nil && d.output != f {
		d.started = f
	}
	return nil
}

// CrossResolve answers another extension that asks for a C++ header by its path.
func (l *offloadLang) CrossResolve(c *config.Config, _ *resolve.RuleIndex, imp resolve.ImportSpec, _ string) []resolve.FindResult {
	if imp.Lang != ccName || l.plan == nil {
		return nil
	}
	if t := l.plan.Libraries[imp.Imp]; t != nil {
		return []resolve.FindResult{{Label: label.New(c.RepoName, t.Package, l.finalLabel(t.Label()).Name)}}
	}
	for _, listing := range l.workspace.Listings(imp.Imp) {
		if r := listing.Rule; r.Form == existing.Library {
			return []resolve.FindResult{{Label: label.New(c.RepoName, r.Label.Pkg, r.Label.Name)}}
		}
	}
	return nil
}

// AfterResolvingDeps is the last call before Gazelle would write the files.
func (l *offloadLang) AfterResolvingDeps(context.Context) {
	for _, d := range l.visited {
		if d.started != nil {
			if err := d.joinDraft(); err != nil {
				l.failures = append(l.failures, err.Error())
				l.stopIfFailed()
			}
		}
		if d.output != nil {
			d.fixLoads()
			mendLineEnds(d.output)
		}
	}
	if l.options.writes {
		l.writeFiles()
	}
}

// stopIfFailed ends the program, because Gazelle gives a language no way to return an error.
func (l *offloadLang) stopIfFailed() {
	if l.failures != nil {
		log.Fatalf("%s\nNo BUILD file was changed.", strings.Join(l.failures, "\n"+log.Prefix()))
	}
}
