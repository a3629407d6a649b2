// Package conda gets conda-forge's packages through the machine's own client,
// and so through whichever mirror that client is set to use.
package conda

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"rules_offload/internal/install/command"
)

// A Client is an installed micromamba, mamba or conda.
type Client struct {
	program string
	env     []string
}

// Find returns the first client on PATH, or an error that says what to install.
func Find() (Client, error) {
	// micromamba's installer makes it a shell function, and sets MAMBA_EXE.
	for _, name := range []string{"micromamba", os.Getenv("MAMBA_EXE"), "mamba", "conda"} {
		if program, err := exec.LookPath(name); err == nil {
			return Client{program: program}, nil
		}
	}
	return Client{}, errors.New("no conda client was found: install micromamba, mamba or conda, and put it on PATH")
}

// WithCUDA returns a client that chooses packages as if the machine had a driver for this version of CUDA.
func (c Client) WithCUDA(version string) Client {
	c.env = append(slices.Clip(c.env), "CONDA_OVERRIDE_CUDA="+version)
	return c
}

// ForAArch64 returns a client that sees the packages for Linux on that processor.
func (c Client) ForAArch64() Client {
	c.env = append(slices.Clip(c.env), "CONDA_SUBDIR=linux-aarch64")
	return c
}

// A Package is one build of one version of a package.
type Package struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	BuildNumber int      `json:"build_number"`
	Timestamp   int64    `json:"timestamp"`
	Subdir      string   `json:"subdir"`
	File        string   `json:"fn"`
	URL         string   `json:"url"`
	SHA256      string   `json:"sha256"`
	Depends     []string `json:"depends"` // match specs
}

// Path returns the package's place relative to the channel.
func (p Package) Path() string { return p.Subdir + "/" + p.File }

// Newest returns the latest build that fits a match spec, such as "bazel=8.7.*".
func (c Client) Newest(spec string) (Package, error) {
	found, err := c.Builds(spec)
	if err != nil {
		return Package{}, err
	}
	if len(found) == 0 {
		return Package{}, fmt.Errorf("conda-forge has no package that matches %q", spec)
	}
	return found[len(found)-1], nil
}

// Builds returns all that fit a match spec, the oldest first.
func (c Client) Builds(spec string) ([]Package, error) {
	out, err := command.Output(c.command("search", "--json", spec))
	if err != nil {
		return nil, err
	}
	found, err := parseSearch(out)
	if err != nil {
		return nil, fmt.Errorf("reading what %s found for %q: %w", c.program, spec, err)
	}
	slices.SortStableFunc(found, compareBuilds)
	return found, nil
}

// parseSearch reads both forms of a search result: mamba's, and conda's, which
// maps each package name to its builds.
func parseSearch(out []byte) ([]Package, error) {
	var mamba struct{ Result *struct{ Pkgs []Package } }
	if err := json.Unmarshal(out, &mamba); err == nil && mamba.Result != nil {
		return mamba.Result.Pkgs, nil
	}
	var byName map[string][]Package
	if err := json.Unmarshal(out, &byName); err != nil {
		return nil, err
	}
	var all []Package
	for _, builds := range byName {
		all = append(all, builds...)
	}
	return all, nil
}

// Create makes an environment of the match specs and all that they depend on.
// The prefix must be missing or empty, and must not be moved afterwards.
func (c Client) Create(prefix string, specs ...string) error {
	// Clients refuse a folder that exists and is not yet an environment.
	if err := os.Remove(prefix); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return command.Run(c.command("create", append([]string{"--yes", "--quiet", "--prefix", prefix}, specs...)...))
}

// Add installs exactly these packages, without their dependencies, and checks
// their sums. The prefix is an environment, or a folder that becomes one.
func (c Client) Add(prefix string, packages ...Package) error {
	meta := filepath.Join(prefix, "conda-meta")
	if err := os.MkdirAll(meta, 0o777); err != nil {
		return err
	}
	history, err := os.OpenFile(filepath.Join(meta, "history"), os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	history.Close()

	// Only an explicit list skips the solver, which --no-deps still runs.
	list := "@EXPLICIT\n"
	for _, p := range packages {
		list += p.URL + "#" + p.SHA256 + "\n"
	}
	file := filepath.Join(meta, "explicit.txt")
	if err := os.WriteFile(file, []byte(list), 0o666); err != nil {
		return err
	}
	return command.Run(c.command("install", "--yes", "--quiet", "--prefix", prefix, "--file", file))
}

func (c Client) command(verb string, args ...string) *exec.Cmd {
	command := exec.Command(c.program, append([]string{verb, "--override-channels", "--channel", "conda-forge"}, args...)...)
	command.Env = append(command.Environ(), c.env...)
	return command
}
