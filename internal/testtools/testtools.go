// Package testtools gives tests and benchmarks real toolkits, installed in the cache folder on first use.
//
// They are the versions that the rules pin, plus the vendors' tools for looking at what was built.
package testtools

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rules_offload/internal/install/cache"
)

// CUDA returns the prefix of CUDA 12.9. bin holds nvcc, ptxas, nvlink, fatbinary, cuobjdump and nvdisasm;
// the headers and libraries are under CUDATarget.
func CUDA(t testing.TB) string { return must(t, cuda12) }

// CUDA13 is CUDA for version 13.0.
func CUDA13(t testing.TB) string { return must(t, cuda13) }

// CUDATarget is the folder of a CUDA prefix that holds include and lib, and that clang takes as --cuda-path.
const CUDATarget = "targets/x86_64-linux"

// LLVM returns the prefix of LLVM 21. bin holds clang, clang++, ld.lld, clang-offload-bundler,
// llvm-objdump, llvm-readelf and the rest, without version suffixes. Give clang --no-default-config.
func LLVM(t testing.TB) string { return must(t, llvm) }

// ROCm returns a prefix for clang's --rocm-path, with HIP's headers in include and its runtime in lib.
func ROCm(t testing.TB) string { return must(t, rocm) }

var (
	cuda12 = sync.OnceValues(func() (string, error) { return installCUDA("12.9") })
	cuda13 = sync.OnceValues(func() (string, error) { return installCUDA("13.0") })
	llvm   = sync.OnceValues(installLLVM)
	rocm   = sync.OnceValues(installROCm)
)

func must(t testing.TB, install func() (string, error)) string {
	t.Helper()
	prefix, err := install()
	if err != nil {
		t.Fatal(err)
	}
	return prefix
}

func ensure(name string, recipe any, fill func(dir string) error) (string, error) {
	c, err := cache.Default()
	if err != nil {
		return "", err
	}
	return c.Ensure("test-"+name, recipe, fill)
}

func installCUDA(version string) (string, error) {
	// The vendor libraries take gigabytes, and no test links one outside Bazel.
	pins, err := readLock("cuda-"+version, func(p pin) bool {
		return strings.HasPrefix(p.Name, "cuda-") && !strings.HasPrefix(p.Name, "cuda-nvrtc")
	})
	if err != nil {
		return "", err
	}
	var extra []string
	for _, name := range []string{"cuda-cuobjdump", "cuda-nvdisasm", "cuda-nvvm-dev_linux-64"} {
		extra = append(extra, name+"="+version)
	}
	return ensure("cuda-"+version, []any{pins, extra}, func(dir string) error { return addConda(dir, pins, extra) })
}

func installLLVM() (string, error) {
	const major = "21"
	pins, err := readLock("llvm-"+major, func(pin) bool { return true })
	if err != nil {
		return "", err
	}
	extra := []string{"clang-tools=" + major}
	return ensure("llvm-"+major, []any{pins, extra}, func(dir string) error {
		if err := addConda(dir, pins, extra); err != nil {
			return err
		}
		bin := filepath.Join(dir, "bin")
		programs, err := os.ReadDir(bin)
		if err != nil {
			return err
		}
		links := map[string]string{"clang++": "clang-" + major}
		for _, program := range programs {
			if plain, versioned := strings.CutSuffix(program.Name(), "-"+major); versioned {
				links[plain] = program.Name()
			}
		}
		return symlinks(bin, links)
	})
}

func installROCm() (string, error) {
	pins, err := readLock("rocm-6.4", func(p pin) bool { return p.Source == "conda" || p.Name == "libamdhip64-dev" })
	if err != nil {
		return "", err
	}
	return ensure("rocm-6.4", pins, func(dir string) error {
		if err := addConda(dir, pins, nil); err != nil {
			return err
		}
		for _, p := range pins {
			if p.Source == "debian" {
				if err := addDebian(filepath.Join(dir, "debian"), p.Suite, p.Name); err != nil {
					return err
				}
			}
		}
		return symlinks(dir, map[string]string{
			"amdgcn":      "lib/amdgcn",
			"include/hip": "../debian/usr/include/hip",
			"share/hip":   "../debian/usr/share/hip",
		})
	})
}

// symlinks makes links in dir, from name to target, where no file has that name yet.
func symlinks(dir string, links map[string]string) error {
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil && !os.IsExist(err) {
			return err
		}
	}
	return nil
}
