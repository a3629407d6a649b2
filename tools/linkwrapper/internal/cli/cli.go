// Package cli is the link wrapper's command line. Each verb has a file of its name, which parses its options and calls a package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

// The exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// Main runs a command line, whose first word is the program's name, and returns the exit status.
func Main(argv []string, stdout, stderr io.Writer) int {
	words := argv[1:]
	if strings.HasPrefix(filepath.Base(argv[0]), "clang-nvlink-wrapper") {
		words = append([]string{"nvlink"}, words...)
	}
	words, responseFiles, err := args.Expand(words)
	if err != nil {
		fmt.Fprintln(stderr, "linkwrapper:", err)
		return exitFailure
	}
	if len(words) == 0 {
		printVerbs(stderr)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "--help"}, words[0]) {
		printVerbs(stdout)
		return 0
	}
	v, found := findVerb(words[0])
	if !found {
		fmt.Fprintf(stderr, "linkwrapper: unknown verb %q\n", words[0])
		printVerbs(stderr)
		return exitUsage
	}
	return v.main(words[1:], responseFiles, stdout, stderr)
}

func (v verb) main(words, responseFiles []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	j := job.New(ctx, stdout, stderr)
	defer j.Close()
	j.Store.NoteInputs(responseFiles...)
	err := v.run(j, words)
	if err == nil {
		err = j.Commit()
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, args.ErrHelp):
		fmt.Fprintf(stdout, "usage: linkwrapper %s %s\n", v.name, v.usage)
		return 0
	case errors.As(err, new(args.UsageError)):
		fmt.Fprintf(stderr, "linkwrapper %s: %v\nRun \"linkwrapper %[1]s --help\" for its options.\n", v.name, err)
		return exitUsage
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	if j.Label != "" && !strings.Contains(err.Error(), j.Label+" ") {
		err = fmt.Errorf("%s: %w", j.Label, err)
	}
	fmt.Fprintln(stderr, "linkwrapper:", err)
	return exitFailure
}
