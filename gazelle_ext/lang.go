// Package offload is a Gazelle language that writes the BUILD files of CUDA, HIP, OpenMP and OpenCL
// code, and of the plain C and C++ beside it.
//
// It holds gazelle_cc and decides which files that sees, so a gazelle_binary lists this language in
// place of gazelle_cc. Package plan makes the decisions; this one reads and writes BUILD files.
// docs/gazelle.md is the manual.
package offload

import (
	"context"
	"flag"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/EngFlow/gazelle_cc/language/cc"
	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/rules/private/toolkits/catalogue"
)

const (
	languageName = "offload"
	// ccName is gazelle_cc's name, and the language of a header in a resolve directive.
	ccName = "cc"
)

type offloadLang struct {
	language.BaseLang
	language.BaseLifecycleManager
	cc language.Language

	// folders holds every folder of the tree, by its path from the root.
	folders map[string]*folder
	// sources leads from the planner's rules back to the BUILD files'.
	sources map[*plan.Rule]*rule.Rule
	plan    *plan.Plan
	// plain holds what gazelle_cc generated for each of its groups.
	plain map[*plan.PlainGroup]plainRule
	// removed holds the rules whose sources are gone.
	removed map[label.Label]bool

	// answers is what gazelle_cc is told of each header while it resolves a rule, and otherwise nil.
	answers func(header string) label.Label
	probes  map[string]any
	// failures holds what must end the run before any file is written.
	failures []string
}

// NewLanguage returns the extension. gazelle_binary calls it.
func NewLanguage() language.Language {
	return &offloadLang{
		cc:      cc.NewLanguage(),
		folders: map[string]*folder{}, sources: map[*plan.Rule]*rule.Rule{},
		plain: map[*plan.PlainGroup]plainRule{}, removed: map[label.Label]bool{}, probes: map[string]any{},
	}
}

func (*offloadLang) Name() string { return languageName }

func (l *offloadLang) RegisterFlags(fs *flag.FlagSet, cmd string, c *config.Config) {
	l.cc.RegisterFlags(fs, cmd, c)
}

func (l *offloadLang) CheckFlags(fs *flag.FlagSet, c *config.Config) error {
	return l.cc.CheckFlags(fs, c)
}

func (l *offloadLang) KnownDirectives() []string {
	return slices.Concat(directiveNames(), l.cc.KnownDirectives())
}

// Configure reads the whole tree when it is called for the root. A folder's rules depend on code that
// Gazelle has yet to visit, and may never visit.
func (l *offloadLang) Configure(c *config.Config, rel string, f *rule.File) {
	if rel == "" {
		l.refuseSecondCC(c.Exts[ccName] != nil)
		l.survey(c, f)
		l.stopIfFailed()
	}
	if d := l.folders[rel]; d != nil {
		c.Exts[ccName] = d.config.Exts[ccName]
	}
}

func (l *offloadLang) refuseSecondCC(found bool) {
	if found {
		l.failures = append(l.failures, "gazelle_cc would claim the same files as rules_offload's language, which runs it for you. "+
			`Take "@gazelle_cc//language/cc" out of the languages of your gazelle_binary.`)
		l.stopIfFailed()
	}
}

// makePlan plans the tree, once. A run that is limited to other languages never pays for it.
func (l *offloadLang) makePlan() {
	if l.plan != nil {
		return
	}
	libraries, err := libs.Load(catalogue.Source)
	if err != nil {
		l.failures = append(l.failures, err.Error())
		l.stopIfFailed()
	}
	root := l.folders[""]
	l.plan = plan.New(os.DirFS(root.config.RepoRoot), root.Folder, libraries, l.generatePlain)
	for _, d := range l.folders {
		for _, r := range d.Rules {
			if t := r.Target(); t == nil && !d.Untouched || t != nil && t.Rule != r {
				l.removed[label.New("", d.Path, r.Name)] = true
			}
		}
		for _, t := range d.Targets { // a successor may have the name
			delete(l.removed, t.Label())
		}
	}
}

// AfterResolvingDeps is the last call before Gazelle writes the files.
func (l *offloadLang) AfterResolvingDeps(ctx context.Context) {
	l.cc.(language.LifecycleManager).AfterResolvingDeps(ctx)
	l.stopIfFailed()
}

// stopIfFailed ends the program, because Gazelle gives a language no way to return an error.
func (l *offloadLang) stopIfFailed() {
	if l.failures != nil {
		log.Fatalf("%s\nNo BUILD file was changed.", strings.Join(l.failures, "\n"+log.Prefix()))
	}
}
