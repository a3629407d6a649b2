package testtools

import (
	"os"
	"sync"
	"testing"

	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/conda"
)

// MinimalRoot returns a root file system that has g++ and the shell tools that Bazel's own scripts call, and nothing else.
func MinimalRoot(t testing.TB) string { return must(t, minimalRoot) }

// ClusterRoot returns a root file system that has gfortran, and the system libraries that a machine with AMD GPUs has.
func ClusterRoot(t testing.TB) string { return must(t, clusterRoot) }

var (
	minimalRoot = sync.OnceValues(func() (string, error) {
		return debianRoot("root", "g++", "bash", "coreutils", "dash", "findutils", "grep", "sed")
	})
	clusterRoot = sync.OnceValues(func() (string, error) {
		return debianRoot("cluster-root", "gfortran", "libc6-dev", "bash", "libdrm-amdgpu1", "libelf1", "libnuma1")
	})
)

func debianRoot(name string, wanted ...string) (string, error) {
	const suite = "bookworm"
	return ensure(name, []any{suite, wanted}, func(dir string) error {
		s, err := apt.Open(suite)
		if err != nil {
			return err
		}
		defer s.Close()
		names, err := s.WithDependencies(wanted...)
		if err != nil {
			return err
		}
		if err := s.Unpack(dir, names...); err != nil {
			return err
		}
		return os.WriteFile(dir+"/etc/hosts", []byte("127.0.0.1 localhost\n"), 0o666)
	})
}

// Bubblewrap returns the program bwrap, which starts a command in another root file system with no privileges.
func Bubblewrap(t testing.TB) string { return must(t, bubblewrap) + "/bin/bwrap" }

var bubblewrap = sync.OnceValues(func() (string, error) {
	return ensure("bubblewrap", nil, func(dir string) error {
		client, err := conda.Find()
		if err != nil {
			return err
		}
		return client.Create(dir, "bubblewrap")
	})
})
