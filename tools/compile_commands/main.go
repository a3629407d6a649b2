// Compile_commands writes the workspace's compile_commands.json, for clangd and other editors' tools.
//
// Usage:
//
//	bazel run @rules_offload//tools/compile_commands [-- BUILD OPTIONS AND TARGETS]
//
// It runs $BAZEL, or else bazel, on the given targets or on //....
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "compile_commands:", err)
		os.Exit(1)
	}
}

// run takes the aspect's name, which the Bazel target supplies, and then the user's arguments.
func run(args []string) error {
	workspace := os.Getenv("BUILD_WORKSPACE_DIRECTORY")
	if workspace == "" || len(args) == 0 {
		return errors.New(`start this with "bazel run @rules_offload//tools/compile_commands"`)
	}
	fragments, err := build(workspace, args[0], args[1:])
	if err != nil {
		return err
	}
	entries, err := merge(workspace, fragments)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(entries, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(workspace, "compile_commands.json")
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o666); err != nil {
		return errors.Join(err, os.Remove(path+".new"))
	}
	fmt.Printf("%s: %d entries\n", path, len(entries))
	return os.Rename(path+".new", path)
}

// build applies the aspect, and returns the files that it wrote.
func build(workspace, aspect string, args []string) ([]string, error) {
	events, err := os.CreateTemp("", "events")
	if err != nil {
		return nil, err
	}
	defer os.Remove(events.Name())
	defer events.Close()
	if !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
		args = append(args, "//...")
	}
	command := exec.Command(cmp.Or(os.Getenv("BAZEL"), "bazel"), append([]string{
		"build", "--aspects=" + aspect, "--output_groups=compile_commands", "--show_result=0", "--remote_download_outputs=toplevel",
		"--build_event_json_file=" + events.Name(), "--nobuild_event_json_file_path_conversion",
	}, args...)...)
	command.Dir, command.Stdout, command.Stderr = workspace, os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w; compile_commands.json is unchanged", command.Args[0], err)
	}

	text, err := os.ReadFile(events.Name())
	if err != nil {
		return nil, err
	}
	var fragments []string
	for line := range bytes.Lines(text) {
		var event struct {
			NamedSetOfFiles struct{ Files []struct{ URI string } }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading Bazel's events: %w", err)
		}
		for _, file := range event.NamedSetOfFiles.Files {
			if uri, err := url.Parse(file.URI); err == nil && strings.HasSuffix(uri.Path, ".compile_commands.json") {
				fragments = append(fragments, uri.Path)
			}
		}
	}
	return fragments, nil
}
