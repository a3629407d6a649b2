// Package gazellebin builds Gazelle with chosen languages, as gazelle_binary does but with "go build",
// which takes seconds. The tests and the benchmark run the result, and the release archive holds it.
package gazellebin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The import paths of some languages.
const (
	Offload = "rules_offload/gazelle_ext"
	CC      = "github.com/EngFlow/gazelle_cc/language/cc"
	Proto   = "github.com/bazelbuild/bazel-gazelle/language/proto"
)

const gazelleModule = "github.com/bazelbuild/bazel-gazelle"

// Build makes the program in dir, an absolute path that it creates, and returns its path. The current directory must
// be in this module.
func Build(dir string, languages ...string) (string, error) {
	out, err := goCommand("", "list", "-m", "-f", "{{.Dir}}", "rules_offload", gazelleModule)
	if err != nil {
		return "", err
	}
	ours, gazelle, _ := strings.Cut(strings.TrimSpace(out), "\n")
	sources, err := filepath.Glob(filepath.Join(gazelle, "cmd", "gazelle", "*.go"))
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	for _, source := range append(sources, filepath.Join(ours, "go.mod"), filepath.Join(ours, "go.sum")) {
		data, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		files[filepath.Base(source)] = string(data)
	}
	// The program records this path, so an absolute one would make each build differ.
	if ours, err = filepath.Rel(dir, ours); err != nil {
		return "", err
	}
	// Under a path inside Gazelle's, the copy of its main package may import its internal ones.
	files["go.mod"] = strings.Replace(files["go.mod"], "module rules_offload", "module "+gazelleModule+"/custom", 1) +
		fmt.Sprintf("require rules_offload v0.0.0\nreplace rules_offload => %q\n", ours)
	var imports, calls string
	for i, language := range languages {
		imports += fmt.Sprintf("import l%d %q\n", i, language)
		calls += fmt.Sprintf("l%d.NewLanguage(), ", i)
	}
	files["langs.go"] = fmt.Sprintf("package main\nimport %q\n%svar languages = []language.Language{%s}\n", gazelleModule+"/language", imports, calls)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	_, err = goCommand(dir, "build", "-buildvcs=false", "-o", "gazelle", ".")
	return filepath.Join(dir, "gazelle"), err
}

func goCommand(dir string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), nil
}
