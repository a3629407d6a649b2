package testtools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// debianSuites says where Debian 12 has each version of LLVM.
var debianSuites = map[int]string{14: "bookworm", 22: "bookworm-security"}

// llvmLibraries are what Debian's LLVM loads, beyond what every Debian machine has.
var llvmLibraries = []string{"libbsd0", "libedit2", "libffi8", "libicu72", "libmd0", "libxml2", "libz3-4"}

// DebianLLVM returns the prefix of Debian's LLVM 14 or 22, whose bin holds clang and clang-nvlink-wrapper.
// It has no headers. Tests and benchmarks compare the link wrapper with these.
func DebianLLVM(t testing.TB, version int) string {
	t.Helper()
	var packages []string
	for _, name := range []string{"clang-", "clang-tools-", "libclang-cpp", "libllvm"} {
		packages = append(packages, fmt.Sprint(name, version))
	}
	prefix := fmt.Sprint("usr/lib/llvm-", version)
	root := must(t, func() (string, error) {
		return ensure(fmt.Sprint("debian-llvm-", version), []any{packages, llvmLibraries}, func(root string) error {
			if err := addDebian(root, "bookworm", llvmLibraries...); err != nil {
				return err
			}
			if err := addDebian(root, debianSuites[version], packages...); err != nil {
				return err
			}
			return gatherLibraries(root, filepath.Join(root, prefix, "lib"))
		})
	})
	return filepath.Join(root, prefix)
}

// gatherLibraries links the unpacked libraries into LLVM's own lib folder, where its programs look first.
func gatherLibraries(root, lib string) error {
	libraries, err := filepath.Glob(filepath.Join(root, "usr/lib/x86_64-linux-gnu/*.so.*"))
	if err != nil {
		return err
	}
	links := map[string]string{}
	for _, library := range libraries {
		links[filepath.Base(library)] = library
	}
	if err := os.MkdirAll(lib, 0o777); err != nil {
		return err
	}
	return symlinks(lib, links)
}
