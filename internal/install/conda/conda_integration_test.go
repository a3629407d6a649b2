package conda

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWithTheMachinesClient(t *testing.T) {
	client, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	// It is small, has a dependency, and the pinned toolkit needs it anyway.
	found, err := client.Newest("cuda-crt-tools 12.9.*")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(found.Version, "12.9.") || !strings.HasSuffix(found.URL, "/"+found.Path()) || len(found.Depends) == 0 {
		t.Fatalf("found %+v", found)
	}

	prefix := t.TempDir()
	if err := client.Add(prefix, found); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(prefix, "bin/crt/link.stub")); err != nil {
		t.Error(err)
	}
	if installed, _ := filepath.Glob(filepath.Join(prefix, "conda-meta/*.json")); len(installed) != 1 {
		t.Errorf("installed %q, and not the one package", installed)
	}

	t.Setenv("CONDA_PKGS_DIRS", t.TempDir()) // keeps the bad download out of the machine's cache
	found.SHA256 = strings.Repeat("0", 64)
	if err := client.Add(t.TempDir(), found); err == nil {
		t.Error("a package with the wrong sum was installed")
	}
}
