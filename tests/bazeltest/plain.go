package bazeltest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// goModules are those that only a build of the Go programs needs.
var goModules = []string{"gazelle", "gazelle_cc", "rules_go"}

// WithoutBazelw lets plain Bazel run in a new workspace, and returns the command that starts it and the folders that it reads.
// from is any other workspace.
//
// Each download goes to the server. Bazel's own modules are bazelw's copies, but rules_go is not
// among them, so a module that depended on it would ask the server for the registry.
func (w *Workspace) WithoutBazelw(from *Workspace, server *Archives) (command, folders []string) {
	modules := suppliedModules(from)
	maps.DeleteFunc(modules, func(name, _ string) bool { return slices.Contains(goModules, name) })

	// Bazel refuses to override a module that is not in the graph, so one that always is depends on the rest.
	const anchor = "buildozer"
	modules[anchor] = w.Path(".anchor")
	dependencies := fmt.Sprintf("module(name = %q)\n", anchor)
	rc := "common --noenable_workspace --lockfile_mode=off --check_direct_dependencies=off --incompatible_autoload_externally= --downloader_config=.downloader\n"
	for name, folder := range modules {
		rc += fmt.Sprintf("common --override_module=%s=%s\n", name, folder)
		if name != anchor {
			dependencies += fmt.Sprintf("bazel_dep(name = %q)\n", name)
			folders = append(folders, folder)
		}
	}
	w.Write(".anchor/MODULE.bazel", dependencies)
	w.Write(".downloader", server.RedirectAll())
	w.Write(".plain.bazelrc", rc)

	base := strings.TrimSpace(from.Must("info", "install_base").Stdout)
	prefix := filepath.Join(base, "../../../..")
	command = []string{prefix + "/bin/bazel-real", "--install_base=" + base, "--server_javabase=" + prefix + "/lib/jvm", "--bazelrc=.plain.bazelrc"}
	return command, append(folders, prefix)
}

// suppliedModules returns the folder of each Bazel module that bazelw supplies.
func suppliedModules(w *Workspace) map[string]string {
	modules := map[string]string{}
	for _, word := range strings.Fields(w.Must("info", "--announce_rc", "release").Output) {
		if override, ok := strings.CutPrefix(word, "--override_module="); ok {
			name, folder, _ := strings.Cut(override, "=")
			modules[name] = folder
		}
	}
	return modules
}
