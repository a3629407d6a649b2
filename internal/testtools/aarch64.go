package testtools

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/conda"
)

// OnAArch64 returns a command that runs a program for aarch64 under qemu, on a Debian 13 that has only the C and C++ libraries.
func OnAArch64(t testing.TB, program string, args ...string) *exec.Cmd {
	return exec.Command(must(t, qemu)+"/bin/qemu-execve-aarch64", append([]string{"-L", must(t, aarch64Root) + "/usr", program}, args...)...)
}

// AArch64GCC returns the prefix of a GCC 14 that builds for aarch64. Its programs are bin/aarch64-conda-linux-gnu-*.
func AArch64GCC(t testing.TB) string { return must(t, aarch64GCC) }

// AArch64CUDA returns a folder with CUDA 12.4's runtime, its archives and its stubs for aarch64, as Debian lays them out. It downloads 930 MB.
func AArch64CUDA(t testing.TB) string { return must(t, aarch64CUDA) + "/usr" }

var aarch64CUDA = sync.OnceValues(func() (string, error) {
	index, names := apt.Index{Suite: "trixie", Component: "non-free", Architecture: "arm64"}, []string{"libcudart12", "libcurand10", "nvidia-cuda-dev"}
	return ensure("aarch64-cuda", []any{index, names}, func(dir string) error {
		err := unpackDebian(dir, index, names...)
		// The maths libraries' archives take gigabytes.
		archives, _ := filepath.Glob(dir + "/usr/lib/*/*_static*.a")
		for _, archive := range archives {
			if filepath.Base(archive) != "libcudart_static.a" {
				err = errors.Join(err, os.Remove(archive))
			}
		}
		return err
	})
})

var (
	qemu       = condaEnvironment("qemu-aarch64", "qemu-execve-aarch64=10")
	aarch64GCC = condaEnvironment("aarch64-gcc", "gxx_impl_linux-aarch64=14", "sysroot_linux-aarch64=2.28")
)

func condaEnvironment(name string, specs ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		return ensure(name, specs, func(dir string) error {
			client, err := conda.Find()
			if err != nil {
				return err
			}
			return client.Create(dir, specs...)
		})
	})
}

var aarch64Root = sync.OnceValues(func() (string, error) {
	index, names := apt.Index{Suite: "trixie", Component: "main", Architecture: "arm64"}, []string{"libc6", "libgcc-s1", "libstdc++6"}
	return ensure("aarch64-root", []any{index, names}, func(dir string) error { return unpackDebian(dir, index, names...) })
})
