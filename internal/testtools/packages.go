package testtools

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/command"
	"rules_offload/internal/install/conda"
)

// A pin is a package in one of the rules' lock files.
type pin struct{ Name, Source, Suite, Version, Path, SHA256 string }

// readLock returns the packages of a lock file that keep accepts.
func readLock(name string, keep func(pin) bool) ([]pin, error) {
	goMod, err := command.Output(exec.Command("go", "env", "GOMOD"))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(filepath.Dir(string(goMod)), "rules/private/toolkits/locks", name+".json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var lock struct{ Packages []pin }
	if err := json.Unmarshal(text, &lock); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return slices.DeleteFunc(lock.Packages, func(p pin) bool { return !keep(p) }), nil
}

// addConda installs the conda packages among pins, and the newest match of each extra spec, without dependencies.
func addConda(prefix string, pins []pin, extra []string) error {
	client, err := conda.Find()
	if err != nil {
		return err
	}
	// A lock names no host, so a search says where this machine's client finds the channel.
	found, err := client.Newest(pins[0].Name)
	if err != nil {
		return err
	}
	channel := strings.TrimSuffix(found.URL, found.Path())
	var packages []conda.Package
	for _, p := range pins {
		if p.Source == "conda" {
			packages = append(packages, conda.Package{URL: channel + p.Path, SHA256: p.SHA256})
		}
	}
	for _, spec := range extra {
		if found, err = client.Newest(spec); err != nil {
			return err
		}
		packages = append(packages, found)
	}
	return client.Add(prefix, packages...)
}

// addDebian unpacks a suite's current version of each package under dir.
func addDebian(dir, suite string, names ...string) error {
	return unpackDebian(dir, apt.Index{Suite: suite, Component: "main", Architecture: "amd64"}, names...)
}

func unpackDebian(dir string, index apt.Index, names ...string) error {
	s, err := index.Open()
	if err != nil {
		return err
	}
	return errors.Join(s.Unpack(dir, names...), s.Close())
}
