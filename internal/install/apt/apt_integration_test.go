package apt

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWithTheMachinesApt(t *testing.T) {
	const name = "bazel-platforms" // small, and bazelw needs it anyway
	suite, err := Open("forky")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := suite.Close(); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(suite.dir); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the index is left: %v", err)
		}
	}()

	versions, err := suite.Versions(name)
	if err != nil {
		t.Fatal(err)
	}
	if p := versions[0]; !strings.HasPrefix(p.Path, "pool/main/") || len(p.SHA256) != 64 {
		t.Errorf("found %+v", p)
	}
	if found, err := suite.Versions("bazel-platform."); err == nil || !strings.Contains(err.Error(), "Debian forky") {
		t.Errorf("a pattern gave %+v, %v", found, err)
	}

	dir := t.TempDir()
	if err := suite.Unpack(dir, name); err != nil {
		t.Fatal(err)
	}
	if docs, _ := filepath.Glob(dir + "/usr/share/doc/*"); len(docs) != 1 || filepath.Base(docs[0]) != name {
		t.Errorf("unpacked %q, and not the one package", docs)
	}
}

func TestNoMirror(t *testing.T) {
	dir := t.TempDir()
	config := filepath.Join(dir, "apt.conf")
	text := `Dir::Etc::SourceList "/dev/null"; Dir::Etc::SourceParts "/dev/null"; Dir::Cache "` + dir + `";`
	if err := os.WriteFile(config, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("APT_CONFIG", config)
	if _, err := Open("forky"); err == nil || !strings.Contains(err.Error(), "name no Debian mirror") {
		t.Errorf("the error is %v", err)
	}
}
