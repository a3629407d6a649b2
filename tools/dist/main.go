// Dist writes the release archives of the current commit. Run it at the top of the checkout.
//
// Usage:
//
//	dist FOLDER
//
// It prints the attributes that archive_override needs for each. A commit and a version of Go always give the same bytes.
package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"rules_offload/internal/install/command"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: dist FOLDER")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

var moduleVersion = regexp.MustCompile(`(?m)^    version = "(.*)",$`)

func run(out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	commit, err := os.MkdirTemp("", "dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(commit)
	sources, err := enterCommit(commit)
	if err != nil {
		return err
	}
	programs, err := buildPrograms(commit)
	if err != nil {
		return err
	}
	release, err := withoutGo(sources, programs)
	if err != nil {
		return err
	}
	full, err := withGo(sources, programs)
	if err != nil {
		return err
	}
	version := moduleVersion.FindSubmatch(sources["MODULE.bazel"].data)
	if version == nil {
		return fmt.Errorf("MODULE.bazel names no version")
	}
	top := "rules_offload-" + string(version[1])
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, archive := range []struct {
		name  string
		files tree
	}{{top + ".tar.gz", release}, {top + "-with-go.tar.gz", full}} {
		data, err := archive.files.pack(top)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, archive.name), data, 0o666); err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		fmt.Printf("# %s\nintegrity = \"sha256-%s\",\nstrip_prefix = %q,\n", archive.name, base64.StdEncoding.EncodeToString(sum[:]), top)
	}
	return nil
}

// enterCommit copies the files of the current commit to dir, makes that the current folder, and returns them.
func enterCommit(dir string) (tree, error) {
	archive, err := command.Output(exec.Command("git", "archive", "HEAD"))
	if err != nil {
		return nil, err
	}
	sources, err := unpack(archive)
	if err != nil {
		return nil, err
	}
	if err := sources.write(dir); err != nil {
		return nil, err
	}
	return sources, os.Chdir(dir)
}
