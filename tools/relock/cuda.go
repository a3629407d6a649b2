package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/internal/install/conda"
)

// toolkitPackages make the compiler and the runtime of any CUDA release, whose version they have.
const toolkitPackages = `cuda-cccl_linux-64 cuda-crt-dev_linux-64 cuda-crt-tools cuda-cudart-dev_linux-64 cuda-cudart-static_linux-64 cuda-cudart_linux-64
	cuda-driver-dev_linux-64 cuda-nvcc-dev_linux-64 cuda-nvcc-tools cuda-nvvm-impl cuda-nvvm-tools`

// Each string of these tables is a library, whose packages must be of one version. A toolkit works without any of them.
var (
	librariesOfTheRelease = []string{
		"cuda-cupti cuda-cupti-dev", "cuda-nvml-dev", "cuda-nvrtc cuda-nvrtc-dev", "cuda-nvtx-dev", "cuda-profiler-api", "libnvjitlink libnvjitlink-dev",
	}
	librariesWithOwnVersions = []string{
		"cutensor", "cutlass", "libcublas libcublas-dev", "libcudnn libcudnn-dev", "libcufft libcufft-dev", "libcufile libcufile-dev", "libcurand libcurand-dev",
		"libcusolver libcusolver-dev", "libcusparse libcusparse-dev", "libnpp libnpp-dev", "libnvjpeg libnvjpeg-dev",
		"libnvshmem3 libnvshmem-dev libnvshmem-static", "nccl", "libgcc libstdcxx", "libzlib",
	}
)

var releaseShape = regexp.MustCompile(`^\d+\.\d+$`)

// startCUDALock writes a lock file with no pins for a release such as 12.6, and returns its path.
func startCUDALock(release, dir string, builds func(name string) ([]conda.Package, error), report io.Writer) (string, error) {
	if !releaseShape.MatchString(release) {
		return "", fmt.Errorf("%q is not a release such as 12.6", release)
	}
	var entries []string
	for _, library := range slices.Concat(strings.Fields(toolkitPackages), librariesOfTheRelease, librariesWithOwnVersions) {
		names, ownVersion := strings.Fields(library), slices.Contains(librariesWithOwnVersions, library)
		versions, err := sharedVersions(names, release, builds)
		if err != nil {
			return "", err
		}
		if !ownVersion {
			versions = slices.DeleteFunc(versions, func(version string) bool { return !strings.HasPrefix(version, release+".") })
		}
		if len(versions) == 0 && slices.Contains(strings.Fields(toolkitPackages), library) {
			return "", fmt.Errorf("conda-forge has no %s for CUDA %s", library, release)
		}
		if len(versions) == 0 {
			fmt.Fprintf(report, "conda-forge has no %s of one version for CUDA %s, so it is left out\n", strings.Join(names, " and "), release)
			continue
		}
		for _, name := range names {
			if ownVersion {
				entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "conda", "want": %q, "cuda": %q}`, name, versions[len(versions)-1], release))
			} else {
				entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "conda", "want": %q}`, name, release+".*"))
			}
		}
	}
	path := filepath.Join(dir, "cuda-"+release+".json")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, `{"format": %d, "packages": [%s]}`, lockFormat, strings.Join(entries, ","))
	return path, errors.Join(err, file.Close())
}

// sharedVersions lists the versions that all of some packages have for a CUDA release, the oldest first.
func sharedVersions(names []string, release string, builds func(name string) ([]conda.Package, error)) (shared []string, err error) {
	for i, name := range names {
		all, err := builds(name)
		if err != nil {
			return nil, err
		}
		var versions []string
		for _, build := range suitedTo(release, all) {
			if i == 0 || slices.Contains(shared, build.Version) {
				versions = append(versions, build.Version)
			}
		}
		shared = versions
	}
	return shared, nil
}

func suitedTo(release string, builds []conda.Package) []conda.Package {
	return slices.DeleteFunc(builds, func(p conda.Package) bool { return !p.Admits("cuda-version", release) })
}
