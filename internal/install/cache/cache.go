// Package cache keeps installed tools in one folder, shared by all workspaces
// and by processes that run at the same time.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// EnvVar names the environment variable that moves the cache folder.
const EnvVar = "RULES_OFFLOAD_CACHE"

// A Cache is a folder of installs.
type Cache struct {
	Dir      string    // absolute; need not exist
	Progress io.Writer // told of each install and each wait, a line at a time
}

// Default returns the user's cache, which reports progress on standard error.
func Default() (Cache, error) {
	dir := os.Getenv(EnvVar)
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("no cache folder (%w): set %s", err, EnvVar)
		}
		dir = filepath.Join(base, "rules_offload")
	}
	if !filepath.IsAbs(dir) {
		return Cache{}, fmt.Errorf("%s is %q, which would differ in each workspace: give an absolute path", EnvVar, dir)
	}
	return Cache{Dir: filepath.Clean(dir), Progress: os.Stderr}, nil
}

// Ensure returns the folder of an install, first calling fill on an empty folder
// if no earlier call completed it.
//
// The recipe is any value, free of pointers, that decides the folder's content:
// each recipe has a folder of its own. No caller sees a folder that is partly
// filled, even after fill fails or its process is killed, and of several callers
// at once only one fills it. The folder never moves, so fill may record its path.
func (c Cache) Ensure(name string, recipe any, fill func(dir string) error) (string, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", recipe))
	dir := filepath.Join(c.Dir, "installs", fmt.Sprintf("%s-%x", name, sum[:6]))
	if isComplete(dir) {
		return dir, nil
	}
	if err := c.install(name, dir, fill); err != nil {
		return "", fmt.Errorf("installing %s: %w", name, err)
	}
	return dir, nil
}

// completeMark is the last file written. It lies inside the install, so that
// deleting the folder is enough to have it made again.
const completeMark = ".complete"

func isComplete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, completeMark))
	return err == nil
}

func (c Cache) install(name, dir string, fill func(dir string) error) error {
	lock, err := c.lock(name, dir+".lock")
	if err != nil {
		return fmt.Errorf("%w: set %s to a folder that you can write", err, EnvVar)
	}
	defer lock.Close()
	if isComplete(dir) {
		return nil
	}

	fmt.Fprintf(c.Progress, "Installing %s in %s\n", name, dir)
	start := time.Now()
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	if err := fill(dir); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	if err := os.WriteFile(filepath.Join(dir, completeMark), nil, 0o666); err != nil {
		return err
	}
	fmt.Fprintf(c.Progress, "Installed %s in %.1f s\n", name, time.Since(start).Seconds())
	return nil
}

// lock holds the file's lock until the file is closed or the process ends.
func (c Cache) lock(name, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		fmt.Fprintf(c.Progress, "Waiting for another process to install %s\n", name)
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return file, nil
}
