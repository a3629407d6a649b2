package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/conda"
)

// A machineIndex finds packages through the machine's clients. It needs a client
// only when asked for one of that client's packages.
type machineIndex struct {
	suites map[apt.Index]*apt.Suite
}

func (m *machineIndex) newest(r request) (pin, error) {
	if r.Source == "conda" {
		return newestFromConda(r)
	}
	index := apt.Index{Suite: r.Suite, Component: cmp.Or(r.Component, "main"), Architecture: "amd64"}
	if r.CPU == "aarch64" {
		index.Architecture = "arm64"
	}
	suite, err := m.suite(index)
	if err != nil {
		return pin{}, err
	}
	versions, err := suite.Versions(r.Name)
	if err != nil {
		return pin{}, err
	}
	found, err := firstWanted(versions, r)
	if err != nil {
		return pin{}, err
	}
	// The snapshot service copies the archive some hours after its index is made, and a package stays for longer than that.
	date, err := suite.Date()
	found.Snapshot = date.Add(12 * time.Hour).UTC().Format("20060102T150405Z")
	return found, err
}

func newestFromConda(r request) (pin, error) {
	client, err := conda.Find()
	if err != nil {
		return pin{}, err
	}
	if r.CPU == "aarch64" {
		client = client.ForAArch64()
	}
	builds, err := client.Builds(r.Name + " " + r.Want)
	if err != nil {
		return pin{}, err
	}
	if r.CUDA != "" {
		builds = suitedTo(r.CUDA, builds)
	}
	if len(builds) == 0 {
		return pin{}, fmt.Errorf("conda-forge has no package that matches %q", strings.TrimSuffix(r.Name+" "+r.Want+" for CUDA "+r.CUDA, " for CUDA "))
	}
	found := builds[len(builds)-1]
	if found.SHA256 == "" {
		return pin{}, fmt.Errorf("conda-forge gives no SHA-256 sum for %s", found.Path())
	}
	return pin{Version: found.Version, Path: found.Path(), SHA256: found.SHA256}, nil
}

// firstWanted matches Debian versions without their epoch, the "1:" of 1:21.1.8-1.
func firstWanted(versions []apt.Package, r request) (pin, error) {
	var offered []string
	for _, p := range versions {
		version := p.Version[strings.Index(p.Version, ":")+1:]
		if ok, _ := path.Match(r.Want, version); ok { // request.check admits no bad pattern
			return pin{Version: p.Version, Path: p.Path, SHA256: p.SHA256}, nil
		}
		offered = append(offered, p.Version)
	}
	return pin{}, fmt.Errorf("%s is wanted, but Debian %s has only %s", r.Want, r.Suite, strings.Join(offered, " and "))
}

func (m *machineIndex) suite(index apt.Index) (*apt.Suite, error) {
	if suite := m.suites[index]; suite != nil {
		return suite, nil
	}
	suite, err := index.Open()
	if err != nil {
		return nil, err
	}
	if m.suites == nil {
		m.suites = map[apt.Index]*apt.Suite{}
	}
	m.suites[index] = suite
	return suite, nil
}

func (m *machineIndex) close() error {
	var errs []error
	for _, suite := range m.suites {
		errs = append(errs, suite.Close())
	}
	return errors.Join(errs...)
}
