package modulesetup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

const (
	releaseArchive = "rules_offload-0.1.0.tar.gz"
	archiveWithGo  = "rules_offload-0.1.0-with-go.tar.gz"
)

// dist runs "make dist" in a new clone. It returns the folder of the archives, and the override for each by its name.
func dist(t *testing.T) (string, map[string]string) {
	source, overrides := clone(t), map[string]string{}
	for _, printed := range strings.Split(bazeltest.Tool(t, "make", "--no-print-directory", "-C", source, "dist"), "# ")[1:] {
		name, attributes, _ := strings.Cut(printed, "\n")
		overrides[name] = dependency + `archive_override(module_name = "rules_offload", urls = ["file://` + source + "/dist/" + name + `"], ` + attributes + ")\n"
	}
	return source + "/dist", overrides
}

func TestRelease(t *testing.T) {
	folder, overrides := dist(t)
	t.Run("contents", func(t *testing.T) {
		for _, name := range []string{releaseArchive, archiveWithGo} {
			listed := bazeltest.Tool(t, "tar", "--list", "--file", filepath.Join(folder, name))
			expect.Contains(t, listed, "/LICENSE\n", "/LICENCES.txt\n", "/e2e/MODULE.bazel\n")
			expect.Lacks(t, listed, "/tests/", "testdata", "_test.go", "bazelw", "tools/setup", "0.1.0/internal/install")
		}
		unpacked := t.TempDir()
		bazeltest.Tool(t, "tar", "--extract", "--strip-components=1", "--directory", unpacked, "--file", filepath.Join(folder, releaseArchive))
		for cpu, machine := range map[string]string{"aarch64": "AArch64", "x86_64": "X86-64"} {
			headers := bazeltest.Tool(t, "readelf", "--file-header", "--dynamic", unpacked+"/rules/private/programs/linux_"+cpu+"/linkwrapper")
			expect.Contains(t, headers, machine, "no dynamic section")
		}
	})
	t.Run("the same bytes from another folder", func(t *testing.T) {
		if other, _ := dist(t); expect.File(t, other, archiveWithGo) != expect.File(t, folder, archiveWithGo) || expect.File(t, other, releaseArchive) != expect.File(t, folder, releaseArchive) {
			t.Error("the archives differ")
		}
	})
	t.Run("with only g++ and Bazel", func(t *testing.T) { inMinimalRoot(t, folder, overrides[releaseArchive]) })
	t.Run("a Gazelle of your own", func(t *testing.T) {
		p := newProject(t, "8")
		p.add("MODULE.bazel", "bazel_dep(name = \"gazelle\", version = \"0.47.0\")\n%s", overrides[archiveWithGo])
		p.add("BUILD.bazel", `load("@gazelle//:def.bzl", "gazelle_binary")
gazelle_binary(name = "gazelle", languages = ["@gazelle//language/go", "@rules_offload//gazelle_ext"])`)
		p.Must("build", "--nobuild", "//:gazelle", "@rules_offload//tools/linkwrapper", "@rules_offload//tools/compile_commands")
		expect.Contains(t, p.Must("cquery", "deps(@rules_offload//rules:linkwrapper)").Stdout, "linux_x86_64/linkwrapper")
	})
}

