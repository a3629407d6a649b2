//go:build all

package mpi_test

import (
	"fmt"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// One workspace serves both, so a change of module must be noticed.
func TestEachLanguageWithEachMPI(t *testing.T) {
	for _, prefix := range []string{testtools.OpenMPI(t), testtools.MPICH(t)} {
		w := withModule(workspace(t, "offload.mpi()"), prefix)
		w.Must("test", "//pi:all")
		runsOnTwoRanks(t, prefix, w.Bin("pi/pi_cuda"), withNoGPU)
		runsOnTwoRanks(t, prefix, w.Bin("pi/pi_hip"), withNoGPU)
		runsOnTwoRanks(t, prefix, w.Bin("pi/pi_openmp"), withDevice)
	}
}

func TestExtensionsAndSharedLibraries(t *testing.T) {
	w := workspace(t, fmt.Sprintf("offload.mpi(path = %q)", testtools.OpenMPI(t))).With("plain")
	w.Must("test", "//plain:all")
	w.Must("test", "--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib", "//plain:all")
}

func TestAFolderWithNoWrapper(t *testing.T) {
	prefix, w := testtools.MPICH(t), workspace(t, `offload.mpi(path = "bare")`)
	bazeltest.Tool(t, "mkdir", "-p", w.Path("bare"))
	bazeltest.Tool(t, "ln", "-sf", prefix+"/include", prefix+"/lib", w.Path("bare"))
	w.Must("build", cpuOnly, "//pi:pi_openmp")
	runsOnTwoRanks(t, prefix, w.Bin("pi/pi_openmp"), withDevice)
}

// The wrapper is a stand-in that answers in the manner of Cray's, over a real MPICH.
func TestCraysWrapper(t *testing.T) {
	prefix, w := testtools.MPICH(t), workspace(t, "offload.mpi()")
	w.Write("cray/bin/cc", fmt.Sprintf(`#!/bin/sh
[ "$1" = --cray-print-opts=all ] || exit 1
echo -I%[1]s/include -L%[1]s/lib -Wl,--as-needed,-lsci_gnu_mpi,-lsci_gnu,--no-as-needed -ldl -Wl,--as-needed,-lmpi,--no-as-needed
`, prefix))
	bazeltest.Tool(t, "chmod", "+x", w.Path("cray/bin/cc"))
	w = withModule(w, w.Path("cray"))
	w.Must("build", cpuOnly, "--repo_env=CRAYPE_VERSION=2.7", "//pi:pi_openmp")
	runsOnTwoRanks(t, prefix, w.Bin("pi/pi_openmp"), withDevice)
	expect.Lacks(t, bazeltest.Tool(t, "readelf", "-d", w.Bin("pi/pi_openmp")), "libsci")
}
