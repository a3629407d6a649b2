package conda

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "micromamba")
	t.Setenv("PATH", dir)
	t.Setenv("MAMBA_EXE", elsewhere)
	if _, err := Find(); err == nil || !strings.Contains(err.Error(), "install micromamba, mamba or conda") {
		t.Errorf("with no client the error is %v", err)
	}
	// Each is preferred to those before it.
	for _, program := range []string{dir + "/conda", dir + "/mamba", elsewhere, dir + "/micromamba"} {
		if err := os.WriteFile(program, nil, 0o777); err != nil {
			t.Fatal(err)
		}
		if got, err := Find(); got.program != program {
			t.Errorf("got %q, %v; want %s", got.program, err, program)
		}
	}
}

func TestParseSearch(t *testing.T) {
	const build = `{"name": "ninja", "subdir": "linux-64", "fn": "ninja-1.12-h1_0.conda", "depends": ["libgcc >=13"]}`
	for client, out := range map[string]string{
		"mamba": `{"query": {"query": "ninja"}, "result": {"msg": "", "pkgs": [` + build + `]}}`,
		"conda": `{"ninja": [` + build + `]}`,
	} {
		got, err := parseSearch([]byte(out))
		if len(got) != 1 || got[0].Path() != "linux-64/ninja-1.12-h1_0.conda" || !slices.Equal(got[0].Depends, []string{"libgcc >=13"}) {
			t.Errorf("%s: got %+v, %v", client, got, err)
		}
	}
	for _, out := range []string{"", "Loading channels", `{"error": "no such channel"}`} {
		if got, err := parseSearch([]byte(out)); err == nil {
			t.Errorf("%q gave %+v", out, got)
		}
	}
}

func TestBuildOrder(t *testing.T) {
	oldestFirst := []Package{
		{Version: "9.9", BuildNumber: 7},
		{Version: "12.9.0a1"},
		{Version: "12.9.0rc1"},
		{Version: "12.9.0rc2"},
		{Version: "12.9.0"},
		{Version: "12.9", BuildNumber: 2, Timestamp: 9},
		{Version: "12.9.0", BuildNumber: 10, Timestamp: 1},
		{Version: "12.9.0", BuildNumber: 10, Timestamp: 2},
		{Version: "12.9.86"},
		{Version: "12.10"},
	}
	for i, a := range oldestFirst {
		for j, b := range oldestFirst {
			if got := compareBuilds(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%+v against %+v gave %d", a, b, got)
			}
		}
	}
}
