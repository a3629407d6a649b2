package openmp_test

import (
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestProgramRunsOnCPU(t *testing.T) {
	w := bazeltest.Shared(t).With("program")
	w.Must("test", "//program:all")
	expectOutput(t, w.Bin("program/program"), programOutput)
}
