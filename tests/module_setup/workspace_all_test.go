//go:build all

package modulesetup

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMPIAndALibrarysDataFromAWorkspaceFile(t *testing.T) {
	for _, version := range []string{"7", "8"} {
		t.Run("Bazel"+version, func(t *testing.T) {
			withoutGo, _, _ := strings.Cut(documentedWorkspace(t), `load("@rules_offload//rules:go_repositories.bzl"`)
			p := newProject(t, version)
			p.Write("WORKSPACE.bazel", regexp.MustCompile(`(?m)^offload_toolkits\(`).ReplaceAllLiteralString(withoutGo, fmt.Sprintf(`offload_toolkits(mpi = {"path": %q}, `, testtools.MPICH(t))))
			p.installWrapper(checkout)
			p.Copy("prebuilt", "testdata/prebuilt")
			p.Write("prebuilt/lib/tables/first.txt", "")
			p.Write("prebuilt/lib/folder/second.txt", "")
			bazeltest.Tool(t, "gcc", "-shared", "-fPIC", p.Path("prebuilt/tables.c"), "-o", p.Path("prebuilt/lib/libtables.so"))
			p.Must("test", "//prebuilt:test")
			bazeltest.Tool(t, p.Bin("prebuilt/test"))
		})
	}
}

func TestWorkspaceFileUnderBazel7(t *testing.T) { wantWorkspaceFileToWork(t, "7") }
