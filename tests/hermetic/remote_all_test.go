//go:build all

package hermetic

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestRemoteExecutionWithEveryCompiler(t *testing.T) {
	for name, compilers := range everyCompiler {
		t.Run(name, func(t *testing.T) { wantLocalBytesRemotely(t, compilers) })
	}
}

func TestRemoteExecutionRefusesAnUndeclaredInput(t *testing.T) {
	w, s := bazeltest.Shared(t).With("tiny"), startServer(t)
	w.Write("tiny/undeclared.h", "#error the header was visible\n")
	args := slices.Concat([]string{"build", "//tiny:relocatable_cuda", "--copt=-includetiny/undeclared.h"}, optimized)
	expect.Contains(t, w.MustFail(append(args, "--spawn_strategy=local")...), "the header was visible")
	expect.Contains(t, w.MustFail(slices.Concat(args, s.options())...), "undeclared.h' file not found")
}

// interrupt starts a build, calls kill as its second device compile starts, and checks that the build fails.
func interrupt(t *testing.T, w *bazeltest.Workspace, args []string, kill func()) {
	command := exec.Command(bazeltest.Checkout()+"/bazelw", slices.Concat([]string{"build"}, args, []string{"--subcommands", "--jobs=1"})...)
	command.Dir = w.Dir
	stderr, err := command.StderrPipe()
	expect.NoError(t, err)
	expect.NoError(t, command.Start())
	var output strings.Builder
	compiles := 0
	lines := bufio.NewScanner(stderr)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		fmt.Fprintln(&output, lines.Text())
		if strings.HasPrefix(lines.Text(), "SUBCOMMAND:") && strings.Contains(lines.Text(), "for compute_80") {
			if compiles++; compiles == 2 {
				kill()
			}
		}
	}
	if err := command.Wait(); err == nil || compiles < 2 {
		t.Fatalf("the build was not stopped halfway: %v\n%s", err, &output)
	}
}

func TestInterruptedBuildFinishesOnTheNextTry(t *testing.T) {
	want := sums(rebuild(t, bazeltest.Shared(t).With("tiny"), optimized, "//tiny:cuda"))["bazel-out/k8-opt/bin/tiny/cuda"]
	for _, victim := range []string{"Bazel", "BuildBox"} {
		t.Run(victim, func(t *testing.T) {
			w, s := bazeltest.Shared(t), startServer(t)
			w.Must("clean")
			args := append(s.options(), "//tiny:cuda")
			if victim == "Bazel" {
				pid, err := strconv.Atoi(strings.TrimSpace(w.Must("info", "server_pid").Stdout))
				expect.NoError(t, err)
				interrupt(t, w, args, func() { expect.NoError(t, syscall.Kill(pid, syscall.SIGKILL)) })
			} else {
				interrupt(t, w, args, s.kill)
				s.start()
			}
			build(t, w, args, "--remote_download_toplevel")
			if got := fmt.Sprintf("%x", sha256.Sum256([]byte(expect.File(t, w.Bin("tiny/cuda"))))); got != want {
				t.Errorf("the program's sum is %s, and the local build's %s", got, want)
			}
		})
	}
}
