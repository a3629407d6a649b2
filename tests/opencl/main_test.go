// Package opencl tests opencl_library and opencl_program with the real Bazel, and runs their outputs on PoCL.
package opencl

import (
	"os/exec"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

func workspace(t *testing.T) *bazeltest.Workspace { return bazeltest.Shared(t).With("opencl") }

// onPoCL runs a program that must succeed, and returns its standard output less the last newline.
func onPoCL(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(command.Environ(), testtools.PoCLEnv(t)...), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
