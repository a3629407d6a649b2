package main

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/install/apt"
)

// tree writes files, from path to text, in a new folder.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for path, text := range files {
		if err := writeFile(filepath.Join(dir, path), text); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v; want one with %q", err, text)
	}
}

func TestReadSettings(t *testing.T) {
	checkout := tree(t, map[string]string{".bazelversion": "8.7.0\r\n"})
	for _, test := range []struct {
		version, modules string
		wantVersion      string
		wantLocal        bool
		wantError        string
	}{
		{wantVersion: "8.7.0", wantLocal: apt.OnDebian()},
		{version: "7", modules: "registry", wantVersion: "7.7.1"},
		{version: "7.7", modules: "debian", wantVersion: "7.7.1", wantLocal: true},
		{version: "7.7.10", wantError: `USE_BAZEL_VERSION: cannot install Bazel "7.7.10": choose 8.7.0 or 7.7.1`},
		{version: "8.", wantError: "cannot install"},
		{modules: "Debian", wantError: `RULES_OFFLOAD_MODULES is "Debian": set it to debian or registry`},
	} {
		t.Setenv(versionVar, test.version)
		t.Setenv(modulesVar, test.modules)
		got, err := readSettings(checkout)
		if test.wantError != "" {
			wantError(t, err, test.wantError)
		} else if got.release.version != test.wantVersion || got.localModules != test.wantLocal {
			t.Errorf("%+v: got %+v, %v", test, got, err)
		}
	}
}

func TestInWorkspaceMode(t *testing.T) {
	root := tree(t, map[string]string{
		"WORKSPACE":              "",
		"lib/deep/BUILD":         "",
		"both/MODULE.bazel":      "",
		"both/WORKSPACE":         "",
		"both/a/WORKSPACE/x":     "",
		"both/old/REPO.bazel":    "",
		"both/old/WORKSPACE":     "",
		"both/new/REPO.bazel":    "",
		"both/b/WORKSPACE.bazel": "",
	})
	for dir, want := range map[string]bool{
		".": true, "lib/deep": true, "both": false, "both/a": false, "both/b": true, "both/old": true, "both/new": false,
	} {
		if got := inWorkspaceMode(filepath.Join(root, dir)); got != want {
			t.Errorf("%s: got %t", dir, got)
		}
	}
	if inWorkspaceMode("") {
		t.Error("a directory with no name is in WORKSPACE mode")
	}
}
