package offload

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/walk"

	"rules_offload/gazelle_ext/plan"
)

// explainFlag names a file or a label to explain.
const explainFlag = "offload_explain"

// explainAndExit answers each -offload_explain. It ends the program, since Gazelle would go on to write files.
func (l *offloadLang) explainAndExit(c *config.Config) {
	for _, dir := range slices.Sorted(maps.Keys(l.folders)) {
		if _, err := walk.GetDirInfo(dir); err != nil { // Gazelle would report it later, and the answer would lack that folder
			l.failures = append(l.failures, err.Error())
		}
	}
	l.stopIfFailed()
	explainer := plan.Explain(l.readWorkspace(), l.libraries())
	// "bazel run" starts Gazelle at the root, and tells it where the user stands.
	here, inside := fromRoot(c, cmp.Or(os.Getenv("BUILD_WORKING_DIRECTORY"), c.WorkDir))
	if !inside {
		here = ""
	}
	status, separator := 0, ""
	for _, given := range l.options.explain {
		name := given
		if rel, inside := fromRoot(c, given); inside {
			name = "/" + rel
		}
		text, err := explainer.Explain(name, here)
		if err != nil {
			log.Printf("-%s=%s: %v.", explainFlag, given, err)
			status = 1
			continue
		}
		fmt.Print(separator, text)
		separator = "\n"
	}
	os.Exit(status)
}

// fromRoot returns the path from the root of the workspace to an absolute path, if that is inside it.
func fromRoot(c *config.Config, name string) (rel string, inside bool) {
	if real, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(name) {
		if rel, err = filepath.Rel(c.RepoRoot, real); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(filepath.Join("/", rel))[1:], true
		}
	}
	return "", false
}
