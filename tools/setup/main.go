// Setup is the program behind bazelw. It installs Bazel, and on Debian Bazel's
// modules, in the cache folder, and then becomes Bazel.
//
// Usage:
//
//	setup CHECKOUT [BAZEL ARGUMENT...]
//
// It imports only the standard library and internal/install, as bazelw rebuilds
// it only when those sources change.
package main

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"rules_offload/internal/install/cache"
)

// exitLocalEnvironment is Bazel's status for a fault of the machine, which keeps
// a failed set-up apart from a failed build.
const exitLocalEnvironment = 36

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: setup CHECKOUT [BAZEL ARGUMENT...]")
		os.Exit(2)
	}
	argv, err := prepare(os.Args[1], os.Args[2:])
	if err == nil {
		err = fmt.Errorf("running %s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
	}
	fmt.Fprintln(os.Stderr, "bazelw:", err)
	os.Exit(exitLocalEnvironment)
}

// prepare installs what is missing, and returns Bazel's whole command line.
func prepare(checkout string, args []string) ([]string, error) {
	chosen, err := readSettings(checkout)
	if err != nil {
		return nil, err
	}
	store, err := cache.Default()
	if err != nil {
		return nil, err
	}
	bazel, err := installBazel(store, chosen.release)
	if err != nil {
		return nil, err
	}
	if slices.Equal(args, []string{"--version"}) { // Bazel takes this option only on its own
		return []string{bazel.program(), "--version"}, nil
	}

	options := cacheOptions(store)
	if chosen.localModules {
		modules, err := installModules(store, chosen.release, bazel)
		if err != nil {
			return nil, fmt.Errorf("%w\nWith %s=%s the modules come from the public registry instead", err, modulesVar, fromRegistry)
		}
		overrides := moduleOptions
		if dir, _ := syscall.Getwd(); inWorkspaceMode(dir) { // with links resolved, as Bazel sees it
			overrides = repositoryOptions
		}
		options = slices.Concat(options, chosen.release.options, overrides(modules))
	}
	rc, err := installRC(store, formatRC(options)+mountRC(checkout, store.Dir))
	if err != nil {
		return nil, err
	}
	// Of two values for a startup option Bazel takes the later, so the user's win.
	return slices.Concat([]string{bazel.program()}, startupOptions(store, bazel, rc), args), nil
}
