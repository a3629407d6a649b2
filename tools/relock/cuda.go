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

// cudaPackages is the table from which the lock file of any CUDA release is made.
var cudaPackages = []struct {
	names string
	// ownVersion is set when its version is not the release's, and optional when a toolkit works without it.
	ownVersion, optional bool
}{
	{names: `cuda-cccl_linux-64 cuda-crt-dev_linux-64 cuda-crt-tools cuda-cudart-dev_linux-64 cuda-cudart-static_linux-64 cuda-cudart_linux-64
		cuda-driver-dev_linux-64 cuda-nvcc-dev_linux-64 cuda-nvcc-tools cuda-nvvm-impl cuda-nvvm-tools`},
	{names: "cuda-nvrtc cuda-nvrtc-dev cuda-nvtx-dev cuda-profiler-api libnvjitlink libnvjitlink-dev", optional: true},
	{names: "libcublas libcublas-dev libcufft libcufft-dev libcurand libcurand-dev libcusolver libcusolver-dev libcusparse libcusparse-dev", ownVersion: true, optional: true},
}

var releaseShape = regexp.MustCompile(`^\d+\.\d+$`)

// startCUDALock writes a lock file with no pins for a release such as 12.6, and returns its path.
func startCUDALock(release, dir string, builds func(name string) ([]conda.Package, error), report io.Writer) (string, error) {
	if !releaseShape.MatchString(release) {
		return "", fmt.Errorf("%q is not a release such as 12.6", release)
	}
	var entries []string
	for _, row := range cudaPackages {
		for _, name := range strings.Fields(row.names) {
			all, err := builds(name)
			if err != nil {
				return "", err
			}
			all = slices.DeleteFunc(all, func(p conda.Package) bool {
				if row.ownVersion {
					return !slices.ContainsFunc(p.Depends, func(spec string) bool { return strings.HasPrefix(spec, "cuda-version >="+release+",") })
				}
				return !strings.HasPrefix(p.Version, release+".")
			})
			want := release + ".*"
			switch {
			case len(all) == 0 && !row.optional:
				return "", fmt.Errorf("conda-forge has no %s for CUDA %s", name, release)
			case len(all) == 0:
				fmt.Fprintf(report, "conda-forge has no %s for CUDA %s, so it is left out\n", name, release)
				continue
			case row.ownVersion: // a header and its library must be of one version, which the -dev package then decides
				want = all[len(all)-1].Version
			}
			if library, isHeaders := strings.CutSuffix(name, "-dev"); isHeaders && row.ownVersion && len(entries) > 0 && strings.Contains(entries[len(entries)-1], `"`+library+`"`) {
				entries[len(entries)-1] = cudaEntry(library, want)
			}
			entries = append(entries, cudaEntry(name, want))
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

func cudaEntry(name, want string) string {
	return fmt.Sprintf(`{"name": %q, "source": "conda", "want": %q}`, name, want)
}
