// Package openmp_test builds OpenMP programs with Bazel, runs them on the cpu target, and reads their GPU images.
package openmp_test

import (
	"os/exec"
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

// programOutput is what testdata/program prints when all its regions run on a device with memory of its own.
const programOutput = "initial=0 weight=10 sum=295 norm=5.000 scaled=21,1.5\n"

var onlyCPU = bazeltest.Flag("archs=cpu")

// run runs a program that may not fall back on the host, and returns all that it printed.
func run(t *testing.T, program string) string {
	t.Helper()
	command := exec.Command(program)
	command.Env = []string{"OMP_TARGET_OFFLOAD=MANDATORY"}
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func expectOutput(t *testing.T, program, want string) {
	t.Helper()
	if got := run(t, program); got != want {
		t.Errorf("%s printed %q, want %q", program, got, want)
	}
}
