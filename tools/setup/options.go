package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/install/cache"
)

func startupOptions(store cache.Cache, bazel bazelInstall, rc string) []string {
	return []string{
		"--install_base=" + bazel.installBase,
		"--server_javabase=" + bazel.jdk(),
		"--output_user_root=" + filepath.Join(store.Dir, "output"),
		"--bazelrc=" + rc,
	}
}

func cacheOptions(store cache.Cache) []string {
	return []string{
		"--repository_cache=" + filepath.Join(store.Dir, "repository"),
		"--disk_cache=" + filepath.Join(store.Dir, "disk"),
		// Gazelle then fetches and compiles through Go's caches, which outlive an output base.
		"--repo_env=GO_REPOSITORY_USE_HOST_CACHE=1",
	}
}

// mountRC keeps folders in sight of the sandbox, which has a /tmp of its own.
// It is a "build" line, since commands such as shutdown refuse the option.
func mountRC(folders ...string) string {
	if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(folder, "/tmp/") }) {
		return "build --sandbox_add_mount_pair=/tmp\n"
	}
	return ""
}

// moduleOptions make Bazel read the modules from their folders, and ask no registry for them.
func moduleOptions(modules folders) []string {
	// The lines that Bazel 7 appends to WORKSPACE would download their own rules_cc.
	options := []string{"--noenable_workspace", "--lockfile_mode=off", "--check_direct_dependencies=off"}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		options = append(options, "--override_module="+name+"="+modules[name])
	}
	return options
}

// repositoryNames holds the modules that WORKSPACE files know by another name.
var repositoryNames = map[string]string{
	"gazelle":  "bazel_gazelle",
	"protobuf": "com_google_protobuf",
	"rules_go": "io_bazel_rules_go",
}

// repositoryOptions are moduleOptions for a workspace that has no MODULE.bazel.
func repositoryOptions(modules folders) []string {
	options := []string{"--enable_workspace", "--noenable_bzlmod"}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		options = append(options, "--override_repository="+cmp.Or(repositoryNames[name], name)+"="+modules[name])
	}
	return options
}

// installRC returns a bazelrc file with the given text.
// Through a file, options need no place among the user's arguments.
func installRC(store cache.Cache, text string) (string, error) {
	dir, err := store.Ensure("bazelrc", text, func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "bazelrc"), []byte(text), 0o666)
	})
	return filepath.Join(dir, "bazelrc"), err
}

// formatRC writes "always" lines, which Bazel applies before all "common" and
// "build" lines. So the user's rc files win, although they are read earlier.
func formatRC(options []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text strings.Builder
	for _, option := range options {
		text.WriteString(`always "` + escape.Replace(option) + "\"\n")
	}
	return text.String()
}
