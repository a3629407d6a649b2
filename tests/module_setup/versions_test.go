package modulesetup

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// A WORKSPACE file cannot read MODULE.bazel or go.mod, so their versions stand a second time.
func TestWorkspaceMacrosFollowTheModule(t *testing.T) {
	module := expect.File(t, checkout, "MODULE.bazel")
	macros := expect.File(t, checkout, "rules/private/workspace/dependencies.bzl") + expect.File(t, checkout, "rules/private/workspace/go_dependencies.bzl")
	macros = strings.Join(strings.Fields(macros), " ")

	var wanted []string
	for pattern, text := range map[string]string{
		`go_sdk.download\(version = "(.*?)"`:   `go_register_toolchains(version = "%s")`,
		`name = "gazelle", version = "(.*?)"`:  "/bazel-gazelle-v%s.tar.gz",
		`name = "rules_cc", version = "(.*?)"`: "/rules_cc-%s.tar.gz",
		`name = "rules_go", version = "(.*?)"`: "/rules_go-v%s.zip",
	} {
		match := regexp.MustCompile(pattern).FindStringSubmatch(module)
		if match == nil {
			t.Fatalf("MODULE.bazel lacks %s", pattern)
		}
		wanted = append(wanted, fmt.Sprintf(text, match[1]))
	}
	const format = `{{with .Module}}{{if not .Main}}importpath = "{{.Path}}", sum = "{{.Sum}}", version = "{{.Version}}"{{end}}{{end}}`
	wanted = append(wanted, strings.Split(bazeltest.Tool(t, "go", "list", "-C", checkout, "-deps", "-f", format, "./tools/linkwrapper"), "\n")...)

	for _, text := range wanted {
		if !strings.Contains(macros, text) {
			t.Errorf("rules/private/workspace lacks %s", text)
		}
	}
}
