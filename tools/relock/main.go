// Relock moves each package of the given lock files to the newest build that
// matches its "want", as the machine's conda client or apt reports it.
//
// Usage:
//
//	relock LOCK.json...
//
// It changes only "version", "path" and "sha256", and changes no file unless
// it found every package. The exit status is 1 for a failure, 2 for bad usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: relock LOCK.json...") }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	var index machineIndex
	if err := errors.Join(relock(flag.Args(), index.newest, os.Stdout), index.close()); err != nil {
		fmt.Fprintln(os.Stderr, "relock:", err)
		os.Exit(1)
	}
}

// relock rewrites the lock files, and writes a line to report for each change.
func relock(paths []string, newest func(request) (pin, error), report io.Writer) error {
	var locks []*lockFile
	for _, path := range paths {
		lock, err := readLock(path)
		if err != nil {
			return err
		}
		locks = append(locks, lock)
	}

	var failures []error
	for _, lock := range locks {
		for i, entry := range lock.entries {
			found, err := newest(entry.request)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %s: %w", lock.path, entry.Name, err))
			}
			lock.entries[i].next = found
		}
	}
	if len(failures) > 0 {
		return errors.Join(append(failures, errors.New(`no lock file was changed; where a package has moved on, change its "want"`))...)
	}

	for _, lock := range locks {
		if err := lock.write(); err != nil {
			return err
		}
		for _, entry := range lock.entries {
			if entry.next != entry.pin {
				fmt.Fprintf(report, "%s: %s is now %s\n", lock.path, entry.Name, entry.next.Path)
			}
		}
	}
	return nil
}
