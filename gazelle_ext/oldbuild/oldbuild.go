// Package oldbuild reads what a project's present build says of itself: a compilation database, as CMake,
// Meson and Bear write it, or the file API of CMake. It knows nothing of Bazel's packages.
//
// Every path that it returns is absolute and clean.
package oldbuild

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rules_offload/gazelle_ext/scan"
)

// MaxFileSize is the size of the largest database, reply or response file, in bytes.
const MaxFileSize = 512 << 20

// Build is one configuration of a project.
type Build struct {
	// Folder is where it puts the files that it makes, and Source the top of its sources. Either may be unknown.
	Folder, Source string
	Targets        []*Target
	// Linked is set when the targets' Deps and Libraries are known.
	Linked bool
	// Built lists files that are known to be made while it builds, and not when it is configured.
	Built []string
	// Notes holds what the user should know of the reading.
	Notes []string

	moved move
}

// Kind is what a target makes.
type Kind uint8

// The kinds.
const (
	// Unknown is for a target that may be a library or a program.
	Unknown Kind = iota
	// Loose is for the sources that were compiled in one folder, for targets that are not known.
	Loose
	Archive
	// Whole is a library that is linked with all its objects: a shared one, or an object library.
	Whole
	Program
	// Plugin is a shared library that is loaded at run time.
	Plugin
)

// Target is a library or a program.
type Target struct {
	// Name is "" for a Loose one.
	Name string
	Kind Kind
	// Test is set when the build is known to run it as a test.
	Test bool
	// Dir is the folder that declares it, or "".
	Dir      string
	Compiles []*Compile
	// Listed holds the files that it lists, headers among them.
	Listed []string
	// Deps lists the targets that it links, directly or not.
	Deps []*Target
	// Libraries lists what else it links: paths, and names as after -l.
	Libraries []string
}

// Compile is one source as a command compiles it.
type Compile struct {
	File, Output string
	Options
	// links is set when the command goes on to link Output.
	links bool
}

// Options is a command line in the terms of the rules.
type Options struct {
	Language scan.Language
	// Standard is as after -std=.
	Standard string
	// Defines holds NAME or NAME=VALUE.
	Defines []string
	// Includes lists folders in the order of the search, and Forced the names that -include gives.
	Includes, Forced []string
	// Both and Host hold GCC's options, for both halves of a source and for the host's. The next hold those of one tool.
	Both, Host, Nvcc, Clang, Ptxas []string
	Features                       []string
	// ByNvcc is set when nvcc is the compiler of its device code.
	RDC, ByNvcc bool
	// Image is the format of the file of device code that it makes in the place of an object, or "".
	Image string
	// Archs lists the GPUs, and Flags the settings of the rules that choose its compiler, as NAME=VALUE.
	Archs, Flags []string
	Optimized    bool
	// AsCXX is set for a .c file that is compiled as C++.
	AsCXX bool
	// Dropped lists the options that may matter, but that a hermetic build cannot take.
	Dropped []string
}

// Read reads a compilation database or a build folder. root is the workspace, in which its sources must lie.
func Read(name, root string) (*Build, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%w. Give a compile_commands.json, or a folder in which CMake has run", errors.Unwrap(err))
	}
	var b *Build
	if info.IsDir() {
		b, err = readFolder(name, root)
	} else {
		b, err = readFile(name, root)
	}
	if err == nil && !slices.ContainsFunc(b.Targets, func(t *Target) bool { return t.Compiles != nil }) {
		err = errors.New("it compiles no C, C++ or GPU source. With Bear, run make clean first")
	}
	return b, err
}

// readFolder asks CMake for what the folder lacks. Its file API leaves out some options, such as -rdc, so the database is needed too.
func readFolder(folder, root string) (*Build, error) {
	database := filepath.Join(folder, "compile_commands.json")
	isCMake := exists(filepath.Join(folder, cacheName))
	var failure error
	if isCMake && (!hasReply(folder) || !exists(database)) {
		failure = askCMake(folder)
	}
	if !exists(database) {
		return nil, cmp.Or(failure, fmt.Errorf("it holds no compile_commands.json, and is no folder in which CMake can write one. Give the folder that follows cmake -B"))
	}
	b, err := readFile(database, root)
	if err == nil && failure != nil {
		b.Notes = append(b.Notes, fmt.Sprintf("What links what is inferred from %s, because %v", database, failure))
	}
	return b, err
}

// readFile takes the compiles from a database, and their targets from CMake's reply if one lies beside it.
func readFile(database, root string) (*Build, error) {
	b, err := readDatabase(database, root)
	if err == nil && hasReply(filepath.Dir(database)) {
		err = b.addReply(filepath.Dir(database))
	} else if err == nil {
		b.addMesonLinks(filepath.Dir(database))
	}
	return b, err
}

// IsBuildFolder reports whether the names of a folder's files show that a build put its outputs there, apart from its sources.
func IsBuildFolder(names []string) bool {
	has := func(some ...string) bool {
		return slices.ContainsFunc(some, func(name string) bool { return slices.Contains(names, name) })
	}
	return has(cacheName, "build.ninja", "config.status") && !has("CMakeLists.txt", "meson.build", "configure")
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// readText returns a file that is within the limit.
func readText(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > MaxFileSize) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("it is not a regular file of at most %d MiB", MaxFileSize>>20)}
	}
	return os.ReadFile(name)
}
