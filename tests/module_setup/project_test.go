// Package modulesetup builds one program by each way in which a project can reach rules_offload.
package modulesetup

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var checkout = bazeltest.Checkout()

const dependency = `bazel_dep(name = "rules_offload", version = "0.1.0")` + "\n"

// clone commits the checkout's files, as they are now, to a new git repository.
func clone(t *testing.T) string {
	dir := t.TempDir()
	bazeltest.Tool(t, "git", "-C", dir, "init", "--quiet")
	bazeltest.Tool(t, "git", "-C", checkout, "--git-dir", dir+"/.git", "add", "--all")
	bazeltest.Tool(t, "git", "-C", dir, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "--no-gpg-sign", "--message=Snapshot")
	bazeltest.Tool(t, "git", "-C", dir, "reset", "--quiet", "--hard")
	return dir
}

// A project is a user's workspace outside the checkout.
type project struct {
	*bazeltest.Workspace
	t *testing.T
}

// newProject returns a workspace for a version of Bazel, in which Bazel itself can download nothing.
func newProject(t *testing.T, version string) project {
	p := project{bazeltest.At(t, t.TempDir()), t}
	p.Env = []string{"USE_BAZEL_VERSION=" + version}
	p.add("downloader", "block *\n")
	p.add(".bazelrc", "common --experimental_downloader_config=downloader --incompatible_strict_action_env --test_output=errors --noshow_progress --remote_download_outputs=all\n")
	p.add(".bazelrc", "common %s\n", bazeltest.Flag("archs=sm_80,gfx90a"))
	t.Cleanup(func() { p.Run("clean", "--expunge") })
	return p.withProgram("program")
}

// add appends to one of the project's files, which need not exist.
func (p project) add(name, format string, args ...any) {
	p.t.Helper()
	old, _ := os.ReadFile(p.Path(name))
	p.Write(name, string(fmt.Appendf(old, format, args...)))
}

// withProgram copies the sources of the targets cuda and hip, which need a device link.
func (p project) withProgram(folder string) project {
	p.Copy(folder, "testdata/program")
	return p
}

// installWrapper follows docs/setup.md, on the sources in a clone.
func (p project) installWrapper(clone string) {
	bazeltest.Tool(p.t, "env", "-C", clone, "CGO_ENABLED=0", "GOBIN="+p.Path("tools"), "go", "install", "-trimpath", "./tools/linkwrapper")
	p.add("tools/BUILD.bazel", `exports_files(["linkwrapper"])`)
	p.add(".bazelrc", "build --@rules_offload//rules:linkwrapper=//tools:linkwrapper\n")
}

// wantCUDA builds and checks the CUDA program of a package, whose outputs are in a folder of bazel-bin.
// NVIDIA's own tool must then find both sources' code in one image.
func (p project) wantCUDA(pkg, folder string) {
	p.t.Helper()
	p.Must("test", pkg+":cuda", pkg+":cuda_check")
	wantLinked(p.t, bazeltest.Tool(p.t, testtools.CUDA(p.t)+"/bin/cuobjdump", "--gpu-architecture=sm_80", "--dump-elf", p.Bin(folder+"/cuda")))
}

func wantLinked(t *testing.T, dump string) {
	t.Helper()
	// A kernel of main.cu, and a variable of weight.cu.
	expect.Contains(t, strings.ReplaceAll(dump, "\t", " "), " apply_weights", " weights")
}
