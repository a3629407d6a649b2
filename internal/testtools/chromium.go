package testtools

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"rules_offload/internal/install/apt"
)

// Chromium returns a command that starts Debian's Chromium, headless, in a root file system of its own and with no network.
// It sees the folder dir as /mnt.
func Chromium(t testing.TB, dir string, args ...string) *exec.Cmd {
	words := []string{
		"--ro-bind", must(t, chromiumRoot), "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--ro-bind", dir, "/mnt",
		"--unshare-net", "--unshare-pid", "--die-with-parent", "--clearenv", "--setenv", "HOME", "/tmp",
		"/usr/lib/chromium/chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--user-data-dir=/tmp/profile",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if os.Geteuid() == 0 {
		words = append(words, "--no-sandbox") // it refuses to start as root otherwise
	}
	return exec.Command(Bubblewrap(t), append(words, args...)...)
}

var chromiumRoot = sync.OnceValues(func() (string, error) {
	const suite = "bookworm"
	wanted := []string{"chromium", "fonts-dejavu-core"}
	return ensure("chromium", []any{suite, wanted}, func(dir string) error {
		s, err := apt.Open(suite)
		if err != nil {
			return err
		}
		defer s.Close()
		names, err := s.WithDependencies(wanted...)
		if err != nil {
			return err
		}
		for _, mountPoint := range []string{"dev", "mnt", "proc", "tmp"} {
			if err := os.MkdirAll(filepath.Join(dir, mountPoint), 0o777); err != nil {
				return err
			}
		}
		return s.Unpack(dir, names...)
	})
})
