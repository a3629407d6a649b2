package modulesetup

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
)

// documentedWorkspace returns the WORKSPACE file of docs/setup.md, with an installed CUDA.
func documentedWorkspace(t *testing.T) string {
	match := regexp.MustCompile("(?s)## WORKSPACE files\n+```starlark\n(.*?)```").FindStringSubmatch(expect.File(t, checkout, "docs/setup.md"))
	if match == nil {
		t.Fatal("docs/setup.md shows no WORKSPACE file")
	}
	toolkits := fmt.Sprintf(`offload_toolkits(cuda = {"path": %q})`, testtools.CUDA(t))
	return strings.NewReplacer("../rules_offload", checkout, "offload_toolkits()", toolkits).Replace(match[1])
}

func TestWorkspaceFile(t *testing.T) { wantWorkspaceFileToWork(t, "8") }

func wantWorkspaceFileToWork(t *testing.T, version string) {
	whole := documentedWorkspace(t)
	withoutGo, _, _ := strings.Cut(whole, `load("@rules_offload//rules:go_repositories.bzl"`)
	p := newProject(t, version)
	p.Write("WORKSPACE.bazel", withoutGo)
	p.installWrapper(checkout)
	p.wantCUDA("//program", "program")

	// Only analysed, since building would compile one more standard library.
	p.Write("WORKSPACE.bazel", whole)
	p.Must("build", "--nobuild", "//program:cuda", wrapperFromSource)

	p.Write("WORKSPACE.bazel", withoutGo+`offload_toolkits(cuda = "13.0")`)
	expect.Contains(t, p.MustFail("build", "//program:cuda"), `offload_toolkits(cuda = "13.0"): give a dict whose keys are among version, lock, path, archives`)
}
