package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"rules_offload/internal/expect"
	"rules_offload/internal/install/cache"
)

const checkout = "../.."

func TestModuleFile(t *testing.T) {
	const text = "# module(name = \"commented\")\r\n" + `module(
    repo_name = "io_bazel_rules_go",  # (not the name)
    name = 'rules_go',
)
bazel_dep(name="platforms", version="1.0.0")
# bazel_dep(name = "dropped")
bazel_dep(repo_name = "com_google_protobuf", name = "protobuf")
bazel_dep(name = "stardoc", dev_dependency = True)
sdk.download(name = "go_default_sdk")
`
	if got := moduleName(text); got != "rules_go" {
		t.Errorf("the name is %q", got)
	}
	if got := moduleDeps(text); !slices.Equal(got, []string{"platforms", "protobuf"}) {
		t.Errorf("the dependencies are %q", got)
	}
}

func TestFindModule(t *testing.T) {
	files := fstest.MapFS{
		"usr/share/cc/examples/MODULE.bazel": {Data: []byte(`module(name = "examples")`)},
		"usr/share/cc/rules/MODULE.bazel":    {Data: []byte(`module(name = "rules_cc")`)},
	}
	if got, err := findModule(files, "rules_cc"); got != "usr/share/cc/rules" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := findModule(files, "platforms")
	wantError(t, err, "no MODULE.bazel declares platforms")
}

func TestPatchMustFitOnce(t *testing.T) {
	dir := tree(t, map[string]string{"defs.bzl": "a b b"})
	wantError(t, patch{"defs.bzl", "b", "x"}.apply(dir), `holds "b" 2 times`)
	wantError(t, patch{"defs.bzl", "c", "x"}.apply(dir), `holds "c" 0 times`)
	if err := (patch{"defs.bzl", "a", "x"}).apply(dir); err != nil || expect.File(t, dir, "defs.bzl") != "x b b" {
		t.Errorf("got %q, %v", expect.File(t, dir, "defs.bzl"), err)
	}
}

func TestStubsCloseTheGraph(t *testing.T) {
	dir := tree(t, map[string]string{
		"tools/MODULE.bazel": "bazel_dep(name = \"buildozer\")\nbazel_dep(name = \"real\")",
		"real/MODULE.bazel":  "bazel_dep(name = \"zlib\")",
	})
	stubs, err := installStubs(cache.Cache{Dir: t.TempDir(), Progress: io.Discard}, folders{"real": dir + "/real"}, dir+"/tools")
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(maps.Keys(stubs)); !slices.Equal(got, []string{"buildozer", "zlib"}) {
		t.Fatalf("the stubs are %q", got)
	}
	if got := moduleDeps(expect.File(t, stubs[anchor], "MODULE.bazel")); !slices.Equal(got, []string{"real", "zlib"}) {
		t.Errorf("the anchor depends on %q", got)
	}
}

// Users of the registry get what MODULE.bazel names, so bazelw must test that and no other.
func TestLocalModulesAreThoseOfTheCheckout(t *testing.T) {
	module, sums := expect.File(t, checkout, "MODULE.bazel"), expect.File(t, checkout, "go.sum")
	local := slices.Clone(debianModules)
	for _, m := range goModules {
		local = append(local, m.name)
		if want := fmt.Sprintf("bazel_dep(name = %q, version = %q", m.name, m.version); !strings.Contains(module, want) {
			t.Errorf("MODULE.bazel lacks %s", want)
		}
		if want := fmt.Sprintf("%s v%s %s\n", m.path, m.version, m.sum); !strings.Contains(sums, want) {
			t.Errorf("go.sum lacks %s", want)
		}
	}
	for _, name := range moduleDeps(module) {
		if !slices.Contains(local, name) {
			t.Errorf("bazelw has no copy of %s, which MODULE.bazel needs", name)
		}
	}
}
