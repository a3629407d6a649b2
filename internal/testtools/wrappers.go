package testtools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// wrapperPackages are Debian 12's packages of each clang-nvlink-wrapper and of the libraries that it loads.
var wrapperPackages = map[int][]string{
	14: {"clang-tools-14", "libclang-cpp14", "libllvm14", "libedit2", "libbsd0", "libmd0", "libffi8", "libz3-4", "libxml2", "libicu72", "libtinfo6"},
	22: {"clang-tools-22", "libclang-cpp22", "libllvm22", "libedit2", "libbsd0", "libmd0", "libffi8", "libz3-4", "libxml2", "libicu72", "libtinfo6"},
}

// NvlinkWrapper returns the path of LLVM's clang-nvlink-wrapper, of version 14 or 22.
func NvlinkWrapper(t testing.TB, version int) string {
	t.Helper()
	packages := wrapperPackages[version]
	dir := must(t, func() (string, error) {
		return ensure(fmt.Sprint("nvlink-wrapper-", version), packages, func(dir string) error {
			if err := addDebian(dir, "bookworm", packages...); err != nil {
				return err
			}
			return gatherLibraries(dir, fmt.Sprint("llvm-", version))
		})
	})
	return filepath.Join(dir, fmt.Sprintf("usr/lib/llvm-%d/bin/clang-nvlink-wrapper", version))
}

// gatherLibraries puts the unpacked libraries in LLVM's own lib folder, where its programs look first.
func gatherLibraries(root, llvm string) error {
	libraries, err := filepath.Glob(filepath.Join(root, "usr/lib/x86_64-linux-gnu/*.so.*"))
	if err != nil {
		return err
	}
	links := map[string]string{}
	for _, library := range libraries {
		links[filepath.Base(library)] = library
	}
	lib := filepath.Join(root, "usr/lib", llvm, "lib")
	if err := os.MkdirAll(lib, 0o777); err != nil {
		return err
	}
	return symlinks(lib, links)
}
