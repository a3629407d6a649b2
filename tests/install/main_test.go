// Package install_test uses the trees of offload_install as a cluster would: moved, and with no Bazel in reach.
package install_test

import (
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

func TestWarm(t *testing.T) { w := bazeltest.Shared(t).With("kernels"); t.Log(w.Dir); w.Must("build", "//kernels:all") }
