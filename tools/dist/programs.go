package main

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/gazellebin"
	"rules_offload/internal/install/command"
)

const programsFolder = "rules/private/programs/"

// goArchs gives Go's name for each of Bazel's processors.
var goArchs = map[string]string{"aarch64": "arm64", "x86_64": "amd64"}

// buildSettings leave nothing to the caller's environment or folder.
var buildSettings = map[string]string{
	"CGO_ENABLED":  "0",
	"GOAMD64":      "v1",
	"GOARM64":      "v8.0",
	"GOEXPERIMENT": "",
	"GOFLAGS":      "-trimpath -buildvcs=false -ldflags=-s",
	"GOOS":         "linux",
	"GOWORK":       "off",
}

// buildPrograms returns the programs for each processor, and the licences of what they hold.
// It runs in dir, a copy of the checkout.
func buildPrograms(dir string) (tree, error) {
	for name, value := range buildSettings {
		os.Setenv(name, value)
	}
	programs, modules := tree{}, map[string]bool{}
	for cpu, arch := range goArchs {
		os.Setenv("GOARCH", arch)
		out := filepath.Join(dir, "built", cpu)
		gazelle, err := gazellebin.Build(out, gazellebin.Offload)
		if err != nil {
			return nil, err
		}
		if err := command.Run(exec.Command("go", "build", "-o", out, "./tools/linkwrapper", "./tools/compile_commands")); err != nil {
			return nil, err
		}
		for _, path := range []string{gazelle, out + "/linkwrapper", out + "/compile_commands"} {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			programs[programsFolder+"linux_"+cpu+"/"+filepath.Base(path)] = file{data, true}
			info, err := buildinfo.ReadFile(path)
			if err != nil {
				return nil, err
			}
			for _, module := range info.Deps {
				modules[module.Path] = true
			}
		}
	}
	delete(modules, "rules_offload")
	text, err := licences(slices.Sorted(maps.Keys(modules)))
	programs[programsFolder+"LICENCES.txt"] = file{data: text}
	return programs, err
}

// licences joins the licences of Go's standard library and of the given modules.
func licences(modules []string) ([]byte, error) {
	root, err := command.Output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	folders, err := command.Output(exec.Command("go", append([]string{"list", "-m", "-f", "{{.Path}} {{.Dir}}"}, modules...)...))
	if err != nil {
		return nil, err
	}
	var text []byte
	for line := range strings.Lines("Go " + string(root) + string(folders)) {
		name, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		found, _ := filepath.Glob(folder + "/LICENSE*")
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no LICENSE in %s", name, folder)
		}
		notices, _ := filepath.Glob(folder + "/NOTICE*")
		for _, path := range append(found, notices...) {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s ====\n\n%s\n", name, licence)
		}
	}
	return text, nil
}
