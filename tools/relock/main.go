// Relock moves each package of the given lock files to the newest build that
// matches its "want", as the machine's conda client or apt reports it.
//
// Usage:
//
//	relock LOCK.json...
//	relock -cuda RELEASE FOLDER    makes FOLDER/cuda-RELEASE.json
//
// It changes only "version", "path", "sha256" and "snapshot", and changes no file unless
// it found every package. The exit status is 1 for a failure, 2 for bad usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"rules_offload/internal/install/conda"
)

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: relock LOCK.json...\n       relock -cuda RELEASE FOLDER") }
	release := flag.String("cuda", "", "")
	flag.Parse()
	if flag.NArg() == 0 || *release != "" && flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	var index machineIndex
	if err := errors.Join(run(*release, flag.Args(), &index), index.close()); err != nil {
		fmt.Fprintln(os.Stderr, "relock:", err)
		os.Exit(1)
	}
}

func run(release string, args []string, index *machineIndex) error {
	if release == "" {
		return relock(args, index.newest, os.Stdout)
	}
	client, err := conda.Find()
	if err != nil {
		return err
	}
	path, err := startCUDALock(release, args[0], client.Builds, os.Stdout)
	if err != nil {
		return err
	}
	if err = relock([]string{path}, index.newest, io.Discard); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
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
			if found.SHA256 == entry.SHA256 && entry.Snapshot != "" {
				found.Snapshot = entry.Snapshot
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
