package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"rules_offload/internal/install/cache"
	"rules_offload/internal/install/command"
)

// A goModule is a Bazel module that is also published as a Go module.
type goModule struct {
	name    string // in Bazel
	path    string // in Go
	version string // as in MODULE.bazel
	sum     string // as in go.sum
	vendor  bool   // its repository has a vendor folder, which Go's archives leave out
	patches []patch
}

var goModules = []goModule{
	{
		name:    "rules_go",
		path:    "github.com/bazelbuild/rules_go",
		version: "0.59.0",
		sum:     "h1:RLhOwYIqeMgBpKelHEWTfIPjA37so3oa/rX+/qqq/P4=",
		patches: []patch{
			{"go/private/sdk.bzl", "    sdks = ctx.attr.sdks\n", "    sdks = ctx.attr.sdks\n" + sdkFromGoCommand},
			// Without this, the extension asks the web for the list of SDKs.
			{"go/private/extensions.bzl", "sdks = get_sdks_by_version(version)", "pass"},
			// An SDK's name is in the key of every Go action. With one name, this
			// checkout and its users share a standard library in the disk cache.
			{"go/private/extensions.bzl", `"main_" if module.is_root else`, `"main_" if module.is_root and module.name != "rules_offload" else`},
		},
	},
	{
		name:    "gazelle",
		path:    "github.com/bazelbuild/bazel-gazelle",
		version: "0.47.0",
		sum:     "h1:g3Rr1ZbkC1Pk20aOgBITxSD/efS1WbaSty5jC786Z3Q=",
		vendor:  true,
		patches: []patch{
			// These flags name the output base, so that each would compile the tools anew.
			{"internal/go_repository_tools.bzl", `        "-gcflags",
        "all=-trimpath=" + env["GOPATH"],
        "-asmflags",
        "all=-trimpath=" + env["GOPATH"],
`, "        \"-trimpath\",\n"},
			{"internal/go_repository_tools.bzl", `"run",`, `"run", "-trimpath",`},
		},
	},
	{
		name:    "gazelle_cc",
		path:    "github.com/EngFlow/gazelle_cc",
		version: "0.5.0",
		sum:     "h1:9GB3iRmUTIfUsbNMYcFMI1QmT8DDz1OG+kRpds5mSV8=",
		// Both files need the real package_metadata.
		patches: []patch{{file: "REPO.bazel"}, {file: "BUILD.bazel"}},
	},
}

// sdkFromGoCommand makes go_sdk.download ask the machine's go command, which
// answers with its own SDK if that has the version, and else with one that it
// gets, and verifies, as a Go module. Many private proxies serve no SDKs, so the
// machine's own is the last resort.
const sdkFromGoCommand = `
    if version and not sdks and not ctx.attr.patches and (goos, goarch) == detect_host_platform(ctx):
        ctx.report_progress("Getting Go " + version)
        found = ctx.execute(["go", "env", "GOROOT"], environment = {"GOTOOLCHAIN": "go" + version, "GOROOT": ""})
        if found.return_code:
            print("bazelw: using this machine's own Go, as the go command could not get Go {}:\n{}".format(version, found.stderr))
            found = ctx.execute(["go", "env", "GOROOT"], environment = {"GOTOOLCHAIN": "local", "GOROOT": ""})
        goroot = found.stdout.strip()
        version = ctx.read(goroot + "/VERSION", watch = "yes").splitlines()[0].split(" ")[0].removeprefix("go")
        _sdk_build_file(ctx, platform, version, experiments = ctx.attr.experiments)
        _local_sdk(ctx, goroot)
        return None
`

// install returns the folder of a writable, patched copy of the module.
func (m goModule) install(store cache.Cache) (string, error) {
	return store.Ensure(m.name+"-"+m.version, m, func(dir string) error {
		source, err := m.download(dir)
		if err != nil {
			return err
		}
		if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
			return err
		}
		if m.vendor {
			if err := restoreVendor(dir); err != nil {
				return err
			}
		}
		for _, p := range m.patches {
			if err := p.apply(dir); err != nil {
				return err
			}
		}
		return restoreRunBits(dir)
	})
}

// download returns the module's folder in Go's cache. Run in an empty folder,
// the go command finds no go.sum to change.
func (m goModule) download(emptyDir string) (string, error) {
	out, err := command.Output(goCommand(emptyDir, "mod", "download", "-json", m.path+"@v"+m.version))
	if err != nil {
		return "", err
	}
	var got struct{ Dir, Sum string }
	if err := json.Unmarshal(out, &got); err != nil {
		return "", fmt.Errorf("reading what go downloaded for %s: %w", m.path, err)
	}
	if got.Sum != m.sum {
		return "", fmt.Errorf("%s@v%s has the sum %s, not %s: check GOPROXY", m.path, m.version, got.Sum, m.sum)
	}
	return got.Dir, nil
}

func goCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOTOOLCHAIN=auto", "GOWORK=off", "GOFLAGS=-mod=mod", "GO111MODULE=on")
	return cmd
}

// restoreVendor remakes Gazelle's vendor folder as its repository has it.
func restoreVendor(dir string) error {
	// These import packages that Gazelle does not require.
	if err := os.RemoveAll(filepath.Join(dir, "tests")); err != nil {
		return err
	}
	if err := command.Run(goCommand(dir, "mod", "vendor", "-e")); err != nil {
		return err
	}
	// With -e the command above also passes over a failed download.
	if err := command.Run(goCommand(dir, "list", "-mod=vendor", "-deps", "./cmd/...")); err != nil {
		return err
	}
	return forEachFile(filepath.Join(dir, "vendor"), func(path string) error {
		if name := filepath.Base(path); name == "BUILD" || name == "BUILD.bazel" {
			return os.Remove(path)
		}
		return nil
	})
}

// restoreRunBits makes scripts runnable: Go's archives keep no file modes.
func restoreRunBits(dir string) error {
	return forEachFile(dir, func(path string) error {
		if ext := filepath.Ext(path); ext == ".sh" || ext == ".bash" {
			return os.Chmod(path, 0o755)
		}
		return nil
	})
}

func forEachFile(dir string, visit func(path string) error) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return visit(path)
	})
}
