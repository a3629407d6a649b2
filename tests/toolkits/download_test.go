package toolkits

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// archive is the server, with options that leave Bazel no cache, no client and no other host.
type archive struct {
	*bazeltest.Archives
	scratch string
	small   struct{ path, file string } // one Debian package
	options []string
}

// newArchive serves the real packages of CUDA and of HIP for NVIDIA.
func newArchive(t *testing.T) *archive {
	w := workspace(t, "")
	w.Must("fetch", "--repo=@offload_cuda", "--repo=@offload_hip_nvidia") // fills the cache from which the packages are served
	a := &archive{Archives: bazeltest.ServeArchives(w), scratch: scratch(t)}
	for url, file := range a.Files {
		if path, ok := strings.CutPrefix(url, "/mirror/"); ok && strings.Contains(path, "/libamdhip64-dev_5.") {
			a.small.path, a.small.file = path, file
		}
	}
	a.options = []string{"--repository_cache=", "--repo_env=PATH=" + a.scratch, a.config(t, "public", a.RedirectAll())}
	return a
}

// config returns the option for a downloader's configuration that blocks every host but the server.
func (a *archive) config(t *testing.T, name, rewrite string) string {
	expect.NoError(t, os.WriteFile(filepath.Join(a.scratch, name), []byte(rewrite+"\nallow 127.0.0.1\nblock *\n"), 0o666))
	return "--downloader_config=" + filepath.Join(a.scratch, name)
}

func (a *archive) command(words ...string) []string {
	return slices.Concat(words[:1], a.options, words[1:])
}

// wantAsked checks the first folders of the requests since the last call.
func (a *archive) wantAsked(t *testing.T, want ...string) {
	t.Helper()
	if got := a.Asked(); !slices.Equal(got, want) {
		t.Errorf("it asked %q, and should have asked %q", got, want)
	}
}

func TestWithNoClient(t *testing.T) {
	a := newArchive(t)
	offline := a.config(t, "offline", "")
	fetchSmall := func(more ...string) []string {
		return a.command(append([]string{"fetch", "--force", "--repo=@offload_hip_nvidia"}, more...)...)
	}

	t.Run("the public archives", func(t *testing.T) {
		w := workspace(t, "")
		w.Must(a.command("fetch", "--force", "--repo=@offload_cuda")...)
		w.Must(fetchSmall()...)
		a.wantAsked(t, "prefix.dev", "snapshot.debian.org")
		w.Must("test", bazeltest.Flag("hip_platform=nvidia"), "//app:hip_check")
	})
	t.Run("a mirror comes first", func(t *testing.T) {
		workspace(t, `offload.mirror(debian = "%s/mirror")`, a.URL).Must(fetchSmall()...)
		a.wantAsked(t, "mirror")
		workspace(t, `offload.mirror(debian = "%s/stale")`, a.URL).Must(fetchSmall()...)
		a.wantAsked(t, "stale", "snapshot.debian.org")
	})
	t.Run("a variable is tracked", func(t *testing.T) {
		w := workspace(t, "")
		w.Must(fetchSmall()...)
		w.Must(a.command("fetch", "--repo=@offload_hip_nvidia", "--repo_env=RULES_OFFLOAD_DEBIAN_MIRROR="+a.URL+"/mirror")...)
		a.wantAsked(t, "snapshot.debian.org", "mirror")
	})
	t.Run("a damaged file", func(t *testing.T) {
		dir := links(t, a.scratch+"/damaged", map[string]string{a.small.path: a.scratch + "/offline"})
		out := workspace(t, `offload.mirror(debian = "file://%s")`, dir).MustFail(fetchSmall()...)
		expect.Contains(t, out, "wrong checksum for libamdhip64-dev", "hip-nvidia-5.7.json", dir)
		expect.Lacks(t, out, "relock")
		a.wantAsked(t)
	})
	t.Run("offline", func(t *testing.T) {
		w := workspace(t, "")
		out := w.MustFail(fetchSmall(offline)...)
		expect.Contains(t, out, "cannot download", "https://snapshot.debian.org/", "offload.mirror(", "put "+path.Base(a.small.path)+" in a folder", "(path = ...)")
		expect.Lacks(t, out, "relock")
		w.Must(fetchSmall(offline, "--distdir="+links(t, a.scratch+"/distdir", map[string]string{path.Base(a.small.path): a.small.file}))...)
		a.wantAsked(t)
	})
	t.Run("vendor", func(t *testing.T) {
		w, vendor := workspace(t, ""), "--vendor_dir="+a.scratch+"/vendor"
		w.Must(a.command("vendor", vendor, "--repo=@offload_cuda")...)
		if roots := bazeltest.Tool(t, "cat", a.scratch+"/vendor/rules_offload++offload+offload_cuda/roots.json"); strings.Contains(roots, `"/`) {
			t.Errorf("the toolkit's libraries would be looked for in the old output base: %s", roots)
		}
		w.Must("clean", "--expunge")
		w.Must("test", vendor, offline, "--repository_cache=", bazeltest.Flag("archs=sm_80"), "//app:cuda_check")
		if link, err := os.Readlink(strings.TrimSpace(w.Must("info", vendor, "output_base").Stdout) + "/external/rules_offload++offload+offload_cuda"); !strings.HasPrefix(link, a.scratch) {
			t.Errorf("the toolkit is not the vendored one: %q, %v", link, err)
		}
		w.Must("clean", "--expunge")
	})
}

// A lock file of the first format has no snapshot, and comes through the machine's client as it did.
func TestReleasedLockFile(t *testing.T) {
	w := workspace(t, `offload.opencl(lock = "//released:opencl-v1.json")`).With("released")
	w.Must("build", "@rules_offload//rules/libs:opencl")
}

func TestAMDLibraryPinnedUnderItsOwnName(t *testing.T) {
	dir := scratch(t)
	for file, text := range map[string]string{
		"DEBIAN/control":                "Package: rocrand\nVersion: 1\nArchitecture: amd64\nMaintainer: none\nDescription: a test\n",
		"usr/include/rocrand/rocrand.h": "",
		"usr/lib/librocrand.so.1":       "",
	} {
		expect.NoError(t, os.MkdirAll(filepath.Dir(dir+"/tree/"+file), 0o755))
		expect.NoError(t, os.WriteFile(dir+"/tree/"+file, []byte(text), 0o644))
	}
	bazeltest.Tool(t, "dpkg-deb", "--build", dir+"/tree", dir+"/rocrand.deb")
	w := workspace(t, "offload.rocm(lock = \"//:rocm.json\")\noffload.mirror(debian = \"file://%s\")\nuse_repo(offload, \"offload_rocrand\")", dir)
	w.Write("rocm.json", fmt.Sprintf(`{"format": 1, "packages": [{"name": "rocrand", "source": "debian", "version": "1", "path": "rocrand.deb", "sha256": %q}]}`, sum(t, dir+"/rocrand.deb")))
	expect.Contains(t, w.Must("query", "labels(shared_libraries, @offload_rocrand//:rocrand)").Stdout, ":lib/librocrand.so.1")
}