// inMinimalRoot builds e2e/ on a machine that has no Go, no conda client and no apt, and whose network is one server.
func inMinimalRoot(t *testing.T, archives, override string) {
	cached := bazeltest.Named(t, "release", "").Copy("e2e", filepath.Join(checkout, "e2e"))
	cached.Must("fetch", bazeltest.Flag("archs=sm_80,gfx90a,spirv64,cpu"), "//e2e:all") // fills the cache from which the packages are served
	server := bazeltest.ServeArchives(cached)

	// Not under /tmp, which the sandbox hides.
	home, err := os.MkdirTemp(filepath.Dir(cached.Dir), "home")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { exec.Command("sh", "-c", `chmod -R u+w "$0"; rm -r "$0"`, home).Run() })
	w := bazeltest.At(t, home+"/project").Copy(".", filepath.Join(checkout, "e2e"))
	w.Write("MODULE.bazel", `bazel_dep(name = "platforms", version = "1.0.0")`+"\n"+`bazel_dep(name = "rules_cc", version = "0.1.5")`+"\n"+override)
	bazel, folders := w.WithoutBazelw(cached, server)

	command := []string{"--unshare-user", "--unshare-pid", "--die-with-parent", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--setenv", "HOME", home, "--setenv", "USER", "user"}
	root := testtools.MinimalRoot(t)
	for _, top := range []string{"/bin", "/etc", "/lib", "/lib64", "/usr"} {
		command = append(command, "--ro-bind", root+top, top)
	}
	command = append(command, "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--bind", home, home, "--ro-bind", archives, archives, "--chdir", w.Dir)
	for _, folder := range folders {
		command = append(command, "--bind", folder, folder)
	}
	// The server would end with each command, so one shell runs them all.
	w.Write("steps", `set -eux
for absent in go micromamba mamba conda apt-get python3; do if command -v $absent; then exit 1; fi; done
mkdir "$HOME/bin" && PATH=$PATH:$HOME/bin
printf '#!/bin/bash\nexec %s"$@"\n' "$(printf '%q ' "$@")" >"$HOME/bin/bazel" && chmod +x "$HOME/bin/bazel"
bazel test //...
cp bazel-bin/cuda built_cuda
mkdir bare arm && cp main.cu weight.* bare
bazel run @rules_offload//gazelle_ext:gazelle -- bare
bazel build //bare:all
bazel run @rules_offload//tools/compile_commands -- //:cuda
bazel run @rules_offload//tools/linkwrapper -- inspect "$PWD/bazel-bin/hip" >inspected
if bazel build @rules_offload//gazelle_ext 2>refused; then exit 1; fi
echo 'platform(name = "arm", constraint_values = ["@platforms//cpu:aarch64", "@platforms//os:linux"])
starlark_doc_extract(name = "docs", src = "@rules_offload//rules:defs.bzl", deps = ["@rules_offload//rules:defs"])' >arm/BUILD.bazel
echo in >arm/in.h.in
echo 'load("@rules_offload//rules:defs.bzl", "configure_file")
configure_file(name = "wrapped", template = "in.h.in", out = "in.h")' >>arm/BUILD.bazel
bazel build //arm:docs
bazel cquery --extra_execution_platforms=//arm 'deps(//arm:wrapped + @rules_offload//gazelle_ext:gazelle)' >for_arm
`)
	steps := exec.Command(testtools.Bubblewrap(t), slices.Concat(command, []string{"bash", "steps"}, bazel, []string{"--output_user_root=" + home + "/bazel", "--host_jvm_args=-XX:TieredStopAtLevel=1"})...)
	if out, err := steps.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	asked := server.Asked()
	slices.Sort(asked)
	if asked = slices.Compact(asked); !slices.Equal(asked, []string{"prefix.dev", "snapshot.debian.org"}) {
		t.Errorf("Bazel asked %q", asked)
	}
	wantLinked(t, bazeltest.Tool(t, testtools.CUDA(t)+"/bin/cuobjdump", "--dump-elf", w.Path("built_cuda")))
	expect.Contains(t, expect.File(t, w.Path("bare/BUILD.bazel")), "cuda_binary(", "rdc = True")
	expect.Contains(t, expect.File(t, w.Path("compile_commands.json")), "weight.cu")
	expect.Contains(t, expect.File(t, w.Path("inspected")), "gfx90a", "apply_weights")
	expect.Contains(t, expect.File(t, w.Path("refused")), "-with-go.tar.gz")
	expect.Contains(t, expect.File(t, w.Path("for_arm")), "linux_aarch64/gazelle", "linux_aarch64/linkwrapper")
}
