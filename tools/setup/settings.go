package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_offload/internal/install/apt"
)

const (
	versionVar = "USE_BAZEL_VERSION" // the name that Bazelisk reads
	modulesVar = "RULES_OFFLOAD_MODULES"

	fromRegistry = "registry"
	fromDebian   = "debian"
)

// settings are the user's choices.
type settings struct {
	release      release
	localModules bool // false leaves modules to the public registry
}

func readSettings(checkout string) (settings, error) {
	version, origin := os.Getenv(versionVar), versionVar
	if version == "" {
		origin = filepath.Join(checkout, ".bazelversion")
		text, err := os.ReadFile(origin)
		if err != nil {
			return settings{}, err
		}
		version = strings.TrimSpace(string(text))
	}
	release, err := findRelease(version)
	if err != nil {
		return settings{}, fmt.Errorf("%s: %w", origin, err)
	}

	switch source := os.Getenv(modulesVar); source {
	case "":
		return settings{release, apt.OnDebian()}, nil
	case fromDebian, fromRegistry:
		return settings{release, source == fromDebian}, nil
	default:
		return settings{}, fmt.Errorf("%s is %q: set it to %s or %s", modulesVar, source, fromDebian, fromRegistry)
	}
}

// inWorkspaceMode reports whether the workspace around dir has a WORKSPACE file and no MODULE.bazel.
func inWorkspaceMode(dir string) bool {
	for ; ; dir = filepath.Dir(dir) {
		for _, marker := range []string{"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE", "REPO.bazel"} {
			if info, err := os.Stat(filepath.Join(dir, marker)); err == nil && !info.IsDir() {
				return strings.HasPrefix(marker, "WORKSPACE")
			}
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}
